"""Loads, stores and atomics in each part of the address space, and the order between cores."""

import pytest

from tests.support import DEFAULT, MULTICORE, TINY, VORTEX

GLOBAL, LOCAL, STACK, UNCACHED, HIGH = 0x3000_0000, 0xFFFF_0000, 0xFFFE_FF00, 0x1000, 0xFFFF_FF00
SPACES = {"global": GLOBAL, "local": LOCAL, "stack": STACK, "uncached": UNCACHED, "high": HIGH}
every_space = pytest.mark.parametrize("base", SPACES.values(), ids=SPACES)
WORD = 0xFFFF_FFFF


def widths_log(lane):
    return [0xFFFF_FFF4, 0xF3, 0xFFFF_8182, 0xF3F4, 0x8182_00F4 | lane << 8, 0x56, 0x5678_00F4 | lane << 8]


@every_space
@pytest.mark.parametrize("stride", [4, 64], ids=["neighbours", "one bank"])
def test_loads_and_stores_of_each_width(run, base, stride):
    logs = run("widths", inputs=[[base + stride * lane] for lane in range(4)])
    assert logs == [widths_log(lane) for lane in range(4)]


def test_one_instruction_reaches_several_spaces(run):
    logs = run("widths", inputs=[[UNCACHED], [LOCAL], [GLOBAL], [STACK]])
    assert logs == [widths_log(lane) for lane in range(4)]


@every_space
def test_the_highest_lane_wins_a_word_and_bytes_merge(run, base):
    assert run("same_word", inputs=[[base]] * 4) == [[3, 0x0403_0201]] * 4
    assert run.words(base, 1) == [0 if base == LOCAL else 0x0403_0201]


@pytest.mark.parametrize("config", [TINY, VORTEX], ids=["tiny", "vortex"])
def test_more_lines_than_ways_share_a_set(run, config):
    logs = run("one_set", config, jitter_seed=1)
    assert logs == [[12 * thread + 78] for thread in range(config.warps * config.threads)]


def test_threads_and_the_host_see_each_others_stacks_at_their_logical_addresses(run):
    assert run("stacks") == [[thread ^ 5, 0] for thread in range(16)]
    for thread in range(16):
        top = 0xFFFF_0000 - 8192 * thread
        assert run.words(top - 4, 1) + run.words(top - 2048, 1) == [thread, thread << 8]


@pytest.mark.parametrize("address", [LOCAL, LOCAL + MULTICORE.local_memory_bytes - 4])
def test_local_memory_is_private_to_a_core(run, address):
    logs = run("shared_or_private", MULTICORE, launch={"argument": address})
    assert logs[::4] == [[core + 1 << 8 * core] for core in range(4)]


@pytest.mark.parametrize(
    "address", [GLOBAL, 0x6FFF_F000, LOCAL + MULTICORE.local_memory_bytes, HIGH, UNCACHED]
)
def test_cores_write_different_bytes_of_one_word_anywhere_else(run, address):
    assert run("shared_or_private", MULTICORE, launch={"argument": address})[::4] == [[0x0403_0201]] * 4


def test_a_core_that_polls_with_plain_loads_sees_another_cores_store(run):
    assert run("message_by_loads", MULTICORE, data=[3], jitter_seed=2)[::4] == [[3, 7]] * 4


@pytest.mark.parametrize("case", ["message_by_atomics", "message_by_fences"])
def test_a_fence_or_an_atomic_replaces_stale_lines_with_other_cores_stores(run, case):
    assert run(case, MULTICORE, data=[3], jitter_seed=2)[::4] == [[3, 7]] * 4


@every_space
def test_atomics_go_lane_by_lane_from_the_lowest(run, base):
    logs = run("atomics", inputs=[(base, operand) for operand in (3, -2, 12, 1)])
    # What each lane found, and what was left.
    steps = {
        "add": (5, 8, 6, 18, 19), "swap": (5, 3, -2, 12, 1), "xor": (5, 6, -8, -12, -11),
        "or": (5, 7, -1, -1, -1), "and": (5, 1, 0, 0, 0), "min": (5, 3, -2, -2, -2),
        "max": (5, 5, 5, 12, 12), "minu": (5, 3, 3, 3, 1), "maxu": (5, 5, -2, -2, -2),
    }  # fmt: skip
    assert logs == [[values[n] & WORD for values in steps.values() for n in (lane, 4)] for lane in range(4)]


@every_space
def test_compare_and_swap_stores_only_over_the_expected_value(run, base):
    logs = run("compare_and_swap", inputs=[(base, expected) for expected in (1, 0, 0, 11)])
    assert logs == [[0, 13], [0, 13], [11, 13], [11, 13]]


@pytest.mark.parametrize(("config", "half"), [(DEFAULT, 32), (MULTICORE, 8)], ids=["64 threads", "4 cores"])
def test_lanes_add_to_counters_on_different_lines(run, config, half):
    logs = run("two_counters", config)
    assert run.words(run.data, 1) + run.words(run.data + 256, 1) == [half, half]
    assert sorted(logs[0::2]) == sorted(logs[1::2]) == [[ticket] for ticket in range(half)]


@pytest.mark.parametrize("base", [GLOBAL, LOCAL], ids=["global", "local"])
def test_only_the_lowest_lane_with_an_unbroken_reservation_stores(run, base):
    assert (
        run("reservations", inputs=[[base]] * 4) == [[1, 0, 1, 1, 0, 1, 1, 1, 1, 10]] + [[1] * 9 + [10]] * 3
    )


def test_one_warp_s_store_conditional_breaks_the_others_reservations(run):
    assert sorted(run("reservation_and_another_warp")[::4]) == [[0], [1], [1], [1]]


@pytest.mark.parametrize("config", [VORTEX, MULTICORE], ids=["one core", "4 cores"])
def test_every_thread_prints_a_whole_line_and_no_memory_changes(run, config):
    run("console", config, jitter_seed=3)
    assert sorted(run.result.console.splitlines()) == [letter * 3 for letter in "ABCDEFGHIJKLMNOP"]
    assert run.words(0x40, 16) == [0] * 16


def test_the_2020_console_prints_the_low_byte_of_a_word(run):
    run("console_2020")
    assert (run.result.console, run.words(0xFFFF_FFFC, 1)) == ("a\nb\nc\nd\n", [0])
