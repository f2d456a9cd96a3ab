"""Stages 2 to 4 of a matrix lane: the terms' exponents, the largest of them, and each one's distance."""

from typing import Any

from amaranth import Cat, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...lib.bits import gate, wire
from ...lib.records import record
from ..datapath import add_with_carry
from .stages import COMPARED, CONTROL, DISTANCE, EXPONENT_BITS, FACTOR, KIND, PRODUCTS, Stage

# The distance at which the lowest bit of a product is that of the window.
_INTEGER_DISTANCE = 6


def _larger(m: Module, a: Value, b: Value) -> Value:
    return wire(m, Mux(a < b, b, a), "larger")


class Compare(wiring.Component):
    """The first two products are of the lane's own words. Meanwhile it sums the products of upper bytes."""

    valid: In(1)
    kind: In(KIND)
    a: In(FACTOR).array(PRODUCTS)
    b: In(FACTOR).array(PRODUCTS)
    c: In(32)
    output: Out(COMPARED)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        kind, pairs = self.kind, list(zip(self.a, self.b, strict=True))

        stage = Stage(m, "exponents", self.valid)
        exponents = stage.keep_each(
            "exponent",
            [gate(~a.zero & ~b.zero, add_with_carry(a.exponent, b.exponent, 1)) for a, b in pairs],
        )
        counted = [~kind.floats & ~(kind.alone & (index >= 2)) for index in range(PRODUCTS)]
        uppers = stage.keep_each(
            "upper",
            [
                gate(counts, (a.upper_byte * b.upper_byte)[:17]).as_signed()
                for counts, (a, b) in zip(counted, pairs, strict=True)
            ],
        )
        subtracts = gate(kind.floats, Cat(a.sign ^ b.sign ^ self.c[31] for a, b in pairs))
        control, subtracts = stage.keep("control", self._control(m)), stage.keep("subtracts", subtracts)
        a = stage.keep_each("a", [each.significand for each in self.a])
        b = stage.keep_each("b", [each.significand for each in self.b])
        c = stage.keep("c", self.c)

        stage = Stage(m, "largest", stage.valid)
        largest = stage.keep("product", _larger(m, _larger(m, *exponents[:2]), _larger(m, *exponents[2:])))
        field = c[23:31] | ~c[23:31].any()
        c_exponent = stage.keep("c_exponent", Cat(field[:7], ~field[7], field[7]))
        upper_pairs = stage.keep_each("uppers", [uppers[0] + uppers[1], uppers[2] + uppers[3]])
        control, subtracts = stage.keep("control", control), stage.keep("subtracts", subtracts)
        exponents, c = stage.keep_each("exponent", exponents), stage.keep("c", c)
        a, b = stage.keep_each("a", a), stage.keep_each("b", b)

        largest = _larger(m, largest, c_exponent)
        distances = [
            DISTANCE(
                Mux(
                    control.floats,
                    self._distance(m, largest, exponent),
                    record(DISTANCE, fine=_INTEGER_DISTANCE, coarse=0, lost=control.alone & (index >= 2)),
                )
            )
            for index, exponent in enumerate(exponents)
        ]
        upper_sum = wire(m, upper_pairs[0] + upper_pairs[1], "upper_sum")
        Stage(m, "compared", stage.valid).hand_on(
            self.output, control=control, subtracts=subtracts, a=a, b=b, largest=largest, distances=distances,
            addend=(c + upper_sum)[:32], addend_distance=self._distance(m, largest, c_exponent),
        )  # fmt: skip
        return m

    @staticmethod
    def _distance(m: Module, largest: Value, exponent: Value) -> Any:
        bits = wire(m, (largest - exponent)[:EXPONENT_BITS], "distance")
        return record(DISTANCE, fine=bits[:3], coarse=bits[3:5], lost=bits[5:].any())

    def _control(self, m: Module) -> Any:
        c_special, c_nan = self.c[23:31].all(), self.c[:23].any()
        up, down = c_special & (c_nan | ~self.c[31]), c_special & (c_nan | self.c[31])
        for a, b in zip(self.a, self.b, strict=True):
            special, sign = a.not_finite | b.not_finite, a.sign ^ b.sign
            given_nan = a.not_finite & a.has_fraction | b.not_finite & b.has_fraction
            nan = wire(m, given_nan | a.zero | b.zero, "nan")
            up, down = up | special & (nan | ~sign), down | special & (nan | sign)
        return record(
            CONTROL, floats=self.kind.floats, alone=self.kind.alone, sign=self.c[31], infinite_up=up,
            infinite_down=down,
        )  # fmt: skip
