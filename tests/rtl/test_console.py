from random import Random

from tests.rtl.pysim import put
from tests.rtl.support import get_all, simulate
from vortex_hdl import Config
from vortex_hdl.rtl.console import ConsoleMerge


def test_cores_take_turns_and_lose_no_byte_to_a_slow_reader():
    merge, random = ConsoleMerge(Config(cores=4, warps=4, threads=8)), Random(1)
    console = merge.console
    sent = [(core, random.getrandbits(8), turn % 4, turn % 8) for turn in range(12) for core in range(4)]

    def printer(core):
        async def bench(context):
            for _, byte, warp, lane in sent[core::4]:
                await put(context, merge.cores[core], {"byte": byte, "warp": warp, "lane": lane})

        return bench

    async def reader(context):
        received = []
        while len(received) < len(sent):
            context.set(console.ready, ready := random.random() < 0.4)
            if ready and context.get(console.valid):
                received.append(
                    tuple(get_all(context, [console.core, console.byte, console.warp, console.lane]))
                )
            await context.tick()
        assert received == sent

    simulate(merge, reader, *map(printer, range(4)), cycles=1000)
