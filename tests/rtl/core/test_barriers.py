from amaranth import Module
from amaranth.lib.wiring import connect

from tests.rtl.support import drive, simulate
from vortex_hdl import Config
from vortex_hdl.rtl.core.barriers import Barriers, GlobalBarrier


def test_the_last_to_arrive_releases_its_own_barrier_which_can_be_used_again():
    barriers = Barriers(Config(warps=4))

    async def bench(context):
        for warp, number, count, released in [
            (0, 1, 2, 0), (1, 5, 3, 0), (2, 1, 1, 0b0100), (3, 5, 3, 0), (2, 1, 2, 0b0101), (0, 1, 2, 0),
            (2, 5, 3, 0b1110), (3, 1, 2, 0b1001), (1, 0, 0, 0b0010),
        ]:  # fmt: skip
            drive(context, barriers, arriving=1 << warp, number=number, count=count, live=0b1111)
            await context.tick()
            assert context.get(barriers.released) == released
            context.set(barriers.arriving, 0)
            await context.tick()
        assert context.get(barriers.local_waiters) == 0

    simulate(barriers, bench)


def test_a_global_barrier_waits_for_the_live_warps_and_stores_of_enough_cores():
    config, m = Config(cores=4, warps=2), Module()
    m.submodules.across = across = GlobalBarrier(config)
    cores = [Barriers(config) for _ in range(4)]
    m.submodules += cores
    for core, port in zip(cores, across.cores, strict=True):
        connect(m, core.across, port)

    async def bench(context):
        async def released_after(core, **inputs):
            drive(context, cores[core], is_global=1, count=2, **inputs)
            released = [0] * 4
            for _ in range(6 * GlobalBarrier.PERIOD):
                await context.tick()
                context.set(cores[core].arriving, 0)
                released = [old + context.get(new.released) for old, new in zip(released, cores, strict=True)]
            return released

        assert await released_after(0, arriving=0b01, number=3, live=0b01, settled=1) == [0] * 4
        assert await released_after(1, arriving=0b01, number=2, live=0b01, settled=1) == [0] * 4
        assert await released_after(2, arriving=0b10, number=3, live=0b11, settled=1) == [0] * 4
        assert await released_after(2, arriving=0b01, settled=0) == [0] * 4
        assert await released_after(2, settled=1) == [0b01, 0, 0b11, 0]

    simulate(m, bench)
