"""The integer divider: restoring division of magnitudes. A digit is the bits that one cycle finds."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import DivideOp
from ..lib.bits import select, wire
from ..lib.replicated import Replicated
from .datapath import add_with_carry, invert_if, register
from .ports import divider_ports
from .sequencer import STEPS, Sequencer


def _top_digits(config: Config) -> list[int]:
    """The digits at which a division may begin. The first step of that digit yields no bit."""
    lengths = (8, 17, 26, 32) if config.divider_early_exit else (32,)
    return [bits // config.divider_bits_per_cycle for bits in lengths]


def _by_length(longer: Value, choices: Sequence[Any]) -> Value:
    """The first choice for which the quotient is not `longer`."""
    chosen = Value.cast(choices[0])
    for index, choice in enumerate(choices[1:]):
        chosen = Mux(longer[index], choice, chosen)
    return chosen


class DividerLane(Replicated):
    """One lane's datapath. The operands must be steady from `prepare` until `steps.load`.

    Bit n of `may_be_longer` says that the quotient may not fit if the division begins at its nth choice of
    digit, and `longer` says so of any lane. The dividend's bits above that digit start in the remainder. The
    others are brought down a digit a cycle; `digit` is the index of the one in use, and `last` marks index 0.
    """

    module_name = "divider_lane"

    def __init__(self, config: Config) -> None:
        self._rate = config.divider_bits_per_cycle
        self._tops = tops = _top_digits(config)
        super().__init__({
            "operation": In(DivideOp),
            "a": In(32),
            "b": In(32),
            "prepare": In(1),
            "may_be_longer": Out(len(tops) - 1),
            "longer": In(len(tops) - 1),
            "digit": In(range(tops[-1] + 1)),
            "last": In(1),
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
        lengths = [rate * (top + 1) - 1 for top in self._tops[:-1]]
        for index, length in enumerate(lengths):
            # The quotient fits if the divisor is at least 2 ** n, and the dividend under 2 ** (n + length).
            fits = ~magnitude[length:].any()
            for n in (32 - other for other in lengths[index:]):
                fits |= ~complement[n:].all() & ~magnitude[n + length :].any()
            m.d.comb += self.may_be_longer[index].eq(~fits)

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
        # The skipped bits are ORed into the outcome of the first step, which starts from zero. That wastes a
        # step, and saves the remainder a multiplexer.
        start = _by_length(self.longer, [magnitude[rate * top :] for top in self._tops])
        skipped = Signal(len(start[rate - 1 :]), reset_less=True)
        next_remainder, next_quotient = remainder, quotient
        for step in range(rate):
            partial = Cat(brought_down[-1 - step], next_remainder)
            total = wire(m, add_with_carry(partial, divisor, carry), f"difference_{step}")
            left = Mux(total[32], total[: len(partial)], partial)
            next_remainder = wire(m, left if step else left | skipped, f"remainder_{step}")
            next_quotient = Cat(total[32], next_quotient)

        with m.If(steps.load):
            m.d.sync += [
                brought_down.eq(start[: rate - 1]),
                skipped.eq(start[rate - 1 :]),
                remainder.eq(0),
                quotient.eq(0),
            ]
        with m.Elif(~self.last):
            m.d.sync += [
                brought_down.eq(self._from_digit(dividend.shift_left(rate), self.digit)),
                skipped.eq(0),
                remainder.eq(next_remainder),
                quotient.eq(next_quotient),
            ]

        unsigned = Mux(
            register(m, "final_choice", wants_remainder, steps.capture),
            register(m, "final_remainder", next_remainder, steps.capture),
            register(m, "final_quotient", Mux(all_ones, 0xFFFF_FFFF, next_quotient), steps.capture),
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

    With `divider_early_exit`, it skips leading zeros that the quotients of all active lanes are sure to have.
    A job is examined where it waits, while the one before it iterates, and must hold until `job.ready`. The
    result comes from registers and holds until `result.ready`.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__(divider_ports(config, DivideOp))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        job, result, config = self.job, self.result, self._config
        m.submodules.sequencer = sequencer = Sequencer(config)
        lanes = [DividerLane(config) for _ in range(config.threads)]

        # Bit 0: the lanes hold the waiting job's magnitudes. Bit 1: `longer` is for that job.
        prepared = Signal(2 if config.divider_early_exit else 1)
        m.d.sync += prepared.eq(Mux(job.valid & ~job.ready, Cat(1, prepared), 0))
        may_be_longer = select(job.destination.mask, [lane.may_be_longer for lane in lanes])
        longer = register(m, "longer", may_be_longer, job.valid) if config.divider_early_exit else Const(0)

        tops = _top_digits(config)
        digit = Signal(range(tops[-1] + 1), reset_less=True)
        last = Signal(init=1)
        with m.If(sequencer.steps.load):
            m.d.sync += [digit.eq(_by_length(longer, tops)), last.eq(0)]
        with m.Elif(~last):
            m.d.sync += [digit.eq(digit - 1), last.eq(digit == 1)]

        m.d.comb += [
            sequencer.job_valid.eq(prepared[-1]),
            sequencer.job_destination.eq(job.destination),
            sequencer.last.eq(last),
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
                lane.longer.eq(longer),
                lane.digit.eq(digit),
                lane.last.eq(last),
                result.data[index].eq(lane.result),
            ]
        return m
