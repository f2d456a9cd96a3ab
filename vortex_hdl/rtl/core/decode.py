"""The decoder, which is made from the instruction table."""

from enum import Enum
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, enum, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes
from ...isa import instructions as isa
from ...isa.control import Cause
from ...isa.csrs import READ_AS_ZERO, READ_ONLY_BASE, Csr
from ...isa.instructions import FIELDS, IMMEDIATES, INSTRUCTIONS, AtomicOp, ControlOp, CsrOp, Instruction
from ..lanes.ports import REGISTER
from ..layouts import DETAILS, FIXED_INTEGER_UNITS, NEEDS, OPERATION_BITS, PC_BITS, Unit
from ..lib.bits import gate, wire
from ..lib.items import Items
from ..lib.records import record

UNITS: dict[type[Enum], Unit] = {
    isa.AluOp: Unit.ALU,
    isa.MultiplyOp: Unit.MULTIPLY,
    isa.ExchangeOp: Unit.EXCHANGE,
    isa.CsrOp: Unit.CSR,
    isa.ControlOp: Unit.CONTROL,
    isa.FpuOp: Unit.FPU,
    isa.DivideOp: Unit.DIVIDE,
    isa.FloatDivideOp: Unit.FLOAT_DIVIDE,
    isa.SquareRootOp: Unit.SQUARE_ROOT,
    isa.MatrixOp: Unit.MATRIX,
    isa.DotOp: Unit.DOT,
    isa.MemoryOp: Unit.MEMORY,
    isa.AtomicOp: Unit.ATOMIC,
}
# What follows these is not known until they execute.
_ENDS_FETCH = (ControlOp.JALR, ControlOp.ECALL, ControlOp.EBREAK, ControlOp.TMC, ControlOp.TMC_COUNT)


class Immediate(enum.Enum, shape=3):
    NONE = 0
    I_TYPE = 1
    S_TYPE = 2
    U_TYPE = 3
    RELATIVE = 4
    CSR = 5


#: The bits of the word that, if any is set, make these operations their variant: (lowest bit, width).
_VARIANT_FIELDS = {
    (ControlOp.SPLIT,): (isa.SPLIT_INVERT_BIT, 1),
    (ControlOp.PRED,): (isa.PRED_INVERT_BIT, 1),
    (CsrOp.SET, CsrOp.CLEAR): FIELDS["rs1"],
}
_REGISTER_USE = data.StructLayout({"used": 1, "is_float": 1})
_ROW = data.StructLayout({
    "unit": Unit, "operation": OPERATION_BITS, "is_illegal": 1, "target": _REGISTER_USE,
    "sources": Items(_REGISTER_USE, 3), "takes_immediate": 1, "ends_fetch": 1, "holds": 1,
    "marks": 1, "marks_x0": 1, "is_csr": 1, "compares": 1, "variant": 1, "variant_in": len(_VARIANT_FIELDS),
})  # fmt: skip


def _use(row: Instruction, field: str) -> dict[str, bool]:
    return {"used": row.has(f"x{field}") or row.has(f"f{field}"), "is_float": row.has(f"f{field}")}


def _immediate_kind(row: Instruction) -> Immediate:
    if row.has("b") or row.has("j") or row.name == "auipc":
        return Immediate.RELATIVE
    kinds = {
        "i": Immediate.I_TYPE, "shamt": Immediate.I_TYPE, "s": Immediate.S_TYPE, "u": Immediate.U_TYPE,
        "csr": Immediate.CSR,
    }  # fmt: skip
    return next((kind for operand, kind in kinds.items() if row.has(operand)), Immediate.NONE)


def unit_of(row: Instruction) -> Unit:
    if row.operation in (ControlOp.BRANCH, ControlOp.JAL):
        return Unit.BRANCH
    unit = UNITS[type(row.operation)]
    return Unit.FPU_TO_INTEGER if unit is Unit.FPU and row.has("xd") else unit


