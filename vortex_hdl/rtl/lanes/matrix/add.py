"""Stages 7 and 8 of a matrix lane."""

from typing import Any

from amaranth import Cat, Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...lib.bits import wire
from ..datapath import add_with_carry
from .stages import ALIGNED, SUMMED, WINDOW, Stage


def _sum(a: Value, b: Value, carry: Value, width: int) -> Value:
    a, b = (Cat(each, each[-1].replicate(width - len(each))) for each in (a, b))
    return add_with_carry(a, b, carry)[:width]


class Add(wiring.Component):
    """Sums the five terms exactly. Each of the four adders takes the carry of one subtracted product."""

    input: In(ALIGNED)
    output: Out(SUMMED)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given = self.input
        products, width = given.products, len(given.products[0])

        stage = Stage(m, "paired", given.valid)
        pairs = [_sum(products[n], products[n + 1], given.subtracts[n // 2], width + 1) for n in (0, 2)]
        pairs, carries = stage.keep_each("pair", pairs), stage.keep("carries", given.subtracts[2:])
        addend, control = stage.keep("addend", given.addend), stage.keep("control", given.control)
        largest = stage.keep("largest", given.largest)

        all_four = wire(m, _sum(pairs[0], pairs[1], carries[0], width + 2), "all_four")
        Stage(m, "summed", stage.valid).hand_on(
            self.output, control=control, largest=largest, total=_sum(all_four, addend, carries[1], WINDOW)
        )
        return m
