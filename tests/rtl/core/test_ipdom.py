from random import Random

from tests.rtl.support import drive, get_all, simulate
from vortex_hdl import Config
from vortex_hdl.rtl.core.ipdom import IpdomStack


def test_each_warp_runs_both_sides_of_its_splits_and_joins_them():
    stack, random = IpdomStack(Config(warps=2, threads=4, ipdom_depth=8)), Random(1)

    async def bench(context):
        # For each open split, the steps that it has left: a mask, and where it resumes if it jumps.
        splits, depths = ([], []), set()
        for turn in range(400):
            warp, pushes = random.randrange(2), random.random() < (0.7, 0.1)[turn // 100 % 2]
            own = splits[warp]
            drive(context, stack, warp=warp, push=0, step=0, emptied=0)
            assert context.get(stack.depth) == len(own)
            depths.add(len(own))
            await context.tick()

            mask, pc = random.randrange(1, 16), random.getrandbits(30)
            first = mask & random.getrandbits(4) or mask
            drive(context, stack, push=pushes, step=not pushes, mask=mask, first=first, pc=pc)
            assert get_all(context, [stack.full, stack.empty]) == [len(own) == 8, not own]
            if pushes and len(own) < 8:
                assert context.get(stack.next_mask) == first
                own.append([(mask, None)] + [(mask & ~first, pc)] * (first != mask))
            elif own and not pushes:
                resumes = context.get(stack.resume_pc) if context.get(stack.jumps) else None
                assert (context.get(stack.next_mask), resumes) == own[-1].pop()
                if not own[-1]:
                    own.pop()
            if turn == 250:
                context.set(stack.emptied, 0b10)
                splits[1].clear()
            await context.tick()
        assert depths == set(range(9))

    simulate(stack, bench)