def _constants(row: Instruction, *, forwarding: bool) -> Any:
    unit = unit_of(row)
    kind = _immediate_kind(row)
    writes = _use(row, "d")["used"]
    return _ROW.const({
        "unit": unit,
        "operation": row.operation.value,
        "target": _use(row, "d"),
        "sources": [_use(row, field) for field in "123"],
        "takes_immediate": unit is Unit.ALU and kind is not Immediate.NONE,
        "holds": unit in (Unit.BRANCH, Unit.CONTROL),
        "marks": writes and not (forwarding and unit is Unit.ALU),
        # A slow instruction marks even x0, so that a drain waits for its floating-point flags.
        "marks_x0": writes and unit not in FIXED_INTEGER_UNITS,
        "is_csr": unit is Unit.CSR,
        "compares": row.operation is AtomicOp.CAS,
        "variant": row.has("rm") or row.operation is CsrOp.WRITE,
        "variant_in": sum(1 << bit for bit, users in enumerate(_VARIANT_FIELDS) if row.operation in users),
        "ends_fetch": row.operation in _ENDS_FETCH,
    })  # fmt: skip


def _trap(cause: Cause) -> Any:
    return _ROW.const({
        "unit": Unit.TRAP, "operation": cause.value, "is_illegal": cause is Cause.ILLEGAL_INSTRUCTION,
        "ends_fetch": 1, "holds": 1,
    })  # fmt: skip


def _by_opcode(config: Config) -> dict[int, list[Instruction]]:
    groups: dict[int, list[Instruction]] = {}
    for row in INSTRUCTIONS:
        groups.setdefault(row.match & 0x7F, []).append(row)
    if not Sizes(config).matrix_unit:
        del groups[isa.MATRIX_OPCODE]
    return groups


def _pattern(row: Instruction) -> str:
    """The row's bits above the opcode, as a `Case` pattern."""
    return "".join(str(row.match >> bit & 1) if row.mask >> bit & 1 else "-" for bit in range(31, 6, -1))


def _field(word: Value, name: str) -> Value:
    low, width = FIELDS[name]
    return word[low : low + width]


def _register(word: Value, name: str, use: Any) -> Any:
    """The register that a field names, or x0 if the instruction has no use for it."""
    return record(REGISTER, index=gate(use.used, _field(word, name)), is_float=use.is_float)


def _immediate(word: Value, kind: str) -> Value:
    pieces = sorted(IMMEDIATES[kind][0], key=lambda piece: piece[2])
    return Cat(Const(0, pieces[0][2]), *(word[low : low + width] for low, width, _ in pieces)).as_signed()


def _opcode(name: str) -> int:
    return isa.BY_NAME[name].match & 0x7F


