"""What passes between the stages of a matrix lane.

A lane adds five terms: four products and the addend. They meet in a window of 32 bits, which the term with
the largest exponent places. The others are shifted right, and lose what falls out:

    bit        31  30      28  27  26  25                  6  5    3  2  0
    sum        [sign][carries ][                                         ]
    product                    [ 22 bits                    ] -> shifted right
    addend                         [ 24 bits                        ] -> shifted right

Signs are taken relative to the addend's, so the addend is never negated.

Integers take the same way. Each half of a word has two bytes: the lower goes through the multiplier of the
significands, and the upper through one of its own, whose product joins the addend early.
"""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Signal, Value, signed
from amaranth.hdl import ShapeLike
from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from ....isa.instructions import DotOp, MatrixOp
from ....isa.matrix import FRACTION_BITS
from ..datapath import register

PRODUCTS = 4
WINDOW = 32
#: The bits of the window that a product can fill.
PRODUCT_BITS = FRACTION_BITS + 2
#: An exponent is held as its true value plus 255, in 9 bits. A product that is zero has 0.
EXPONENT_BITS = 9
#: A shift to the right is one of up to 7 bits, which is made as one to the left, and then one of whole bytes.
FINE = 8

#: An operation, decoded. With `alone`, a lane adds nothing but the products of its own words.
KIND = data.StructLayout(dict.fromkeys(("floats", "bf16", "a_signed", "b_signed", "alone"), 1))


def kind_of(operation: MatrixOp | DotOp) -> Any:
    return KIND.const({
        "floats": operation in (MatrixOp.F16, MatrixOp.BF16),
        "bf16": operation is MatrixOp.BF16,
        "a_signed": operation in (MatrixOp.I8, DotOp.I8, DotOp.I8_U8),
        "b_signed": operation in (MatrixOp.I8, DotOp.I8),
        "alone": isinstance(operation, DotOp),
    })  # fmt: skip


#: Half a word, taken apart. A float's `significand` has 10 bits of fraction. An integer's is its lower byte.
FACTOR = data.StructLayout({
    "significand": signed(12), "upper_byte": signed(9), "exponent": 8,
    "sign": 1, "zero": 1, "not_finite": 1, "has_fraction": 1,
})  # fmt: skip

#: What the early stages decide for the last. A NaN counts as infinite in both directions.
CONTROL = data.StructLayout(dict.fromkeys(("floats", "alone", "sign", "infinite_up", "infinite_down"), 1))

#: How far right a term goes: `fine` bits and `coarse` bytes, or out of the window if it is `lost`.
DISTANCE = data.StructLayout({"fine": 3, "coarse": 2, "lost": 1})


def _link(each: dict[str, ShapeLike], **members: ShapeLike) -> wiring.Signature:
    """`each` are the members of which every product has one."""
    return wiring.Signature(
        {name: Out(shape) for name, shape in {"valid": 1, "control": CONTROL, **members}.items()}
        | {name: Out(shape).array(PRODUCTS) for name, shape in each.items()}
    )


#: `largest` is the exponent that places the window. `subtracts` has a bit for each product.
COMPARED = _link(
    {"a": signed(12), "b": signed(12), "distances": DISTANCE},
    addend=32, addend_distance=DISTANCE, subtracts=PRODUCTS, largest=EXPONENT_BITS,
)  # fmt: skip

#: The terms in the window. A product that is subtracted is inverted, and still needs its carry.
ALIGNED = _link(
    {"products": signed(PRODUCT_BITS + 1)}, addend=WINDOW, subtracts=PRODUCTS, largest=EXPONENT_BITS
)

SUMMED = _link({}, total=WINDOW, largest=EXPONENT_BITS)


class Stage:
    """The registers at the end of a stage, which load only while an instruction is in it."""

    def __init__(self, m: Module, name: str, valid: Value) -> None:
        self._m, self._name, self._valid = m, name, valid
        #: Whether the registers hold an instruction.
        self.valid = Signal(name=f"{name}_valid")
        m.d.sync += self.valid.eq(valid)

    def keep(self, name: str, value: Any) -> Any:
        """`value` a cycle later, in the same shape."""
        kept = register(self._m, f"{self._name}_{name}", value, self._valid)
        return value.shape()(kept) if isinstance(value, data.View) else kept

    def keep_each(self, name: str, values: Sequence[Any]) -> list[Any]:
        return [self.keep(f"{name}{index}", value) for index, value in enumerate(values)]

    def hand_on(self, link: Any, **values: Any) -> None:
        """Keeps `values` as the members of `link`."""
        self._m.d.comb += link.valid.eq(self.valid)
        for name, value in values.items():
            if isinstance(value, list):
                pairs = zip(getattr(link, name), self.keep_each(name, value), strict=True)
            else:
                pairs = [(getattr(link, name), self.keep(name, value))]
            self._m.d.comb += [port.eq(kept) for port, kept in pairs]
