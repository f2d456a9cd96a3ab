"""The integer divider: restoring division of magnitudes. A digit is the bits that one cycle finds."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import DivideOp
from ..replicated import Replicated
from .datapath import add_with_carry, invert_if, register, select, wire
from .ports import Job, Result
from .sequencer import STEPS, Sequencer


def _digit_count(config: Config) -> int:
    return -(-32 // config.divider_bits_per_cycle)


def _subtract(m: Module, partial: Value, complement: Value, carry: Value) -> tuple[Value, Value]:
    """Whether the divisor fits into the partial remainder, and what is left if so."""
    total = wire(m, add_with_carry(partial, complement, carry), "difference")
    return total[32], total[: len(partial)]


class DividerLane(Replicated):
    """One lane's datapath. The operands must be steady from `prepare` until `steps.load`.

    The quotient is taken to end at `top_digit`, so the dividend's digits above that start in the remainder.
    The others are brought down one a cycle; `digit` is the index of the one in use.
    """

    module_name = "divider_lane"

    def __init__(self, config: Config) -> None:
        self._rate = config.divider_bits_per_cycle
        self._early_exit = config.divider_early_exit
        self._digits = digits = _digit_count(config)
        super().__init__({
            "operation": In(DivideOp),
            "a": In(32),
            "b": In(32),
            "prepare": In(1),
            "dividend_digits": Out(digits),  # bit n: digit n of the magnitude is not zero
            "divisor_ends": Out(digits - 1),  # bit n: the magnitude may have no digit above n
            "top_digit": In(range(digits)),
            "digit": In(range(digits)),
            "steps": In(STEPS),
            "result": Out(32),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        steps, rate = self.steps, self._rate
        signed = self.operation.matches(DivideOp.DIV, DivideOp.REM)
        is_remainder = wire(m, self.operation.matches(DivideOp.REM, DivideOp.REMU), "is_remainder")
        a_negative = wire(m, signed & self.a[31], "a_negative")
        b_negative = wire(m, signed & self.b[31], "b_negative")
        magnitude = register(m, "magnitude", (invert_if(a_negative, self.a) + a_negative)[:32], self.prepare)
        # The divisor is only complemented: a carry into each subtraction completes its negation.
        complement = wire(m, invert_if(~b_negative, self.b), "complement")
        m.d.comb += [
            self.dividend_digits.eq(Cat(magnitude[low:][:rate].any() for low in range(0, 32, rate))),
            self.divisor_ends.eq(Cat(complement[low:].all() for low in range(rate, 32, rate))),
        ]

        dividend = register(m, "dividend", magnitude, steps.load)
        divisor = register(m, "divisor", complement, steps.load)
        carry = register(m, "carry", ~b_negative, steps.load)
        wants_remainder = register(m, "wants_remainder", is_remainder, steps.load)
        # Division by zero leaves the dividend as the remainder by itself, but not a quotient of all ones.
        all_ones = register(m, "all_ones", ~is_remainder & ~b_negative & complement.all(), steps.load)
        negate = register(m, "negate", a_negative ^ (b_negative & ~is_remainder), steps.load)

        # Neither can be longer than the part of the dividend that has been brought down.
        remainder = Signal(32 - rate, reset_less=True)
        quotient = Signal(32 - rate, reset_less=True)
        brought_down = Signal(rate, reset_less=True)
        partial, next_quotient = Cat(brought_down[-1], remainder), quotient
        for bit in reversed(range(1, rate)):
            fits, difference = _subtract(m, partial, divisor, carry)
            partial = wire(m, Cat(brought_down[bit - 1], Mux(fits, difference, partial)), f"partial_{bit}")
            next_quotient = Cat(fits, next_quotient)
        fits, difference = _subtract(m, partial, divisor, carry)
        next_quotient = Cat(fits, next_quotient)

        # The last `fits` ends the longest path, so it passes through one multiplexer and no more.
        start = self._from_digit(magnitude, self.top_digit if self._early_exit else Const(self._digits - 1))
        restored = wire(m, Mux(steps.load, start[rate:], partial)[: len(remainder)], "restored")
        following = self._from_digit(dividend.shift_left(rate), self.digit)
        with m.If(steps.load | steps.iterating & (self.digit != 0)):
            m.d.sync += [
                brought_down.eq(Mux(steps.load, start, following)),
                remainder.eq(Mux(fits & ~steps.load, difference, restored)),
                quotient.eq(Mux(steps.load, 0, next_quotient)),
            ]

        otherwise = Mux(all_ones, 0xFFFF_FFFF, Mux(wants_remainder, partial, next_quotient))
        unsigned = Mux(
            register(m, "final_fits", wants_remainder & fits, steps.capture),
            register(m, "final_difference", difference, steps.capture),
            register(m, "final_otherwise", otherwise, steps.capture),
        )
        negative = register(m, "final_negate", negate & ~all_ones, steps.capture)
        answer = (invert_if(negative, unsigned) + negative)[:32]
        m.d.comb += self.result.eq(register(m, "delivered", answer, steps.deliver))
        return m

    def _from_digit(self, value: Value, digit: Value) -> Value:
        """`value >> digit * rate`, without the multiplier."""
        for bit in reversed(range(len(digit))):
            value = Mux(digit[bit], value[self._rate << bit :], value)
        return value


class Divider(wiring.Component):
    """Divides in all lanes at once, in a cycle for each digit of the quotient.

    With `divider_early_exit`, that is as many as the longest dividend and the shortest divisor of the active
    lanes call for. A job is examined where it waits, while the one before it iterates, and must hold until
    `job.ready`. The result comes from registers and holds until `result.ready`.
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
        job, result, config = self.job, self.result, self._config
        m.submodules.sequencer = sequencer = Sequencer(config)
        lanes = [DividerLane(config) for _ in range(config.threads)]

        # Bit 0: the lanes hold the waiting job's magnitudes. Bit 1: `top_digit` is for that job.
        prepared = Signal(2 if config.divider_early_exit else 1)
        m.d.sync += prepared.eq(Mux(job.valid & ~job.ready, Cat(1, prepared), 0))
        top_digit = Const(_digit_count(config) - 1)
        if config.divider_early_exit:
            top_digit = register(m, "top_digit", self._top_digit(m, lanes), job.valid)

        digit = Signal(range(_digit_count(config)), reset_less=True)
        with m.If(sequencer.steps.load):
            m.d.sync += digit.eq(top_digit)
        with m.Elif(sequencer.steps.iterating & (digit != 0)):
            m.d.sync += digit.eq(digit - 1)

        m.d.comb += [
            sequencer.job_valid.eq(prepared[-1]),
            sequencer.job_destination.eq(job.destination),
            sequencer.last.eq(digit == 0),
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
                lane.top_digit.eq(top_digit),
                lane.digit.eq(digit),
                result.data[index].eq(lane.result),
            ]
        return m

    def _top_digit(self, m: Module, lanes: list[DividerLane]) -> Value:
        """The highest digit that an active lane's quotient can reach."""
        mask = self.job.destination.mask
        used = wire(m, select(mask, [lane.dividend_digits for lane in lanes]), "used")
        ends = register(m, "ends", select(mask, [lane.divisor_ends for lane in lanes]), self.job.valid)
        dividend_top = divisor_top = Const(0)
        for digit in range(1, len(used)):
            dividend_top = Mux(used[digit], digit, dividend_top)
            divisor_top = Mux(ends[digit - 1], divisor_top, digit)
        excess = wire(m, dividend_top - divisor_top, "excess")
        return Mux(excess[-1], 0, excess[:-1])