class Decoder(wiring.Component):
    """Turns a fetched word into what the pipeline needs, and guesses where the warp goes next.

    Combinational. `bus_error` says that the word could not be fetched. `meets` says that another path of the
    warp waits at the next address. `guesses` marks a forward branch, which may well go either way.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "word": In(32),
            "pc": In(PC_BITS),
            "bus_error": In(1),
            "meets": In(1),
            "needs": Out(NEEDS),
            "details": Out(DETAILS),
            "target": Out(PC_BITS),
            "guesses": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, needs, details = self.word, self.needs, self.details
        row = self._look_up(m)

        # Prediction looks at the opcode alone, to keep the table out of the path to the PC.
        is_branch = wire(m, word[:7] == _opcode("beq"), "is_branch")
        is_jal = wire(m, word[:7] == _opcode("jal"), "is_jal")
        offset = Mux(
            word[2], Mux(word[3], _immediate(word, "j"), _immediate(word, "u")), _immediate(word, "b")
        )
        relative = wire(m, (Cat(Const(0, 2), self.pc) + offset)[:32], "relative")
        m.d.comb += [self.target.eq(relative[2:]), self.guesses.eq(is_branch & ~word[31])]
        if self._config.branch_prediction:
            m.d.comb += [
                details.predicted.eq(is_jal | is_branch & word[31]),
                details.ends_fetch.eq(row.ends_fetch | self.meets & ~is_branch & ~is_jal),
            ]
        else:
            m.d.comb += details.ends_fetch.eq(row.ends_fetch | self.meets | is_branch | is_jal)

        with m.Switch(self._kind_of_immediate(m)):
            for kind, value in (
                (Immediate.I_TYPE, _immediate(word, "i")),
                (Immediate.S_TYPE, _immediate(word, "s")),
                (Immediate.U_TYPE, _immediate(word, "u")),
                (Immediate.RELATIVE, relative),
                (Immediate.CSR, Cat(_field(word, "funct12"), _field(word, "rs1"))),
            ):
                with m.Case(kind):
                    m.d.comb += details.immediate.eq(value)
        with m.If(row.is_illegal):
            m.d.comb += details.immediate.eq(word)

        for source, use, field in zip(needs.sources, row.sources, ("rs1", "rs2", "rs3"), strict=True):
            m.d.comb += source.eq(_register(word, field, use))
        # `amocas.w` reads its target, on a port that has no forwarding.
        with m.If(row.compares):
            m.d.comb += needs.sources[2].eq(record(REGISTER, index=_field(word, "rd"), is_float=0))

        number = _field(word, "funct12")
        is_fcsr = wire(m, ~number[Csr.FCSR.bit_length() :].any(), "is_fcsr")
        variants = Cat(word[low : low + width].any() for low, width in _VARIANT_FIELDS.values())
        m.d.comb += [
            needs.target.eq(_register(word, "rd", row.target)),
            needs.unit.eq(row.unit),
            needs.marks.eq(Mux(_field(word, "rd").any(), row.marks, row.marks_x0)),
            needs.holds.eq(row.holds | self.meets | row.is_csr & (is_fcsr | (number == Csr.RECONVERGE))),
            needs.drains.eq(row.is_csr & is_fcsr | row.compares),
            needs.takes_immediate.eq(row.takes_immediate),
            details.pc.eq(self.pc),
            details.operation.eq(row.operation),
            details.funct3.eq(_field(word, "funct3")),
            details.variant.eq(row.variant | (row.variant_in & variants).any()),
            details.meets.eq(self.meets),
        ]
        return m

    def _kind_of_immediate(self, m: Module) -> Any:
        """The opcode alone tells, where it can. An instruction with no immediate may then get its kin's."""
        kind = Signal(Immediate)
        with m.Switch(self.word[:7]):
            for opcode, group in _by_opcode(self._config).items():
                kinds = {_immediate_kind(row) for row in group} - {Immediate.NONE}
                with m.Case(opcode):
                    if len(kinds) == 1:
                        m.d.comb += kind.eq(kinds.pop())
                    elif kinds:
                        for row in group:
                            with m.If(self.word[7:].matches(_pattern(row))):
                                m.d.comb += kind.eq(_immediate_kind(row))
        return kind

    def _look_up(self, m: Module) -> Any:
        row = Signal(_ROW)
        m.d.comb += row.eq(_trap(Cause.ILLEGAL_INSTRUCTION))

        number = _field(self.word, "funct12")
        is_known_csr = wire(m, number.matches(*Csr, *sorted(READ_AS_ZERO)), "known_csr")
        # Only `csrrs` and `csrrc` have bit 1 of funct3, and they write nothing if their source is 0.
        writes_csr = ~_field(self.word, "funct3")[1] | _field(self.word, "rs1").any()
        is_read_only = (number & READ_ONLY_BASE) == READ_ONLY_BASE
        refuses_csr = wire(m, ~is_known_csr | is_read_only & writes_csr, "refuses_csr")

        with m.If(self.bus_error):
            m.d.comb += row.eq(_trap(Cause.BUS_ERROR))
        with m.Else(), m.Switch(self.word[:7]):
            for opcode, group in _by_opcode(self._config).items():
                with m.Case(opcode), m.Switch(self.word[7:]):
                    for instruction in group:
                        with m.Case(_pattern(instruction)):
                            m.d.comb += row.eq(_constants(instruction, forwarding=self._config.forwarding))
                            if instruction.has("csr"):
                                with m.If(refuses_csr):
                                    m.d.comb += row.eq(_trap(Cause.ILLEGAL_CSR))
        return row
