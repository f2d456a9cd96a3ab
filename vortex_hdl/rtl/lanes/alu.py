"""One lane's integer arithmetic and logic."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from ...isa.instructions import AluOp
from ..lib.bits import gate, is_one_of, pick, wire
from ..lib.replicated import Replicated


class AluLane(Replicated):
    """Combinational from `a` and `b`. `operation` comes a cycle before them, so that it is decoded by then.

    With `idle` in its place the result is zero.
    `less` is the result of SLT or SLTU, and with `equal` decides a branch.
    """

    module_name = "alu_lane"

    operation: In(AluOp)
    idle: In(1)
    a: In(32)
    b: In(32)
    result: Out(32)
    less: Out(1)
    equal: Out(1)

    def build(self, platform: Any) -> Module:
        m = Module()
        a, b = self.a, self.b

        def doing(*operations: AluOp) -> Signal:
            """Whether the operands now here are for one of these operations."""
            flag = Signal(name="_".join(operation.name.lower() for operation in operations), reset_less=True)
            m.d.sync += flag.eq(~self.idle & is_one_of(self.operation, *operations))
            return flag

        # One adder serves sums and comparisons. Its low bit brings the carry in.
        subtracts = doing(AluOp.SUB, AluOp.SLT, AluOp.SLTU)
        total = wire(m, Cat(subtracts, a) + Cat(subtracts, Mux(subtracts, ~b, b)), "total")
        m.d.comb += [self.less.eq(~total[33] ^ doing(AluOp.SLT) & (a[31] ^ b[31])), self.equal.eq(a == b)]

        # One rotator serves all shifts: a mask then cuts off the bits that went round.
        left, right, distance = doing(AluOp.SLL), doing(AluOp.SRL, AluOp.SRA), b[:5]
        negated = Cat(distance[bit] ^ distance[:bit].any() for bit in range(5))
        rotated = (Cat(a, a) >> Mux(left, negated, distance))[:32]
        ones = Const(0xFFFF_FFFF)
        kept = wire(m, gate(left, (ones << distance)[:32]) | gate(right, ones >> distance), "kept")
        shifted = rotated & kept | gate(doing(AluOp.SRA) & a[31], ~kept)

        function = Cat(doing(AluOp.AND, AluOp.XOR), doing(AluOp.OR, AluOp.XOR))
        keeps_a = Mux(b.any(), doing(AluOp.CZERO_EQZ), doing(AluOp.CZERO_NEZ))
        logical = gate(function.any() | keeps_a, pick(function, [a, a & b, a | b, a ^ b]))

        m.d.comb += self.result.eq(
            gate(doing(AluOp.ADD, AluOp.SUB), total[1:33])
            | gate(doing(AluOp.SLT, AluOp.SLTU), self.less)
            | shifted
            | logical
        )
        return m
