"""Masks, split and join, `pred`, votes and shuffles, as Vortex has them."""

import pytest

from tests.support import WIDE


def each(values):
    return [[value] for value in values]


def test_a_run_starts_on_one_lane_in_explicit_mode_with_its_argument(run):
    assert run("reset_state", launch={"argument": 0x1234}) == [[1, 1, 0, 0x1234]]


def test_tmc_takes_the_low_bits_as_a_mask_and_idle_lanes_keep_their_registers(run):
    assert run("masks") == [[1], [6, 2], [6, 2], [1]]


def test_the_2020_tmc_takes_an_unsigned_count(run):
    assert run("counts") == [[7, 1, 15, 15], [7, 15, 15], [7, 15, 15], [15, 15]]


@pytest.mark.parametrize("case", ["split_2x", "split_inverted"])
@pytest.mark.parametrize(
    ("predicates", "masks"),
    [((1, 0, 3, 2), (5, 10, 5, 10)), ((1, 1, 1, 1), (15,) * 4), ((0, 2, 4, 0), (15,) * 4)],
)
def test_split_divides_lanes_by_bit_0_and_join_restores_them(run, case, predicates, masks):
    assert run(case, inputs=each(predicates)) == [[mask, 15, 0] for mask in masks]


@pytest.mark.parametrize(
    ("case", "predicates", "tickets"),
    [
        ("order_2x", (1, 0, 0, 0), (1, 0, 0, 0)),
        ("order_2x", (1, 1, 0, 1), (0, 0, 1, 0)),
        ("order_2x", (0, 0, 1, 1), (1, 1, 0, 0)),
        ("order_inverted", (0, 0, 1, 1), (0, 0, 1, 1)),
    ],
)
def test_the_larger_half_of_a_split_goes_first_and_the_true_one_on_a_tie(run, case, predicates, tickets):
    assert run(case, inputs=each(predicates)) == each(tickets)


@pytest.mark.parametrize(
    ("predicates", "tickets"), [((0, 0, 1, 2), (1, 1, 0, 1)), ((0,) * 4, (0,) * 4), ((1,) * 4, (0,) * 4)]
)
def test_the_true_half_of_a_2020_split_goes_first(run, predicates, tickets):
    assert run("order_2020", inputs=each(predicates)) == [[ticket, 15] for ticket in tickets]


def test_splits_nest_and_a_uniform_one_pushes_nothing(run):
    assert run("nested_2x") == [[0, 5, 1, 15], [1, 10, 1, 15], [2, 5, 1, 15], [3, 10, 1, 15]]
    assert not run.result.warnings


def test_both_generations_nest_on_one_stack(run):
    assert run("nested_2020") == [[0, 5, 15], [1, 10, 15], [2, 5, 15], [3, 10, 15]]


def test_each_warp_has_its_own_stack(run):
    assert run("mixed_warps_2020") == [[20, 15]] * 16


def test_the_stack_holds_two_entries_for_each_lane(run):
    assert run("deep_stack", WIDE, inputs=[[32]] * 16) == [[32, 0xFFFF]] * 16


def test_divergence_nests_until_one_lane_is_left(run):
    assert run("peel", WIDE) == [[lane, 0xFFFF] for lane in range(16)]


def test_join_compares_only_the_bits_that_a_depth_can_have(run):
    assert run("long_token", inputs=[[64]] * 4) == [[15]] * 4


def test_pred_drops_lanes_one_by_one_and_restores_them_all(run):
    logs = run("pred_loop", inputs=each([2, 1, 3, 2]))
    assert logs == [[15, 13, 15], [15, 15], [15, 13, 4, 15], [15, 13, 15]]


def test_pred_n_inverts_and_writes_no_register(run):
    assert run("pred_inverted") == [[5, 77], [6, 77], [5, 6, 77], [77]]


def test_the_lowest_active_lane_supplies_every_warp_wide_operand(run):
    assert run("lowest_lane") == [[7], [1, 2, 1, 7], [1, 2, 1, 12, 7], [1, 2, 1, 12]]


def test_lanes_that_disagree_on_a_branch_give_one_warning_with_its_pc(run):
    run("lowest_lane")
    [warning] = run.result.warnings
    assert f"{run.address('lowest_lane_branch'):08x}" in warning


def test_a_function_that_widens_the_mask_returns_through_lane_0(run):
    assert run("widen_in_a_function") == [[15]] * 4


@pytest.mark.parametrize(
    ("predicates", "mask", "all_any_uniform_ballot"),
    [
        ((1, 1, 1, 3), 15, [1, 1, 1, 15]),
        ((0, 2, 0, 4), 15, [0, 0, 1, 0]),
        ((0, 1, 1, 0), 15, [0, 1, 0, 6]),
        ((0, 1, 0, 1), 10, [1, 1, 1, 10]),
        ((1, 0, 1, 0), 10, [0, 0, 1, 0]),
    ],
)
def test_votes_count_only_active_lanes(run, predicates, mask, all_any_uniform_ballot):
    logs = run("votes", inputs=[(predicate, mask) for predicate in predicates])
    assert logs == [all_any_uniform_ballot if mask >> lane & 1 else [] for lane in range(4)]


def control(distance, clamp=3, segment=0):
    return distance | clamp << 6 | segment << 12


@pytest.mark.parametrize(
    ("controls", "mask", "up_down_butterfly_index"),
    [
        ([control(1)] * 4, 15, ["0012", "1233", "1032", "1111"]),
        ([control(1, clamp=1, segment=2)] * 4, 15, ["0022", "1133", "1032", "1133"]),
        ([control(2, clamp=2)] * 4, 15, ["0101", "2123", "2101", "2222"]),
        ([control(n) for n in (3, 1, 0, 2)], 15, ["0021", "3223", "3021", "3102"]),
        ([control(1 + 4, clamp=63, segment=60)] * 4, 15, ["0012", "1233", "1032", "1111"]),
        ([control(1)] * 4, 13, ["0-22", "0-33", "0-32", "0-23"]),
    ],
    ids=["warp", "segments", "clamp", "own control", "fields are cut", "inactive source"],
)
def test_shuffles_choose_their_source_lane(run, controls, mask, up_down_butterfly_index):
    expected = [
        [100 + int(sources[lane]) for sources in up_down_butterfly_index if sources[lane] != "-"]
        for lane in range(4)
    ]
    assert run("shuffles", inputs=[(word, mask) for word in controls]) == expected


def test_shuffles_keep_to_segments_of_a_wide_warp(run):
    logs = run("shuffles", WIDE, inputs=[(control(5, clamp=7, segment=8), -1)] * 16)
    assert logs == [
        [100 + n - 5 * (n % 8 >= 5), 100 + n + 5 * (n % 8 < 3), 100 + (n ^ 5), 105 + n // 8 * 8]
        for n in range(16)
    ]
