"""Plain C under automatic reconvergence."""

import pytest

from tests.firmware.running import INPUT, loaded, read_array, run_cleanly, words
from tests.support import DEFAULT, MULTICORE, VORTEX

FIBONACCI = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55]
EXPECTED = {
    "calls": lambda n: [13, 13, 7, 7][n % 4],
    "recursion": lambda n: FIBONACCI[n % 11],
    "pointers": lambda n: [n + 3, n - 3, n * 3][n % 3],
    "cases": lambda n: [n + 10, (n - 10) * 3, n * 3, n, 8, n ^ 10, 6, n][n % 8],
    "early_return": lambda n: next(factor for factor in range(2, 200) if (n + 100) % factor == 0),
}


def results_of(case, config, threads, optimization="2"):
    """Each thread's result. All lanes must be together again when they store it."""
    with loaded("divergence.c", config, defines=[f"CASE={case}"], optimization=optimization) as device:
        device.write(INPUT, words(threads))
        run_cleanly(device)
        results, masks = read_array(device, 2 * threads, "i4").reshape(-1, 2).T.tolist()
    assert masks == [(1 << config.threads) - 1] * threads
    return results


@pytest.mark.parametrize("optimization", ["0", "2"])
@pytest.mark.parametrize("case", EXPECTED)
def test_lanes_go_their_own_ways_and_meet_again(case, optimization):
    assert results_of(case, DEFAULT, 24, optimization) == [EXPECTED[case](n) for n in range(24)]


@pytest.mark.parametrize("case", ["spin_lock", "compare_and_swap"])
@pytest.mark.parametrize(("config", "threads"), [(DEFAULT, 8), (VORTEX, 16), (MULTICORE, 16)])
def test_each_thread_gets_through_a_critical_section_once(case, config, threads):
    assert sorted(results_of(case, config, threads)) == [*range(threads)]


@pytest.mark.parametrize("config", [DEFAULT, MULTICORE], ids=["one core", "four cores"])
def test_even_and_odd_threads_count_on_different_lines(config):
    tickets = results_of("two_counters", config, 64)
    assert sorted(tickets[0::2]) == sorted(tickets[1::2]) == [*range(32)]


def test_serial_takes_the_active_lanes_in_order_even_if_one_is_slow():
    assert results_of("serial", DEFAULT, 8) == [0, 1, -1, 2, 3, 4, -1, 5]


def test_serial_ends_when_two_calls_of_one_warp_overlap():
    assert results_of("two_serials", VORTEX, 4) == [51, 52, 51, 52]


def test_lanes_that_main_wakes_compute_their_own_addresses():
    with loaded("waking.c") as device:
        assert run_cleanly(device).console == "7 8 9 10\n"


def test_votes_and_shuffles():
    common = sum(range(4)) + 1000 * 0b1010 + 0 + 1 + 2
    assert results_of("exchange", VORTEX, 4) == [common + min(n + 1, 3) - max(n - 1, 0) for n in range(4)]
