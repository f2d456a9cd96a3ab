"""Stages 5 and 6 of a matrix lane: the products, and the shifts that place each term in the window."""

from typing import Any

from amaranth import Cat, Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....isa.matrix import FRACTION_BITS
from ...lib.bits import any_of, gate, wire
from ..datapath import invert_if
from .stages import ALIGNED, COMPARED, FINE, PRODUCT_BITS, Stage

# After the fine shift, the bits of fraction that a product's 20 and the addend's 23 have below the window.
_BELOW_PRODUCT, _BELOW_ADDEND = (bits + FINE - 1 - FRACTION_BITS for bits in (20, 23))


class Multiply(wiring.Component):
    """A product's fine shift is shared out between its factors, which then still fit one multiplier."""

    input: In(COMPARED)
    output: Out(ALIGNED)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given = self.input

        stage = Stage(m, "shifted", given.valid)
        lefts = [~each.fine for each in given.distances]
        a = stage.keep_each("a", [each << left[:2] for each, left in zip(given.a, lefts, strict=True)])
        b = stage.keep_each("b", [each << 4 * left[2] for each, left in zip(given.b, lefts, strict=True)])
        significand = Cat(given.addend[:23], given.addend[23:31].any())
        addend = stage.keep("addend", significand << ~given.addend_distance.fine)
        integer = stage.keep("integer", gate(~given.control.floats, given.addend))
        distances = stage.keep_each("distance", [*given.distances, given.addend_distance])
        control, subtracts = stage.keep("control", given.control), stage.keep("subtracts", given.subtracts)
        largest = stage.keep("largest", given.largest)

        stage = Stage(m, "aligned", stage.valid)
        stage.hand_on(self.output, control=control, subtracts=subtracts, largest=largest)
        for index, (x, y, distance) in enumerate(zip(a, b, distances, strict=False)):
            product = wire(m, x[:15].as_signed() * y[:16].as_signed(), "product")[_BELOW_PRODUCT:]
            # Only an integer product is ever negative, and that takes no coarse shift.
            term = _placed(stage, f"product{index}", product[: PRODUCT_BITS + 1], distance, ~distance.lost)
            m.d.comb += self.output.products[index].eq(invert_if(self.output.subtracts[index], term))
        addend = addend[_BELOW_ADDEND:]
        term = _placed(stage, "addend", addend, distances[-1], control.floats & ~distances[-1].lost)
        m.d.comb += self.output.addend.eq(term | stage.keep("integer", integer))
        return m


def _placed(stage: Stage, name: str, term: Value, distance: Any, counts: Value) -> Value:
    """The coarse shift, as a register for each choice."""
    choices = [gate(counts & (distance.coarse == step), term[FINE * step :]) for step in range(4)]
    return any_of(stage.keep_each(f"{name}_choice", choices))
