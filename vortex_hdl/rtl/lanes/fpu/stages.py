"""What passes between the stages of an FPU lane.

The product and the addend meet in a window of 53 bits, whose lowest is sticky:

    bit            52  51  50          28  27  26         3  2  1  0
    addend             [ 24 bits, unshifted ] -> shifted right into place
    product                [ 48 bits                       ]
    low product                                [ top 25 bits    ]

An addend too large for its place lowers the product by `PRODUCT_DROP` bits instead. The sum then loses at
most one leading bit, so the product's low bits count only as sticky. That spares the usual 76-bit adder.
"""

from enum import Enum
from typing import Any

from amaranth import Module, Value
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from ..datapath import register

WINDOW = 53
PRODUCT_DROP = 25
#: Where the 24-bit significands are cut for 18x18 multipliers.
SPLIT = 18
#: What rounding needs besides a sticky bit: a significand, a half bit, and one more to judge tininess.
ROUNDING_BITS = 26
#: The left shift that brings bit 23 of an integer result to the top of the window.
INTEGER_SHIFT = 9


class Outcome(Enum):
    """How the last stage makes a result."""

    ROUNDED = 0
    COPIED = 1  # the addend, bit for bit, even if it is not finite
    INTEGER = 2
    NEGATIVE_FRACTION = 3  # as an unsigned integer: 0, and invalid unless it rounds to that
    INFINITY = 4
    NAN = 5
    ZEROS = 6  # a saturated integer: `sign`, then 31 zeros
    ONES = 7


#: What the first stage decides for the last. The result is the sum, negated if `sign`.
CONTROL = data.StructLayout({"outcome": Outcome, "rounding": 3, "sign": 1, "subtract": 1, "invalid": 1})


def _link(**members: ShapeLike) -> wiring.Signature:
    # Separate ports, not one payload: a simulator is fastest on words of at most 64 bits.
    return wiring.Signature(
        {"valid": Out(1), "control": Out(CONTROL)} | {name: Out(shape) for name, shape in members.items()}
    )


#: Partial products, and whether they drop; the addend's significand and exponent field, and its right shift.
MULTIPLIED = _link(outer=48, left=30, right=24, negative_integer=1, addend=32, drops=1, shift=9)

#: The terms in the window. `headroom` is the left shift that takes its top bit to exponent 1.
ALIGNED = _link(product=WINDOW + 1, addend=WINDOW, headroom=9)


def normalising(next_step: int) -> wiring.Signature:
    """A two's complement sum that has yet to be shifted left by `next_step` bits, half that, and so on.

    `shift` has the steps taken so far, and `limited` says that they equal those bits of `headroom`.
    """
    return _link(
        value=width_before(next_step), negative=1, sticky=1, headroom=9, shift=6, limited=1, integer_top=8
    )


def width_before(step: int) -> int:
    """The bits of the sum that this step and the smaller ones can still bring into the result."""
    return min(WINDOW, ROUNDING_BITS + max(2 * step - 1, 0))


def hand_on(m: Module, valid: Value, link: Any, **values: ValueLike) -> None:
    """Ends a stage: registers `values` into the members of `link`."""
    m.d.sync += link.valid.eq(valid)
    for name, value in values.items():
        m.d.comb += Value.cast(getattr(link, name)).eq(register(m, f"{name}_register", value, valid))
