from tests.rtl.support import drive, simulate
from vortex_hdl import Config
from vortex_hdl.rtl.core.scheduler import WarpScheduler


def grants(burst, cycles):
    """The warp that issues, or None, for each cycle's `ready` and `wanting`."""
    scheduler, granted = WarpScheduler(Config(warps=4, issue_burst=burst)), []

    async def bench(context):
        for ready, wanting in cycles:
            drive(context, scheduler, ready=ready, wanting=wanting)
            granted.append({0: None, 1: 0, 2: 1, 4: 2, 8: 3}[context.get(scheduler.grant)])
            await context.tick()

    simulate(scheduler, bench)
    return granted


def test_ready_warps_take_turns_in_bursts():
    assert grants(1, [(0b1011, 0b1011)] * 6) == [0, 1, 3, 0, 1, 3]
    assert grants(3, [(0b0101, 0b0101)] * 8) == [0, 0, 0, 2, 2, 2, 0, 0]


def test_a_warp_that_waits_for_a_unit_lends_its_cycles_and_keeps_its_turn():
    assert grants(2, [(0b0110, 0b0111)] * 3 + [(0b0111, 0b0111)] * 3) == [1, 1, 1, 0, 0, 1]


def test_a_warp_that_stops_wanting_loses_its_turn_at_no_cost():
    assert grants(8, [(0b1001, 0b1001), (0b1000, 0b1000), (0b1001, 0b1001), (0, 0)]) == [0, 3, 3, None]
