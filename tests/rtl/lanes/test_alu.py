from random import Random

from tests.rtl.support import WORD, any_word, drive, signed, simulate
from vortex_hdl.isa.instructions import AluOp
from vortex_hdl.rtl.lanes.alu import AluLane

REFERENCE = {
    AluOp.ADD: lambda a, b: a + b,
    AluOp.SUB: lambda a, b: a - b,
    AluOp.SLT: lambda a, b: signed(a) < signed(b),
    AluOp.SLTU: lambda a, b: a < b,
    AluOp.AND: lambda a, b: a & b,
    AluOp.OR: lambda a, b: a | b,
    AluOp.XOR: lambda a, b: a ^ b,
    AluOp.SLL: lambda a, b: a << b % 32,
    AluOp.SRL: lambda a, b: a >> b % 32,
    AluOp.SRA: lambda a, b: signed(a) >> b % 32,
    AluOp.CZERO_EQZ: lambda a, b: a if b else 0,
    AluOp.CZERO_NEZ: lambda a, b: 0 if b else a,
}


def test_every_operation_on_corner_and_random_operands():
    alu, random = AluLane(), Random(1)

    async def bench(context):
        for operation in AluOp:
            context.set(alu.operation, operation)
            await context.tick()
            for _ in range(200):
                a, b = any_word(random), any_word(random)
                drive(context, alu, a=a, b=b)
                expected = REFERENCE[operation](a, b) & WORD
                assert context.get(alu.result) == expected, (operation, a, b)
                if operation in (AluOp.SLT, AluOp.SLTU):
                    assert (context.get(alu.less), context.get(alu.equal)) == (expected, a == b)
        context.set(alu.idle, 1)
        await context.tick()
        drive(context, alu, a=WORD, b=0)
        assert context.get(alu.result) == 0

    simulate(alu, bench)
