from tests.rtl.support import drive, simulate
from tests.support import DEFAULT, TINY, VORTEX
from vortex_hdl.rtl.memory import throttle
from vortex_hdl.rtl.memory.throttle import Throttle, favoured_warps


def test_the_usual_shapes_need_no_throttle():
    assert all(favoured_warps(config) >= config.warps for config in (DEFAULT, TINY, VORTEX))


def test_a_backlog_of_scattered_loads_pauses_most_warps_and_each_gets_its_turn(monkeypatch):
    monkeypatch.setattr(throttle, "_IDLE_CYCLES", 4)
    monkeypatch.setattr(throttle, "_LONGEST_TURN", 16)
    unit = Throttle(DEFAULT.replace(warps=16))

    async def bench(context):
        async def masks_seen(cycles, **inputs):
            drive(context, unit, **inputs)
            await context.tick().repeat(2)
            return {(await context.tick().sample(unit.paused))[-1] for _ in range(cycles)}

        assert await masks_seen(200, backlogged=1) == {0}
        assert await masks_seen(200, backlogged=0, scattered=1) == {0}
        windows = {(0xFF00_FF00 >> first) & 0xFFFF for first in range(16)}
        assert await masks_seen(64, backlogged=1) == windows
        assert await masks_seen(80, accesses=1, warp=3) == windows, "a warp that never rests gives way too"

    simulate(unit, bench)
