"""Spawning, scheduling, barriers, and the runs that cannot end."""

import pytest

from tests.support import DEFAULT, MULTICORE
from vortex_hdl import CycleLimit, Deadlock
from vortex_hdl.backends.interface import WarpState
from vortex_hdl.isa.control import Wait


@pytest.mark.parametrize("case", ["spawn_2x", "spawn_2020"])
@pytest.mark.parametrize(("count", "started"), [(0, 1), (1, 1), (3, 3), (5, 4), (0x8000_0000, 4)])
def test_wspawn_starts_the_warps_below_its_count_on_one_lane(run, case, count, started):
    assert run(case, launch={"argument": count})[::4] == [[1]] * started


@pytest.mark.parametrize("case", ["respawn_2x", "respawn_2020"])
def test_wspawn_waits_for_the_other_warps_and_keeps_their_registers_but_not_their_stacks(run, case):
    assert run(case) == [[1, 15, 12]] * 4 + [[50 + lane, 0] for lane in range(4)] * 3


def test_wspawn_from_another_warp_starts_all_but_that_one(run):
    assert run("spawn_from_warp_2")[::4] == [[0], [1], [], [3]]


def test_no_warp_runs_far_ahead_of_the_others(run):
    logs = run("fairness")
    assert len(logs) == 16
    assert min(min(log) for log in logs) >= 150


def test_spinning_warps_do_not_starve_the_one_that_they_wait_for(run):
    assert run("spin_for_a_warp") == [[3]] * 16


@pytest.mark.parametrize("case", ["reverse_local", "reverse_global", "reverse_2020"])
def test_a_barrier_shows_earlier_stores_and_keeps_masks(run, case):
    assert run(case) == [[3 - warp, 13] if lane != 1 else [] for warp in range(4) for lane in range(4)]


def test_two_barriers_in_turn_never_release_early(run):
    assert run("rounds")[::4] == [[0, 1024]] * 4


def test_a_barrier_releases_only_its_own_waiters(run):
    assert run("separate_barriers", DEFAULT)[8::8] == [[warp] for warp in range(1, 8)]


def test_counts_below_two_fall_through(run):
    assert run("small_counts") == [[15]] * 4


def test_the_lowest_lane_names_the_barrier_modulo_their_number(run):
    assert run("barrier_operands") == [[15]] * 16


def test_a_global_barrier_waits_for_every_warp_of_every_core(run):
    assert run("global_barrier", MULTICORE)[::2] == [
        [107 - warp, 207 - warp, 307 - warp] for warp in range(8)
    ]


def test_pairs_of_cores_meet_at_global_barriers_of_their_own(run):
    assert run("global_pairs", MULTICORE)[::4] == [[12], [13], [10], [11]]


def test_a_core_arrives_when_its_last_other_warp_stops(run):
    assert run("global_barrier_after_a_stop", MULTICORE)[::4] == [[1]] * 4


def deadlocked(run, *arguments, **options):
    with pytest.raises(Deadlock) as caught:
        run(*arguments, **options)
    assert caught.value.exit_status == 124
    assert caught.value.result.cycles < 2000
    return caught.value.warps


@pytest.mark.parametrize(("count", "reported"), [(4, 4), (258, 255)])
def test_a_barrier_that_lacks_a_warp_is_a_deadlock(run, count, reported):
    assert deadlocked(run, "missing_warp", inputs=[[count]] * 16) == [
        WarpState(0, warp, Wait.BARRIER, run.address("missing_warp_barrier"), 6, 2, reported)
        for warp in (0, 1, 3)
    ]


def test_wspawn_behind_waiting_warps_is_a_deadlock(run):
    barrier = run.address("crossed_waits_barrier")
    assert deadlocked(run, "crossed_waits") == [
        WarpState(0, 0, Wait.WSPAWN, run.address("crossed_waits_spawn"), 15),
        *[WarpState(0, warp, Wait.BARRIER, barrier, 15, warp, 4) for warp in (1, 2, 3)],
    ]


def test_a_global_barrier_that_lacks_a_core_is_a_deadlock(run):
    assert deadlocked(run, "missing_core", MULTICORE) == [
        WarpState(core, 0, Wait.GLOBAL_BARRIER, run.address("missing_core_barrier"), 3, 3, 4)
        for core in (1, 2, 3)
    ]


def test_a_sync_that_parked_lanes_cannot_reach_is_a_deadlock(run):
    assert deadlocked(run, "parked_lanes") == [
        WarpState(0, 0, Wait.SYNC, run.address("parked_lanes_sync"), 10)
    ]


def test_an_endless_loop_meets_the_cycle_limit_and_the_device_runs_again(run):
    with pytest.raises(CycleLimit) as caught:
        run("forever", max_cycles=3000)
    assert caught.value.warps == [WarpState(0, 0, Wait.RUNNING, run.address("forever_loop"), 10)]
    assert run.again("barrier_operands") == [[15]] * 16


def test_a_deadlock_leaves_no_waiter_behind_for_the_next_run(run):
    deadlocked(run, "crossed_waits")
    assert run.again("reverse_local")[::4] == [[3, 13], [2, 13], [1, 13], [0, 13]]
