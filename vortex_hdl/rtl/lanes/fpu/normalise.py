"""The middle stages of an FPU lane: the sum, and the left shift that brings its leading bit to the top.

The shift is a binary search, so it needs no count of leading zeros. A negative sum stays in two's
complement and sheds leading ones; rounding, which has an incrementer anyway, negates it.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....config import log2
from ...lib.bits import wire
from ..datapath import add_with_carry
from .stages import ALIGNED, INTEGER_SHIFT, WINDOW, Outcome, hand_on, normalising, width_before


@dataclass(frozen=True)
class Sum:
    """The members of `stages.normalising`, between two steps."""

    control: Any
    value: Value
    negative: Value
    sticky: Value
    headroom: Value
    shift: Value
    limited: Value
    integer_top: Value

    @classmethod
    def of(cls, link: Any) -> "Sum":
        return cls(**{field.name: getattr(link, field.name) for field in fields(cls)})

    def shifted(self, m: Module, *steps: int) -> "Sum":
        """Takes each step that drops only copies of the sign and keeps the exponent at 1 or more."""
        total = self
        for step in steps:
            total = total._step(m, step)
        return total

    def _step(self, m: Module, step: int) -> "Sum":
        wanted = Mux(self.negative, self.value[-step:].all(), ~self.value[-step:].any())
        if step & INTEGER_SHIFT:
            wanted |= self.control.outcome.matches(Outcome.INTEGER, Outcome.NEGATIVE_FRACTION)
        room = self.headroom[log2(step)]
        taken = wire(m, wanted & (room | ~self.limited), f"takes_{step}")
        excess = len(self.value) - width_before(step // 2)
        value = Mux(taken, self.value[:-step].shift_left(step - excess), self.value[excess:])
        return replace(
            self,
            value=wire(m, value, f"after_{step}"),
            sticky=self.sticky | ~taken & self.value[:excess].any() if excess else self.sticky,
            shift=self.shift | taken.shift_left(log2(step)),
            limited=wire(m, self.limited & (taken == room), f"limited_{step}"),
        )


class Add(wiring.Component):
    """Adds the terms, and takes the first `steps` of normalisation."""

    def __init__(self, *steps: int) -> None:
        self._steps = steps
        super().__init__({"input": In(ALIGNED), "output": Out(normalising(steps[-1] // 2))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given, subtract = self.input, self.input.control.subtract
        bits = wire(m, add_with_carry(given.product, Cat(given.addend, subtract), subtract), "sum")
        total = Sum(
            control=given.control,
            value=bits[:WINDOW],
            negative=bits[WINDOW],
            sticky=Const(0),
            headroom=given.headroom,
            shift=Const(0, 6),
            limited=~given.headroom[6:].any(),
            integer_top=bits[WINDOW - INTEGER_SHIFT :][:8],
        )
        hand_on(m, given.valid, self.output, **vars(total.shifted(m, *self._steps)))
        return m


class Normalise(wiring.Component):
    """Takes further `steps` of normalisation."""

    def __init__(self, *steps: int) -> None:
        self._steps = steps
        super().__init__({"input": In(normalising(steps[0])), "output": Out(normalising(steps[-1] // 2))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        hand_on(m, self.input.valid, self.output, **vars(Sum.of(self.input).shifted(m, *self._steps)))
        return m
