"""One lane's integer arithmetic and logic."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib.wiring import In, Out

from ...isa.instructions import AluOp
from ..bits import gate, wire
from ..replicated import Replicated


class AluLane(Replicated):
    """Combinational. `less` is the result of SLT or SLTU, and with `equal` decides a branch."""

    module_name = "alu_lane"

    operation: In(AluOp)
    a: In(32)
    b: In(32)
    result: Out(32)
    less: Out(1)
    equal: Out(1)

    def build(self, platform: Any) -> Module:
        m = Module()
        a, b, operation = self.a, self.b, self.operation

        # One adder serves all four of ADD, SUB, SLT and SLTU. Its low bit brings the carry in.
        subtracts = wire(m, operation != AluOp.ADD.value, "subtracts")
        total = wire(m, Cat(subtracts, a) + Cat(subtracts, Mux(subtracts, ~b, b)), "total")
        signs_differ = (operation == AluOp.SLT.value) & (a[31] ^ b[31])
        m.d.comb += [self.less.eq(~total[33] ^ signs_differ), self.equal.eq(a == b)]

        right = wire(m, (Cat(a, a[31] & (operation == AluOp.SRA.value)).as_signed() >> b[:5])[:32], "right")
        results = {
            (AluOp.ADD, AluOp.SUB): total[1:33],
            (AluOp.SLT, AluOp.SLTU): self.less,
            (AluOp.AND,): a & b,
            (AluOp.OR,): a | b,
            (AluOp.XOR,): a ^ b,
            (AluOp.SLL,): (a << b[:5])[:32],
            (AluOp.SRL, AluOp.SRA): right,
            (AluOp.CZERO_EQZ, AluOp.CZERO_NEZ): gate(b.any() ^ (operation == AluOp.CZERO_NEZ.value), a),
        }
        with m.Switch(operation):
            for operations, result in results.items():
                with m.Case(*operations):
                    m.d.comb += self.result.eq(result)
        return m
