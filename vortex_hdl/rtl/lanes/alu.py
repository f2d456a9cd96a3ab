"""One lane's integer arithmetic and logic."""

from collections.abc import Callable
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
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

        # The rotator's bits replace those of the logic unit where they are `kept`.
        rotated, kept = self._rotate(m, doing)
        function = Cat(doing(AluOp.AND, AluOp.XOR), doing(AluOp.OR, AluOp.XOR))
        rest = pick(function, [0, a & b, a | b, a ^ b]) | (doing(AluOp.SRA) & a[31]).replicate(32)

        m.d.comb += self.result.eq(
            gate(doing(AluOp.ADD, AluOp.SUB), total[1:33])
            | gate(doing(AluOp.SLT, AluOp.SLTU), self.less)
            | rotated & kept
            | rest & ~kept
        )
        return m

    def _rotate(self, m: Module, doing: Callable[..., Signal]) -> tuple[Value, Value]:
        """One rotator serves all shifts. Returns its outcome, and a mask of the bits that did not go round.

        A `czero` passes through as a shift by nothing, which keeps either all bits or none.
        """
        a, b = self.a, self.b
        left, right = doing(AluOp.SLL), doing(AluOp.SRL, AluOp.SRA)
        negated = Cat(b[bit] ^ b[:bit].any() for bit in range(5))
        distance = wire(m, gate(left, negated) | gate(right, b[:5]), "distance")
        passes = Mux(b.any(), doing(AluOp.CZERO_EQZ), doing(AluOp.CZERO_NEZ))
        whole = wire(m, passes | left & ~b[:5].any(), "whole")

        # A shift to the left keeps just the bits that went round to the right.
        edge = wire(m, ((0xFF >> distance[:3]) ^ left.replicate(8))[:8], "edge")
        kept = []
        for byte in range(4):
            cut = distance[3:] == 3 - byte
            below = distance[3:] < 3 - byte if byte < 3 else Const(0)
            inside = Mux(below, right, left & ~cut) | whole
            kept.append(gate(cut & (left | right), edge) | inside.replicate(8))
        return (Cat(a, a) >> distance)[:32], wire(m, Cat(kept), "kept")
