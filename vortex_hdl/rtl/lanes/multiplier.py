"""One lane of the integer multiplier."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib.wiring import In, Out

from ...isa.instructions import MultiplyOp
from ..lib.replicated import Replicated
from .datapath import delayed, register

# With a zero above it, the low part of an operand fills a signed 18x18 multiplier.
_SPLIT = 17


class MultiplierLane(Replicated):
    """`result` follows `a` and `b` by one cycle, through an adder and a multiplexer. It never stalls.

    `valid` and `operation` come a cycle before them.
    """

    module_name = "multiplier_lane"

    valid: In(1)
    operation: In(MultiplyOp)
    a: In(32)
    b: In(32)
    result: Out(32)

    def build(self, platform: Any) -> Module:
        m = Module()
        valid = delayed(m, "starts", self.valid)
        a_signed = delayed(m, "a_signed", self.operation.matches(MultiplyOp.MULH, MultiplyOp.MULHSU))
        b_signed = delayed(m, "b_signed", self.operation == MultiplyOp.MULH)
        is_mul = delayed(m, "is_mul", self.operation == MultiplyOp.MUL)
        a_negative, b_negative = self.a[31] & a_signed, self.b[31] & b_signed
        a_low, a_high = self.a[:_SPLIT], Cat(self.a[_SPLIT:], a_negative).as_signed()
        b_low, b_high = self.b[:_SPLIT], Cat(self.b[_SPLIT:], b_negative).as_signed()

        low = register(m, "low", a_low * b_low, valid)
        middle = register(m, "middle", a_low * b_high + a_high * b_low, valid)
        high = register(m, "high", (a_high * b_high)[: 64 - 2 * _SPLIT], valid)
        wants_low = register(m, "wants_low", is_mul, valid)

        product = Cat(low[:_SPLIT], (Cat(low[_SPLIT:], high) + middle)[: 64 - _SPLIT])
        m.d.comb += self.result.eq(Mux(wants_low, product[:32], product[32:]))
        return m
