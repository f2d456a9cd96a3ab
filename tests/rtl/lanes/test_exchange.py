from itertools import product
from random import Random

import pytest

from tests.rtl.support import drive, get_all, lanes_of, simulate
from vortex_hdl import Config
from vortex_hdl.isa.instructions import ExchangeOp
from vortex_hdl.rtl.lanes.exchange import Exchange

SHUFFLES = (ExchangeOp.UP, ExchangeOp.DOWN, ExchangeOp.BUTTERFLY, ExchangeOp.INDEX)


def shuffle_source(operation, lane, control, threads):
    """The lane that `lane` names, or itself if that is outside its segment."""
    value, clamp, segment = (control >> shift & threads - 1 for shift in (0, 6, 12))
    first, last = lane & segment, lane & segment | clamp & ~segment
    source, valid = {
        ExchangeOp.UP: (lane - value, lane - value >= first),
        ExchangeOp.DOWN: (lane + value, lane + value <= last),
        ExchangeOp.BUTTERFLY: (lane ^ value, lane ^ value <= last),
        ExchangeOp.INDEX: (first | value & ~segment, first | value & ~segment <= last),
    }[operation]
    return source if valid else lane


def test_votes_count_bit_0_of_the_active_lanes():
    exchange = Exchange(Config(threads=4))

    async def bench(context):
        for mask, true in product(range(1, 16), range(16)):
            drive(context, exchange, mask=mask, a=[2 | true >> lane & 1 for lane in range(4)])
            votes = [true >> lane & 1 for lane in lanes_of(mask)]
            for operation, expected in (
                (ExchangeOp.VOTE_ALL, all(votes)),
                (ExchangeOp.VOTE_ANY, any(votes)),
                (ExchangeOp.VOTE_UNI, len(set(votes)) == 1),
                (ExchangeOp.BALLOT, mask & true),
            ):
                context.set(exchange.operation, operation)
                assert get_all(context, [exchange.vote, exchange.is_shuffle]) == [expected, 0]

    simulate(exchange, bench)


@pytest.mark.parametrize("threads", [1, 8])
def test_a_lane_gets_the_value_that_it_names_if_that_is_in_range_and_active(threads):
    exchange, random = Exchange(Config(threads=threads)), Random(threads)

    async def bench(context):
        values = [random.getrandbits(32) for _ in range(threads)]
        for operation in SHUFFLES * 40:
            mask = random.getrandbits(threads) | random.getrandbits(threads)
            controls = [random.getrandbits(32) for _ in range(threads)]
            drive(context, exchange, operation=operation, mask=mask, a=values, b=controls)
            assert context.get(exchange.is_shuffle)
            for lane in lanes_of(mask):
                source = shuffle_source(operation, lane, controls[lane], threads)
                assert context.get(exchange.shuffled[lane]) == values[source if mask >> source & 1 else lane]

    simulate(exchange, bench)
