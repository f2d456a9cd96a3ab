"""The instruction table: RV32IMAF, Zicsr, Zicond, `amocas.w`, Vortex's SIMT ones and the matrix unit's.

A row gives an instruction's encoding, its operands, and the operation of the unit that executes it.
"""

from dataclasses import dataclass
from enum import Enum
from functools import cache


class AluOp(Enum):
    ADD, SUB, SLT, SLTU, AND, OR, XOR, SLL, SRL, SRA, CZERO_EQZ, CZERO_NEZ = range(12)


class MultiplyOp(Enum):
    MUL, MULH, MULHSU, MULHU = range(4)


class DivideOp(Enum):
    DIV, DIVU, REM, REMU = range(4)


class ExchangeOp(Enum):
    VOTE_ALL, VOTE_ANY, VOTE_UNI, BALLOT, UP, DOWN, BUTTERFLY, INDEX = range(8)


class FpuOp(Enum):
    MADD, MSUB, NMSUB, NMADD, ADD, SUB, MUL, MOVE = range(8)
    SGNJ, SGNJN, SGNJX, CLASS, MIN, MAX, FROM_INT, FROM_UINT = range(8, 16)
    LE, LT, EQ, TO_INT, TO_UINT = range(16, 21)


class FloatDivideOp(Enum):
    DIV = 0


class SquareRootOp(Enum):
    SQRT = 0


class MatrixOp(Enum):
    F16, BF16, I8, U8 = range(4)


class DotOp(Enum):
    I8, U8, I8_U8 = range(3)


class MemoryOp(Enum):
    LOAD, STORE, FENCE = range(3)


class AtomicOp(Enum):
    ADD, SWAP, LR, SC, XOR, CAS, OR, AND, MIN, MAX, MINU, MAXU = range(12)


class CsrOp(Enum):
    WRITE, SET, CLEAR = range(3)


class ControlOp(Enum):
    BRANCH, JAL, JALR, ECALL, EBREAK, SYNC, WSPAWN, BARRIER = range(8)
    TMC, TMC_COUNT, SPLIT, SPLIT_ALWAYS, JOIN, JOIN_ALWAYS, PRED, YIELD = range(8, 16)


class Rounding(Enum):
    """The `rm` field and the `frm` CSR. Other values are illegal, and so is DYNAMIC in `frm`."""

    NEAREST_EVEN, TOWARD_ZERO, DOWN, UP, NEAREST_AWAY = range(5)
    DYNAMIC = 7


@dataclass(frozen=True)
class Instruction:
    """One row. A word is this instruction if `word & mask == match`.

    `operands` lists the assembly operands. Registers are a file (x or f) and a field: xd, x1, x2, fd, f1,
    f2, f3. Immediates are named for their format: i, s, b, u, j, shamt, and zimm in the rs1 field. `csr`
    and `rm` are those fields. An address is written i(x1), s(x1) or (x1).
    """

    name: str
    match: int
    mask: int
    operands: tuple[str, ...]
    operation: Enum

    def has(self, operand: str) -> bool:
        return any(operand in item.rstrip(")").split("(") for item in self.operands)


#: Where each field lies: (lowest bit, width).
FIELDS = {
    "rd": (7, 5), "funct3": (12, 3), "rs1": (15, 5), "rs2": (20, 5), "funct7": (25, 7),
    "format": (25, 2), "rs3": (27, 5), "funct5": (27, 5), "funct12": (20, 12),
}  # fmt: skip

#: Each immediate as pieces (lowest bit in the word, width, lowest bit in the value), and its signedness.
IMMEDIATES: dict[str, tuple[tuple[tuple[int, int, int], ...], bool]] = {
    "i": (((20, 12, 0),), True),
    "s": (((7, 5, 0), (25, 7, 5)), True),
    "b": (((8, 4, 1), (25, 6, 5), (7, 1, 11), (31, 1, 12)), True),
    "u": (((12, 20, 12),), True),
    "j": (((21, 10, 1), (20, 1, 11), (12, 8, 12), (31, 1, 20)), True),
    "shamt": (((20, 5, 0),), False),
    "zimm": (((15, 5, 0),), False),
}

SIMT_OPCODE = 0x0B
SIMT_2020_OPCODE = 0x6B
#: Illegal on a GPU without the matrix unit.
MATRIX_OPCODE = 0x5B
CUSTOM_OPCODES = (SIMT_OPCODE, SIMT_2020_OPCODE, MATRIX_OPCODE)


def _row(name: str, operands: str, operation: Enum, opcode: int, **fields: int) -> Instruction:
    match, mask = opcode, 0x7F
    for key, value in fields.items():
        low, width = FIELDS[key]
        match |= value << low
        mask |= ((1 << width) - 1) << low
    return Instruction(name, match, mask, tuple(operands.split()), operation)


