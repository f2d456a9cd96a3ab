"""The first stage of an FPU lane, which turns every operation into a product plus an addend.

| operation                      | product     | addend                                |
|--------------------------------|-------------|---------------------------------------|
| multiply-add                   | a * b       | c                                     |
| add, subtract                  | a * 1       | b                                     |
| multiply                       | a * b       | 0                                     |
| from integer                   | integer * 1 | 0                                     |
| to integer                     | 0           | a, aligned to a fixed binary point    |
| move, sign injection, min, max | 0           | a or b                                |
| compare, class                 | 0           | the answer, as if it were a subnormal |
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....isa.instructions import FpuOp
from ...lib.bits import any_of, gate, wire
from ..datapath import delayed, register
from .format import BIAS, Unpacked
from .stages import CONTROL, MULTIPLIED, PRODUCT_DROP, SPLIT, Outcome, hand_on

# The exponent of an unshifted addend that lines up with a product is the factors' exponents less this.
_PRODUCT_OFFSET = BIAS - 2
_EXPONENT_OF_BIT_31 = BIAS + 31


def _in_outline(bits: Value) -> Value:
    """A number of the same sign, exponent and class, which takes a far narrower multiplexer."""
    return Cat(bits[:22].any(), Const(0, 21), bits[22:])


class Multiply(wiring.Component):
    """Decodes, settles special cases and comparisons, and forms the partial products."""

    valid: In(1)
    operation: In(FpuOp)
    rounding: In(3)
    a: In(32)
    b: In(32)
    c: In(32)
    output: Out(MULTIPLIED)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        op, valid = _Decoded(m, self.operation), Signal()
        m.d.sync += valid.eq(self.valid)
        # An operand that the operation does not use may be undefined, so it is masked wherever it appears.
        term_bits = wire(m, Mux(op.fused, _in_outline(self.c), gate(op.add, _in_outline(self.b))), "term")
        a, b, term = Unpacked(m, "a", self.a), Unpacked(m, "b", self.b), Unpacked(m, "term", term_bits)

        below = wire(m, Mux(a.sign ^ b.sign, a.sign, (self.a[:31] < self.b[:31]) ^ a.sign), "below")
        prefers_a = b.nan | ~a.nan & (below ^ op.among(FpuOp.MAX))
        takes_a = wire(m, op.copy | op.to_integer | op.min_max & prefers_a, "takes_a")
        addends = {
            "addend_a": gate(takes_a, Cat(a.significand, self.a[23:31])),
            "addend_b": gate(op.add | op.min_max & ~prefers_a, Cat(b.significand, self.b[23:31])),
            "addend_c": gate(op.fused, Cat(self.c[:23], term.leading_one, self.c[23:31])),
            "answer": self._answer(m, op, a, b, below),
        }
        addend = any_of(register(m, name, value, valid) for name, value in addends.items())
        m.d.comb += self.output.addend.eq(addend)

        # An integer times 2 ** 16 fills the 48 bits of a product.
        x = wire(m, Cat(self.a[:23], Mux(op.from_integer, self.a[23:], a.leading_one)), "x")
        y = wire(m, Mux(op.multiplies, b.significand, op.add << 23 | op.from_integer << 16), "y")

        # An integer result's bit 31 is the unshifted addend's top bit; an operand's is one place lower.
        integer_exponent = _EXPONENT_OF_BIT_31 + _PRODUCT_OFFSET - BIAS
        x_exponent = Mux(
            op.arithmetic, a.exponent, Mux(op.to_integer, integer_exponent, integer_exponent + 1)
        )
        product_exponent = wire(m, x_exponent + Mux(op.multiplies, b.exponent, BIAS), "product_exponent")
        addend_exponent = wire(m, Mux(op.to_integer, a.exponent, term.exponent), "addend_exponent")
        distance, dropped_distance = (
            wire(m, (product_exponent - (addend_exponent + offset)[:9])[:10], "distance")
            for offset in (_PRODUCT_OFFSET, _PRODUCT_OFFSET - PRODUCT_DROP)
        )
        no_product = Mux(op.arithmetic, a.zero | op.multiplies & b.zero, ~op.to_integer & ~op.from_integer)
        # Where even the dropped product is too high, it is still under a quarter of the addend's last place,
        # and rounds as any smaller one would. So the addend simply stays at the top.
        unshifted = wire(m, no_product | dropped_distance[-1], "unshifted")

        hand_on(
            m, valid, self.output,
            control=self._control(m, op, a, b, term, takes_a),
            outer=Cat(x[:SPLIT] * y[:SPLIT], x[SPLIT:24] * y[SPLIT:]),
            left=(x[SPLIT:] * y[:SPLIT])[:30],
            right=x[:SPLIT] * y[SPLIT:],
            negative_integer=op.among(FpuOp.FROM_INT) & a.sign,
            drops=distance[-1],
            shift=Mux(unshifted, 0, Mux(distance[-1], dropped_distance[:5], distance[:9])),
        )  # fmt: skip
        return m

    def _answer(self, m: Module, op: "_Decoded", a: Unpacked, b: Unpacked, below: Value) -> Value:
        """The result of a comparison or of `fclass`, and 0 for any other operation."""
        equal = wire(m, (self.a == self.b) | a.zero & b.zero, "equal")
        holds = Mux(equal, op.among(FpuOp.LE, FpuOp.EQ), below & op.among(FpuOp.LE, FpuOp.LT))
        kinds = [a.zero, ~a.leading_one & a.has_fraction, a.leading_one & ~a.not_finite, a.infinite]
        classes = Cat(
            Mux(a.sign, Cat(reversed(kinds)), 0), Mux(a.sign, 0, Cat(kinds)), a.signalling, a.nan & self.a[22]
        )
        return Mux(op.among(FpuOp.CLASS), classes, op.compare & holds & ~a.nan & ~b.nan)

    def _control(
        self, m: Module, op: "_Decoded", a: Unpacked, b: Unpacked, term: Unpacked, takes_a: Value
    ) -> Value:
        control = Signal(CONTROL)
        outcome, sign, subtract, invalid = Signal(Outcome), Signal(), Signal(), Signal()
        m.d.comb += [
            control.outcome.eq(outcome),
            control.rounding.eq(self.rounding),
            control.sign.eq(sign),
            control.subtract.eq(subtract),
            control.invalid.eq(invalid),
        ]

        with m.If(op.arithmetic):
            product_sign = a.sign ^ (op.multiplies & b.sign) ^ op.among(FpuOp.NMSUB, FpuOp.NMADD)
            term_sign = term.sign ^ op.among(FpuOp.MSUB, FpuOp.NMADD, FpuOp.SUB)
            product_nan = a.nan | op.multiplies & b.nan
            product_not_finite = a.not_finite | op.multiplies & b.not_finite
            undefined = op.multiplies & (a.infinite & b.zero | a.zero & b.infinite)
            undefined |= product_not_finite & ~product_nan & term.infinite & subtract
            m.d.comb += [
                subtract.eq((op.fused | op.add) & (product_sign ^ term_sign)),
                sign.eq(Mux(term.not_finite, term_sign, product_sign)),
                invalid.eq(undefined | a.signalling | op.multiplies & b.signalling | term.signalling),
            ]
            with m.If(undefined | product_nan | term.nan):
                m.d.comb += outcome.eq(Outcome.NAN)
            with m.Elif(product_not_finite | term.not_finite):
                m.d.comb += outcome.eq(Outcome.INFINITY)

        with m.Elif(op.to_integer):
            signed = op.among(FpuOp.TO_INT)
            field = self.a[23:31]
            is_lowest = (field == _EXPONENT_OF_BIT_31) & a.sign & ~a.has_fraction
            fits_signed = (field < _EXPONENT_OF_BIT_31) | is_lowest
            fits_unsigned = Mux(a.sign, field < BIAS, field <= _EXPONENT_OF_BIT_31)
            too_low = a.sign & ~a.nan
            m.d.comb += [subtract.eq(a.sign), invalid.eq(~Mux(signed, fits_signed, fits_unsigned))]
            with m.If(invalid):
                m.d.comb += [
                    outcome.eq(Mux(too_low, Outcome.ZEROS, Outcome.ONES)),
                    sign.eq(too_low == signed),
                ]
            with m.Else():
                m.d.comb += outcome.eq(Mux(a.sign & ~signed, Outcome.NEGATIVE_FRACTION, Outcome.INTEGER))

        with m.Elif(op.min_max):
            m.d.comb += [
                outcome.eq(Mux(a.nan & b.nan, Outcome.NAN, Outcome.COPIED)),
                sign.eq(Mux(takes_a, a.sign, b.sign)),
                invalid.eq(a.signalling | b.signalling),
            ]

        with m.Elif(op.copy):
            kept = op.among(FpuOp.MOVE, FpuOp.SGNJX) & a.sign
            injected = ~op.among(FpuOp.MOVE) & (b.sign ^ op.among(FpuOp.SGNJN))
            m.d.comb += [outcome.eq(Outcome.COPIED), sign.eq(kept ^ injected)]

        with m.Elif(op.compare):
            m.d.comb += invalid.eq(Mux(op.among(FpuOp.EQ), a.signalling | b.signalling, a.nan | b.nan))
        return control.as_value()


class _Decoded:
    """The groups of operations, from the cycle after `operation`."""

    def __init__(self, m: Module, operation: Value) -> None:
        def group(name: str, *operations: FpuOp) -> Signal:
            return delayed(m, name, operation.matches(*operations))

        self._operation = delayed(m, "held_operation", operation)
        fused = (FpuOp.MADD, FpuOp.MSUB, FpuOp.NMSUB, FpuOp.NMADD)
        self.fused = group("fused", *fused)
        self.multiplies = group("multiplies", *fused, FpuOp.MUL)
        self.add = group("add", FpuOp.ADD, FpuOp.SUB)
        self.arithmetic = self.multiplies | self.add
        self.copy = group("copy", FpuOp.MOVE, FpuOp.SGNJ, FpuOp.SGNJN, FpuOp.SGNJX)
        self.min_max = group("min_max", FpuOp.MIN, FpuOp.MAX)
        self.compare = wire(m, self.among(FpuOp.LE, FpuOp.LT, FpuOp.EQ), "compare")
        self.from_integer = group("from_integer", FpuOp.FROM_INT, FpuOp.FROM_UINT)
        self.to_integer = group("to_integer", FpuOp.TO_INT, FpuOp.TO_UINT)

    def among(self, *operations: FpuOp) -> Value:
        return self._operation.matches(*operations)
