from random import Random

from tests.rtl.memory.models import SMALL, Bytes
from tests.rtl.support import drive, get_all, simulate
from vortex_hdl.rtl.memory.local import LocalMemory


def test_each_bank_reads_and_writes_its_own_row_by_bytes():
    local, random = LocalMemory(SMALL), Random(1)

    async def bench(context):
        expected, used = Bytes(), (0, 1, 32, 63)
        for step in range(150):
            is_first = step < len(used)
            rows = [used[step] if is_first else random.choice(used) for _ in range(4)]
            writes, masks = is_first or random.random() < 0.5, 0xFFFF if is_first else random.getrandbits(16)
            words = [random.getrandbits(32) for _ in range(4)]
            addresses = [16 * row + 4 * bank for bank, row in enumerate(rows)]
            drive(context, local, read_rows=rows, write_rows=rows, masks=masks, write_words=words)
            drive(context, local, read=not writes, write=writes)
            await context.tick()
            if writes:
                for bank, address in enumerate(addresses):
                    expected.store(address, words[bank], mask=masks >> 4 * bank)
            else:
                assert get_all(context, local.read_words) == [*map(expected.load, addresses)]

    simulate(local, bench)