def _register(name: str, operation: Enum, funct3: int, funct7: int = 0) -> Instruction:
    return _row(name, "xd x1 x2", operation, 0x33, funct3=funct3, funct7=funct7)


def _float(name: str, operands: str, operation: Enum, funct7: int, **fields: int) -> Instruction:
    return _row(name, operands, operation, 0x53, funct7=funct7, **fields)


def _atomic(name: str, operation: Enum, funct5: int) -> Instruction:
    return _row(name, "xd x2 (x1)", operation, 0x2F, funct3=2, funct5=funct5)


def _system(name: str, operation: Enum, funct12: int) -> Instruction:
    return _row(name, "", operation, 0x73, rd=0, funct3=0, rs1=0, funct12=funct12)


def _simt(name: str, operands: str, operation: Enum, funct3: int, funct7: int = 0) -> Instruction:
    return _row(name, operands, operation, SIMT_OPCODE, funct3=funct3, funct7=funct7)


def _simt_2020(name: str, operands: str, operation: Enum, funct3: int) -> Instruction:
    return _row(name, operands, operation, SIMT_2020_OPCODE, funct3=funct3, funct7=0)


def _matrix(name: str, operation: Enum) -> Instruction:
    return _row(name, "fd x1 x2 f3", operation, MATRIX_OPCODE, funct3=operation.value, format=0)


def _dot(name: str, operation: Enum) -> Instruction:
    return _row(name, "xd x1 x2", operation, MATRIX_OPCODE, funct3=operation.value, funct7=1)


def _variant(name: str, row: Instruction, bit: int, value: int) -> Instruction:
    """The form of `row` that has `value` in one more bit."""
    return Instruction(name, row.match | value << bit, row.mask | 1 << bit, row.operands, row.operation)


SPLIT_INVERT_BIT = 20
PRED_INVERT_BIT = 7
_SPLIT = _simt("split", "xd x1", ControlOp.SPLIT, 2)
_PRED = _simt("pred", "x1 x2", ControlOp.PRED, 5)

