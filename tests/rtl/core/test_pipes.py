from tests.rtl.support import drive, simulate
from vortex_hdl.rtl.core.pipes import PipeArbiter

EVERY_PIPE = {"memory": 1, "arithmetic": 1, "control": 1}


def wins(first_spare, second_spare, cycles=512):
    """For each cycle in which both slices want the memory pipe, whether the first gets it."""
    arbiter, won = PipeArbiter(), []

    async def bench(context):
        for bid, spare in zip(arbiter.bids, (first_spare, second_spare), strict=True):
            drive(context, bid, wanted=EVERY_PIPE, spare={"memory": spare})
        for _ in range(cycles):
            won.append(not context.get(arbiter.bids[0].barred.memory))
            await context.tick()

    simulate(arbiter, bench)
    return won


def test_equal_slices_share_a_pipe_whatever_the_rhythm_in_which_it_is_free():
    won = wins(0, 0)
    for period in 1, 2, 3, 4, 8:
        for phase in range(period):
            cycles = won[phase::period]
            assert 0.25 < sum(cycles) / len(cycles) < 0.75


def test_a_slice_with_other_work_mostly_gives_way_but_does_not_starve():
    for won in wins(1, 0), [not first for first in wins(0, 1)]:
        assert 0.02 < sum(won) / len(won) < 0.12
