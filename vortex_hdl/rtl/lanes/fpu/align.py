"""The second stage of an FPU lane."""

from typing import Any

from amaranth import Cat, Const, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..datapath import invert_if, wire
from .format import Unpacked
from .stages import ALIGNED, INTEGER_SHIFT, MULTIPLIED, PRODUCT_DROP, SPLIT, WINDOW, Outcome, hand_on


class Align(wiring.Component):
    """Sums the partial products and places both terms in the window, the addend inverted to subtract it."""

    input: In(MULTIPLIED)
    output: Out(ALIGNED)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given = self.input
        drops = given.distance[-1]

        upper = (given.outer[SPLIT:] + (given.left + given.right)[:30])[:30]
        product = wire(m, Cat(Const(0, 3), given.outer[:SPLIT], upper), "product")
        dropped = Cat(product[: PRODUCT_DROP + 1].any(), product[PRODUCT_DROP + 1 :])

        # Where even the dropped product is too high, it is still under a quarter of the addend's last place,
        # and rounds as any smaller one would. So the addend simply stays at the top.
        near = Mux(given.dropped_distance[-1], 0, given.dropped_distance[:5])
        shift = wire(m, Mux(drops, near, given.distance[:9]), "shift")
        beyond = wire(m, ~drops & given.distance[6:9].any(), "beyond")

        addend = Unpacked(m, "addend", Cat(given.addend, 0))
        fine = wire(m, addend.significand.shift_left(31) >> shift[:5], "fine")
        kept = Mux(beyond, 0, Mux(shift[5], fine[36:], fine[4:]))
        sticky = Mux(beyond, ~addend.zero, Mux(shift[5], fine[:36].any(), fine[:4].any()))

        integer = given.control.outcome.matches(Outcome.INTEGER, Outcome.NEGATIVE_FRACTION)
        hand_on(
            m, given.valid, self.output,
            control=given.control,
            product=Cat(Mux(drops, dropped, product), Mux(given.negative_integer, 0b111, 0)),
            addend=invert_if(given.control.subtract, Cat(sticky, kept, 0)[:WINDOW]),
            headroom=Mux(integer, INTEGER_SHIFT, (addend.exponent + shift)[:9]),
        )  # fmt: skip
        return m