INSTRUCTIONS: tuple[Instruction, ...] = (
    _row("lui", "xd u", AluOp.ADD, 0x37),
    _row("auipc", "xd u", AluOp.ADD, 0x17),
    _row("jal", "xd j", ControlOp.JAL, 0x6F),
    _row("jalr", "xd i(x1)", ControlOp.JALR, 0x67, funct3=0),
    _row("beq", "x1 x2 b", ControlOp.BRANCH, 0x63, funct3=0),
    _row("bne", "x1 x2 b", ControlOp.BRANCH, 0x63, funct3=1),
    _row("blt", "x1 x2 b", ControlOp.BRANCH, 0x63, funct3=4),
    _row("bge", "x1 x2 b", ControlOp.BRANCH, 0x63, funct3=5),
    _row("bltu", "x1 x2 b", ControlOp.BRANCH, 0x63, funct3=6),
    _row("bgeu", "x1 x2 b", ControlOp.BRANCH, 0x63, funct3=7),
    _row("lb", "xd i(x1)", MemoryOp.LOAD, 0x03, funct3=0),
    _row("lh", "xd i(x1)", MemoryOp.LOAD, 0x03, funct3=1),
    _row("lw", "xd i(x1)", MemoryOp.LOAD, 0x03, funct3=2),
    _row("lbu", "xd i(x1)", MemoryOp.LOAD, 0x03, funct3=4),
    _row("lhu", "xd i(x1)", MemoryOp.LOAD, 0x03, funct3=5),
    _row("sb", "x2 s(x1)", MemoryOp.STORE, 0x23, funct3=0),
    _row("sh", "x2 s(x1)", MemoryOp.STORE, 0x23, funct3=1),
    _row("sw", "x2 s(x1)", MemoryOp.STORE, 0x23, funct3=2),
    _row("addi", "xd x1 i", AluOp.ADD, 0x13, funct3=0),
    _row("slti", "xd x1 i", AluOp.SLT, 0x13, funct3=2),
    _row("sltiu", "xd x1 i", AluOp.SLTU, 0x13, funct3=3),
    _row("xori", "xd x1 i", AluOp.XOR, 0x13, funct3=4),
    _row("ori", "xd x1 i", AluOp.OR, 0x13, funct3=6),
    _row("andi", "xd x1 i", AluOp.AND, 0x13, funct3=7),
    _row("slli", "xd x1 shamt", AluOp.SLL, 0x13, funct3=1, funct7=0),
    _row("srli", "xd x1 shamt", AluOp.SRL, 0x13, funct3=5, funct7=0),
    _row("srai", "xd x1 shamt", AluOp.SRA, 0x13, funct3=5, funct7=0x20),
    _register("add", AluOp.ADD, 0),
    _register("sub", AluOp.SUB, 0, 0x20),
    _register("sll", AluOp.SLL, 1),
    _register("slt", AluOp.SLT, 2),
    _register("sltu", AluOp.SLTU, 3),
    _register("xor", AluOp.XOR, 4),
    _register("srl", AluOp.SRL, 5),
    _register("sra", AluOp.SRA, 5, 0x20),
    _register("or", AluOp.OR, 6),
    _register("and", AluOp.AND, 7),
    _register("czero.eqz", AluOp.CZERO_EQZ, 5, 7),
    _register("czero.nez", AluOp.CZERO_NEZ, 7, 7),
    _row("fence", "", MemoryOp.FENCE, 0x0F, funct3=0),
    _row("fence.i", "", MemoryOp.FENCE, 0x0F, funct3=1),
    _system("ecall", ControlOp.ECALL, 0),
    _system("ebreak", ControlOp.EBREAK, 1),
    _system("mret", AluOp.ADD, 0x302),  # with no operands, a no-op
    _row("csrrw", "xd csr x1", CsrOp.WRITE, 0x73, funct3=1),
    _row("csrrs", "xd csr x1", CsrOp.SET, 0x73, funct3=2),
    _row("csrrc", "xd csr x1", CsrOp.CLEAR, 0x73, funct3=3),
    _row("csrrwi", "xd csr zimm", CsrOp.WRITE, 0x73, funct3=5),
    _row("csrrsi", "xd csr zimm", CsrOp.SET, 0x73, funct3=6),
    _row("csrrci", "xd csr zimm", CsrOp.CLEAR, 0x73, funct3=7),
    _register("mul", MultiplyOp.MUL, 0, 1),
    _register("mulh", MultiplyOp.MULH, 1, 1),
    _register("mulhsu", MultiplyOp.MULHSU, 2, 1),
    _register("mulhu", MultiplyOp.MULHU, 3, 1),
    _register("div", DivideOp.DIV, 4, 1),
    _register("divu", DivideOp.DIVU, 5, 1),
    _register("rem", DivideOp.REM, 6, 1),
    _register("remu", DivideOp.REMU, 7, 1),
    _row("lr.w", "xd (x1)", AtomicOp.LR, 0x2F, funct3=2, funct5=2, rs2=0),
    _atomic("sc.w", AtomicOp.SC, 3),
    _atomic("amoadd.w", AtomicOp.ADD, 0),
    _atomic("amoswap.w", AtomicOp.SWAP, 1),
    _atomic("amoxor.w", AtomicOp.XOR, 4),
    _atomic("amocas.w", AtomicOp.CAS, 5),  # also reads xd, the value to compare with
    _atomic("amoor.w", AtomicOp.OR, 8),
    _atomic("amoand.w", AtomicOp.AND, 12),
    _atomic("amomin.w", AtomicOp.MIN, 16),
    _atomic("amomax.w", AtomicOp.MAX, 20),
    _atomic("amominu.w", AtomicOp.MINU, 24),
    _atomic("amomaxu.w", AtomicOp.MAXU, 28),
    _row("flw", "fd i(x1)", MemoryOp.LOAD, 0x07, funct3=2),
    _row("fsw", "f2 s(x1)", MemoryOp.STORE, 0x27, funct3=2),
    _row("fmadd.s", "fd f1 f2 f3 rm", FpuOp.MADD, 0x43, format=0),
    _row("fmsub.s", "fd f1 f2 f3 rm", FpuOp.MSUB, 0x47, format=0),
    _row("fnmsub.s", "fd f1 f2 f3 rm", FpuOp.NMSUB, 0x4B, format=0),
    _row("fnmadd.s", "fd f1 f2 f3 rm", FpuOp.NMADD, 0x4F, format=0),
    _float("fadd.s", "fd f1 f2 rm", FpuOp.ADD, 0x00),
    _float("fsub.s", "fd f1 f2 rm", FpuOp.SUB, 0x04),
    _float("fmul.s", "fd f1 f2 rm", FpuOp.MUL, 0x08),
    _float("fdiv.s", "fd f1 f2 rm", FloatDivideOp.DIV, 0x0C),
    _float("fsqrt.s", "fd f1 rm", SquareRootOp.SQRT, 0x2C, rs2=0),
    _float("fsgnj.s", "fd f1 f2", FpuOp.SGNJ, 0x10, funct3=0),
    _float("fsgnjn.s", "fd f1 f2", FpuOp.SGNJN, 0x10, funct3=1),
    _float("fsgnjx.s", "fd f1 f2", FpuOp.SGNJX, 0x10, funct3=2),
    _float("fmin.s", "fd f1 f2", FpuOp.MIN, 0x14, funct3=0),
    _float("fmax.s", "fd f1 f2", FpuOp.MAX, 0x14, funct3=1),
    _float("fle.s", "xd f1 f2", FpuOp.LE, 0x50, funct3=0),
    _float("flt.s", "xd f1 f2", FpuOp.LT, 0x50, funct3=1),
    _float("feq.s", "xd f1 f2", FpuOp.EQ, 0x50, funct3=2),
    _float("fcvt.w.s", "xd f1 rm", FpuOp.TO_INT, 0x60, rs2=0),
    _float("fcvt.wu.s", "xd f1 rm", FpuOp.TO_UINT, 0x60, rs2=1),
    _float("fcvt.s.w", "fd x1 rm", FpuOp.FROM_INT, 0x68, rs2=0),
    _float("fcvt.s.wu", "fd x1 rm", FpuOp.FROM_UINT, 0x68, rs2=1),
    _float("fmv.x.w", "xd f1", FpuOp.MOVE, 0x70, funct3=0, rs2=0),
    _float("fclass.s", "xd f1", FpuOp.CLASS, 0x70, funct3=1, rs2=0),
    _float("fmv.w.x", "fd x1", FpuOp.MOVE, 0x78, funct3=0, rs2=0),
    _simt("tmc", "x1", ControlOp.TMC, 0),
    _simt("wspawn", "x1 x2", ControlOp.WSPAWN, 1),
    _variant("split", _SPLIT, SPLIT_INVERT_BIT, 0),
    _variant("split_n", _SPLIT, SPLIT_INVERT_BIT, 1),
    _simt("join", "x1", ControlOp.JOIN, 3),
    _simt("bar", "x1 x2", ControlOp.BARRIER, 4),
    _variant("pred", _PRED, PRED_INVERT_BIT, 0),
    _variant("pred_n", _PRED, PRED_INVERT_BIT, 1),
    _simt("sync", "", ControlOp.SYNC, 7),
    _simt("yield", "", ControlOp.YIELD, 7, 0x40),
    _simt("vote.all", "xd x1", ExchangeOp.VOTE_ALL, 0, 1),
    _simt("vote.any", "xd x1", ExchangeOp.VOTE_ANY, 1, 1),
    _simt("vote.uni", "xd x1", ExchangeOp.VOTE_UNI, 2, 1),
    _simt("vote.ballot", "xd x1", ExchangeOp.BALLOT, 3, 1),
    _simt("shfl.up", "xd x1 x2", ExchangeOp.UP, 4, 1),
    _simt("shfl.down", "xd x1 x2", ExchangeOp.DOWN, 5, 1),
    _simt("shfl.bfly", "xd x1 x2", ExchangeOp.BUTTERFLY, 6, 1),
    _simt("shfl.idx", "xd x1 x2", ExchangeOp.INDEX, 7, 1),
    _simt_2020("tmc.2020", "x1", ControlOp.TMC_COUNT, 0),
    _simt_2020("wspawn.2020", "x1 x2", ControlOp.WSPAWN, 1),
    _simt_2020("split.2020", "x1", ControlOp.SPLIT_ALWAYS, 2),
    _simt_2020("join.2020", "", ControlOp.JOIN_ALWAYS, 3),
    _simt_2020("bar.2020", "x1 x2", ControlOp.BARRIER, 4),
    _matrix("mma.f16", MatrixOp.F16),
    _matrix("mma.bf16", MatrixOp.BF16),
    _matrix("mma.i8", MatrixOp.I8),
    _matrix("mma.u8", MatrixOp.U8),
    _dot("dot.i8", DotOp.I8),
    _dot("dot.u8", DotOp.U8),
    _dot("dot.i8.u8", DotOp.I8_U8),
)

BY_NAME = {instruction.name: instruction for instruction in INSTRUCTIONS}


@cache
def lookup(word: int) -> Instruction | None:
    """The row that a word matches, or None if the word is illegal."""
    return next((row for row in INSTRUCTIONS if word & row.mask == row.match), None)


def field_of(word: int, name: str) -> int:
    low, width = FIELDS[name]
    return word >> low & (1 << width) - 1


def immediate_of(word: int, kind: str) -> int:
    pieces, signed = IMMEDIATES[kind]
    value = sum((word >> low & (1 << width) - 1) << position for low, width, position in pieces)
    bits = max(position + width for _, width, position in pieces)
    return value - (1 << bits) if signed and value >> bits - 1 else value
