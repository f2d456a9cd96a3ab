"""Stage 1 of a matrix lane."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...lib.bits import gate, wire
from ...lib.records import record
from .stages import FACTOR, KIND, Stage

# As the upper bits of an fp16's exponents, these add 96 and 128. The two biases then come to bf16's two.
_A_EXPONENT_TOP, _B_EXPONENT_TOP = 3, 4


class Unpack(wiring.Component):
    """Takes a lane's own two words apart, once for itself and for the neighbours that need them too."""

    valid: In(1)
    kind: In(KIND)
    a: In(32)
    b: In(32)
    c: In(32)
    output: Out(
        wiring.Signature({
            "valid": Out(1), "kind": Out(KIND), "a": Out(FACTOR).array(2), "b": Out(FACTOR).array(2),
            "c": Out(32),
        })
    )  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        kind = self.kind
        Stage(m, "unpacked", self.valid).hand_on(
            self.output,
            kind=kind,
            a=[self._factor(m, half, kind.a_signed, _A_EXPONENT_TOP) for half in (self.a[:16], self.a[16:])],
            b=[self._factor(m, half, kind.b_signed, _B_EXPONENT_TOP) for half in (self.b[:16], self.b[16:])],
            c=gate(~kind.alone, self.c),
        )
        return m

    def _factor(self, m: Module, half: Value, is_signed: Value, exponent_top: int) -> Any:
        floats, bf16 = self.kind.floats, self.kind.bf16
        fraction = wire(m, Mux(bf16, half[:7] << 3, half[:10]), "fraction")
        normal = wire(m, half[10:15].any() | bf16 & half[7:10].any(), "normal")
        has_fraction = wire(m, half[:7].any() | ~bf16 & half[7:10].any(), "has_fraction")
        return record(
            FACTOR,
            significand=Mux(floats, Cat(fraction, normal), Cat(half[:8], (is_signed & half[7]).replicate(4))),
            upper_byte=Cat(half[8:], is_signed & half[15]),
            exponent=Mux(bf16, half[7:15], Cat(half[10:15], Const(exponent_top, 3))) | ~normal,
            sign=half[15],
            zero=~normal & ~has_fraction,
            not_finite=half[10:15].all() & (~bf16 | half[7:10].all()),
            has_fraction=has_fraction,
        )
