"""The second stage of an FPU lane."""

from typing import Any

from amaranth import Cat, Const, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...lib.bits import any_of, gate, wire
from ..datapath import invert_if, register
from .stages import ALIGNED, INTEGER_SHIFT, MULTIPLIED, PRODUCT_DROP, SPLIT, WINDOW, Outcome, hand_on

_FINE = 16


class Align(wiring.Component):
    """Sums the partial products and places both terms in the window, the addend inverted to subtract it."""

    input: In(MULTIPLIED)
    output: Out(ALIGNED)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given = self.input

        upper = (given.outer[SPLIT:] + (given.left + given.right)[:30])[:30]
        product = wire(m, Cat(Const(0, 3), given.outer[:SPLIT], upper), "product")
        dropped = Cat(product[: PRODUCT_DROP + 1].any(), product[PRODUCT_DROP + 1 :])

        # Multipliers shift the addend by up to 15 bits: an FPGA has them to spare, unlike multiplexers.
        significand, exponent = given.addend[:24], given.addend[24:] | ~given.addend[23]
        scale = wire(m, Const(1 << _FINE - 1) >> given.shift[:4], "scale")
        low, high = significand[:SPLIT] * scale, significand[SPLIT:] * scale
        fine = wire(m, (low | high.shift_left(SPLIT))[: 24 + _FINE - 1], "fine")

        coarse, stickies, choices = given.shift[4:], [], []
        for choice in range(4):
            lost = len(fine) + choice * _FINE - (WINDOW - 2)
            kept = register(m, f"kept_{choice}", gate(coarse == choice, fine[max(lost, 0) :]), given.valid)
            choices.append(kept.shift_left(max(-lost, 0)))
            # The multipliers leave too little time to gather the sticky bit in one piece.
            stickies.append((coarse > choice) & fine[max(lost, 0) : lost + _FINE].any())
        placed = Cat(register(m, "stickies", Cat(stickies), given.valid).any(), any_of(choices), 0)
        m.d.comb += self.output.addend.eq(invert_if(self.output.control.subtract, placed))

        integer = given.control.outcome.matches(Outcome.INTEGER, Outcome.NEGATIVE_FRACTION)
        hand_on(
            m, given.valid, self.output,
            control=given.control,
            product=Cat(Mux(given.drops, dropped, product), Mux(given.negative_integer, 0b111, 0)),
            headroom=Mux(integer, INTEGER_SHIFT, (exponent + given.shift)[:9]),
        )  # fmt: skip
        return m
