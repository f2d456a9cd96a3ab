"""The integer divider: restoring division of magnitudes, two bits a cycle."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import DivideOp
from ..replicated import Replicated
from .datapath import add_with_carry, invert_if, register, wire
from .ports import Job, Result
from .sequencer import STEPS, Sequencer

_NIBBLES = 8


class DividerLane(Replicated):
    """One lane's datapath. The operands must be steady from `prepare` until `steps.load`.

    The quotient is taken to have `top_nibble + 1` nibbles, so the dividend's bits above those start in the
    remainder. The others are brought down in pairs; `pair` is the index of the one in use.
    """

    module_name = "divider_lane"

    def __init__(self, *, early_exit: bool) -> None:
        self._early_exit = early_exit
        super().__init__({
            "operation": In(DivideOp),
            "a": In(32),
            "b": In(32),
            "prepare": In(1),
            "dividend_nibbles": Out(_NIBBLES),  # bit n: nibble n of the magnitude is not zero
            "divisor_ends": Out(_NIBBLES),  # bit n: the magnitude is at most 16 ** (n + 1)
            "top_nibble": In(range(_NIBBLES)),
            "pair": In(range(2 * _NIBBLES)),
            "steps": In(STEPS),
            "result": Out(32),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        steps = self.steps
        signed = self.operation.matches(DivideOp.DIV, DivideOp.REM)
        is_remainder = wire(m, "is_remainder", self.operation.matches(DivideOp.REM, DivideOp.REMU))
        a_negative = wire(m, "a_negative", signed & self.a[31])
        b_negative = wire(m, "b_negative", signed & self.b[31])
        magnitude = register(m, "magnitude", (invert_if(a_negative, self.a) + a_negative)[:32], self.prepare)
        # The divisor is only complemented: a carry into each subtraction completes its negation.
        complement = wire(m, "complement", invert_if(~b_negative, self.b))
        m.d.comb += [
            self.dividend_nibbles.eq(Cat(magnitude.word_select(n, 4).any() for n in range(_NIBBLES))),
            self.divisor_ends.eq(Cat(*(complement[4 * n :].all() for n in range(1, _NIBBLES)), 1)),
        ]

        dividend = register(m, "dividend", magnitude, steps.load)
        divisor = register(m, "divisor", complement, steps.load)
        carry = register(m, "carry", ~b_negative, steps.load)
        wants_remainder = register(m, "wants_remainder", is_remainder, steps.load)
        # Division by zero leaves the dividend as the remainder by itself, but not a quotient of all ones.
        all_ones = register(m, "all_ones", ~is_remainder & ~b_negative & complement.all(), steps.load)
        negate = register(m, "negate", a_negative ^ (b_negative & ~is_remainder), steps.load)

        remainder = Signal(31, reset_less=True)
        quotient = Signal(30, reset_less=True)
        brought_down = Signal(2, reset_less=True)
        next_remainder, next_quotient = remainder, quotient
        for bit in (1, 0):
            partial = Cat(brought_down[bit], next_remainder[:31])
            difference = wire(m, f"difference_{bit}", add_with_carry(partial, divisor, carry))
            next_remainder = wire(m, f"remainder_{bit}", Mux(difference[32], difference[:32], partial))
            next_quotient = Cat(difference[32], next_quotient)

        start = magnitude[2:] >> Cat(Const(0, 2), self.top_nibble) if self._early_exit else magnitude[30:]
        with m.If(steps.load):
            m.d.sync += [Cat(brought_down, remainder).eq(start), quotient.eq(0)]
        with m.Elif(steps.iterating & (self.pair != 0)):
            m.d.sync += [
                brought_down.eq(Cat(Const(0, 2), dividend[:30]).word_select(self.pair, 2)),
                remainder.eq(next_remainder),
                quotient.eq(next_quotient),
            ]

        answer = invert_if(negate, Mux(wants_remainder, next_remainder, next_quotient))
        captured = register(m, "captured", Mux(all_ones, 0xFFFF_FFFF, answer), steps.capture)
        increment = register(m, "increment", negate & ~all_ones, steps.capture)
        m.d.comb += self.result.eq(register(m, "delivered", (captured + increment)[:32], steps.deliver))
        return m


class Divider(wiring.Component):
    """Divides in all lanes at once, in two cycles for each nibble of the quotient.

    That is 16 cycles, or with `divider_early_exit` as many as the longest dividend and the shortest divisor
    of the active lanes call for. A job is examined where it waits, while the one before it iterates, and
    must hold until `job.ready`. The result comes from registers and holds until `result.ready`.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "job": In(Job(config, DivideOp)),
            "result": Out(Result(config)),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        job, result, early_exit = self.job, self.result, self._config.divider_early_exit
        m.submodules.sequencer = sequencer = Sequencer(self._config)
        lanes = [DividerLane(early_exit=early_exit) for _ in range(self._config.threads)]

        # Bit 0: the lanes hold the waiting job's magnitudes. Bit 1: `top_nibble` is for that job.
        prepared = Signal(2 if early_exit else 1)
        m.d.sync += prepared.eq(Mux(job.valid & ~job.ready, Cat(1, prepared), 0))
        top_nibble = Const(_NIBBLES - 1, 3)
        if early_exit:
            top_nibble = register(m, "top_nibble", self._top_nibble(m, lanes), job.valid)

        pair = Signal(range(2 * _NIBBLES), reset_less=True)
        with m.If(sequencer.steps.load):
            m.d.sync += pair.eq(Cat(1, top_nibble))
        with m.Elif(sequencer.steps.iterating & (pair != 0)):
            m.d.sync += pair.eq(pair - 1)

        m.d.comb += [
            sequencer.job_valid.eq(prepared[-1]),
            sequencer.job_destination.eq(job.destination),
            sequencer.last.eq(pair == 0),
            sequencer.finished.eq(1),
            sequencer.result_ready.eq(result.ready),
            job.ready.eq(sequencer.steps.load),
            result.valid.eq(sequencer.result_valid),
            result.destination.eq(sequencer.result_destination),
            result.last.eq(1),
            result.flags.eq(0),
            self.busy.eq(sequencer.busy | prepared[0]),
        ]
        for index, lane in enumerate(lanes):
            m.submodules[f"lane_{index}"] = lane
            wiring.connect(m, sequencer.steps, lane.steps)
            m.d.comb += [
                lane.operation.eq(job.operation),
                lane.a.eq(job.a[index]),
                lane.b.eq(job.b[index]),
                lane.prepare.eq(job.valid),
                lane.top_nibble.eq(top_nibble),
                lane.pair.eq(pair),
                result.data[index].eq(lane.result),
            ]
        return m

    def _top_nibble(self, m: Module, lanes: list[DividerLane]) -> Value:
        """The highest nibble that an active lane's quotient can reach."""

        def of_any_lane(values: list[Value]) -> Value:
            mask = self.job.destination.mask
            return reduce(or_, (Mux(mask[index], value, 0) for index, value in enumerate(values)))

        nibbles = wire(m, "nibbles", of_any_lane([lane.dividend_nibbles for lane in lanes]))
        ends = register(m, "ends", of_any_lane([lane.divisor_ends for lane in lanes]), self.job.valid)
        dividend_top = divisor_top = Const(0, 3)
        for nibble in range(1, _NIBBLES):
            dividend_top = Mux(nibbles[nibble], nibble, dividend_top)
            divisor_top = Mux(ends[nibble - 1], divisor_top, nibble)
        excess = wire(m, "excess", dividend_top - divisor_top)
        return Mux(excess[-1], 0, excess[:3])
