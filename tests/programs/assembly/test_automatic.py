"""Automatic reconvergence, rule by rule of `docs/divergence.md`."""

from tests.support import DEFAULT, MULTICORE


def test_the_lower_pc_runs_first_and_lanes_merge_at_the_same_pc(run):
    assert run("if_else") == [[1, 5, 15], [0, 10, 15]] * 2
    assert not run.result.warnings


def test_lanes_that_leave_a_loop_wait_for_the_rest(run):
    logs = run("loop", inputs=[[2], [1], [3], [2]])
    assert logs == [[15, 13, 15], [15, 15], [15, 13, 4, 15], [15, 13, 15]]


def test_halves_of_a_warp_call_different_functions(run):
    assert run("calls") == [[13, 15], [13, 15], [7, 15], [7, 15]]


def test_each_lane_calls_through_its_own_pointer(run):
    assert run("pointers") == [[10, 15], [20, 15], [30, 15], [40, 15]]


def test_a_divergent_jalr_sends_the_lowest_lane_s_group_first(run):
    assert run("two_pointers") == [[0, 5, 15], [1, 10, 15]] * 2


def test_lanes_of_a_jump_table_fall_through_into_each_other(run):
    assert run("jump_table") == [[2, 15], [1, 15], [12, 20, 15], [12, 10, 15]]


def test_recursion_diverges_and_may_wrap_the_call_depth(run):
    depths = [0, 3, 140, 300]
    assert run("recursion", inputs=[[n] for n in depths]) == [[n * (n + 1) // 2, 15] for n in depths]


def test_sync_gathers_lanes_that_the_order_of_blocks_keeps_apart(run):
    assert run("misordered") == [[5, 15], [10, 15]] * 2


def test_paths_wait_for_each_other_at_different_syncs(run):
    assert run("two_syncs") == [[0, 2, 15], [1, 3, 15]] * 2


def test_tmc_0_ends_only_its_path(run):
    assert run("early_end") == [[13], [], [13], [13]]


def test_tmc_waits_for_every_path_and_the_last_one_decides(run):
    assert run("tmc_waits") == [[], [10, 6], [6], [10]]


def test_split_and_join_do_nothing(run):
    assert run("split_is_idle") == [[15, 0, 15, 15]] * 4


def test_pred_parks_lanes_until_it_restores_them(run):
    assert run("pred_parks") == [[15], [14, 14, 15], [14, 12, 14, 15], [14, 12, 8, 14, 15]]


def test_votes_and_shuffles_see_the_current_path(run):
    assert run("vote_on_a_path") == [[], [14, 101], [14, 103], [14, 102]]


def test_turning_the_mode_off_ends_the_lanes_of_other_paths(run):
    assert run("mode_off_on_a_path") == [[5], [], [5]]


def test_the_mode_may_change_inside_a_split_region(run):
    assert run("mode_on_in_a_split") == [[7, 15], [6, 7, 15], [6, 7, 15], [8, 8, 15]]


def test_wspawn_copies_the_mode(run):
    assert run("inherited") == [[1], [1, 14], [1, 14], [1, 14]] * 2


def test_a_barrier_reached_on_two_paths_counts_each_warp_once(run):
    assert run("barrier_on_two_paths") == [[15 - thread, 15] for thread in range(16)]


def test_a_barrier_of_one_warp_still_syncs(run):
    assert run("barrier_of_one") == [[15]] * 4


def test_eight_lanes_of_a_warp_take_a_spin_lock_in_turn(run):
    assert run("spin_lock", DEFAULT) == [[8, 255]] * 8


def test_a_spin_lock_excludes_the_lanes_of_all_cores(run):
    run("spin_lock_everywhere", MULTICORE)
    assert run.words(run.data + 64, 1) == [16]


def test_an_lr_sc_loop_ends_for_the_lanes_of_all_cores(run):
    run("reserved_increment", MULTICORE)
    assert run.words(run.data, 1) == [16]


def test_a_path_without_atomics_yields_at_its_1024th_back_edge(run):
    assert run("spin_on_a_load") == [[1025]]


def test_no_loop_of_a_directed_warp_yields_by_itself(run):
    assert run("directed_loop") == [[15]] * 4


def test_yield_lets_later_lanes_run_first(run):
    assert run("directed_yield") == [[7, 0], [1], [1], [1]]


def test_converged_code_loses_no_cycles(run):
    explicit, automatic = run("converged_cost")[0]
    assert 200 <= automatic <= explicit
