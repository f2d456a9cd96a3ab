"""Each standard instruction of the model against unicorn, which is QEMU's RISC-V."""

import random

import pytest
import unicorn
from unicorn import riscv_const

from tests.random.assembler import Label, Node, assemble, load_constant, op, operand_kinds
from tests.random.generator import pack
from tests.random.values import float_word, integer_word
from vortex_hdl import Config, Device
from vortex_hdl.isa.csrs import Csr
from vortex_hdl.isa.instructions import (
    BY_NAME,
    CUSTOM_OPCODES,
    INSTRUCTIONS,
    AtomicOp,
    ControlOp,
    CsrOp,
    MemoryOp,
)

CODE, DATA, SIZE = 0x8000_0000, 0x1000_0000, 0x10_0000
#: The register that points at a case's record: the operands, a word to access, and then what came out.
RECORD = 31
WORD_OFFSET, RESULT, FLAGS, RECORD_BYTES = 12, 16, 20, 24
#: unicorn lacks the first three, and traps on the others. The assembly tests give their values.
UNSUPPORTED = {"czero.eqz", "czero.nez", "amocas.w", "ecall", "ebreak", "mret"}
NAMES = [
    row.name for row in INSTRUCTIONS if row.match & 0x7F not in CUSTOM_OPCODES and row.name not in UNSUPPORTED
]


def operand_words(rng, name, floating):
    words = [(float_word if floating else integer_word)(rng) for _ in range(3)]
    if rng.random() < 0.2:
        words[1] = words[0] ^ rng.choice((0, 1, 0x8000_0000, 0x8000_0001))
    if name in ("fmin.s", "fmax.s"):
        # unicorn has the old rule for a signalling NaN.
        words = [word | 0x40_0000 if word & 0x7FFF_FFFF > 0x7F80_0000 else word for word in words]
    return words


def one_case(rng, name):
    """Code that executes the instruction on random registers and fields, and records what it did."""
    row, kinds = BY_NAME[name], operand_kinds(name)
    sources = rng.sample(range(1, RECORD), 3)
    target = rng.choice((sources[0], rng.randrange(RECORD)))
    landing = Label()
    fields = {
        "xd": target, "fd": target, "b": landing, "j": landing, "rm": rng.choice((0, 1, 2, 3, 4, 7)),
        "csr": rng.choice((Csr.FFLAGS, Csr.MSCRATCH)), "i": rng.randrange(-2048, 2048),
    }  # fmt: skip
    fields["s"] = fields["i"] = rng.choice((fields["i"], -1, 0))
    parts = [op("csrrwi", 0, Csr.FFLAGS, rng.choice((0, 0, 21))), op("csrrwi", 0, Csr.FRM, rng.randrange(5))]
    for index, source in enumerate(sources):
        fields[f"x{index + 1}"] = fields[f"f{index + 1}"] = source
        parts += [
            op(load, source, 4 * index, RECORD)
            for load, file in (("lw", "x"), ("flw", "f"))
            if f"{file}{index + 1}" in kinds
        ]

    base = sources[0]
    if isinstance(row.operation, AtomicOp):
        parts += [op("addi", base, RECORD, WORD_OFFSET)]
        parts += [op("lr.w", 0, base)] * (name == "sc.w" and rng.random() < 0.5)
    elif row.operation in (MemoryOp.LOAD, MemoryOp.STORE):
        within = rng.randrange(0, 4, {"b": 1, "h": 2, "w": 4}[name.rstrip("u")[-1]])
        parts += [*load_constant(base, WORD_OFFSET + within - fields["i"]), op("add", base, base, RECORD)]
    elif row.operation is ControlOp.JALR:
        fields["i"] = rng.randrange(-2000, 2000)
        parts += [*load_constant(base, landing), op("addi", base, base, rng.randint(0, 1) - fields["i"])]

    parts.append(op(name, *(fields[kind] if kind in fields else rng.getrandbits(32) for kind in kinds)))
    if isinstance(row.operation, ControlOp):
        parts += [op("sw", RECORD, WORD_OFFSET, RECORD), landing]
    parts += [
        op(store, target, RESULT, RECORD) for store, kind in (("sw", "xd"), ("fsw", "fd")) if kind in kinds
    ]
    last = fields["csr"] if isinstance(row.operation, CsrOp) else Csr.FCSR
    return [
        *parts,
        op("csrrs", 1, last, 0),
        op("sw", 1, FLAGS, RECORD),
        op("addi", RECORD, RECORD, RECORD_BYTES),
    ]


def on_unicorn(code, data):
    emulator = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    for address, contents in (CODE, code), (DATA, data):
        emulator.mem_map(address, SIZE)
        emulator.mem_write(address, contents)
    emulator.reg_write(riscv_const.UC_RISCV_REG_MSTATUS, 0x6000)  # turns on the FPU
    emulator.emu_start(CODE, CODE + len(code))
    return bytes(emulator.mem_read(DATA, len(data)))


def on_model(code, data):
    with Device(Config(warps=1, threads=1), "model") as device:
        device.write(CODE, code + pack(assemble(Node([op("tmc", 0)]), 0)))
        device.write(DATA, data)
        device.run()
        return device.read(DATA, len(data))


def compare(name, cases, seed):
    rng, floating = random.Random(f"{name} {seed}"), "f1" in operand_kinds(name) or name == "fsw"
    program = Node(
        [*load_constant(RECORD, DATA), *(part for _ in range(cases) for part in one_case(rng, name))]
    )
    records = [[*operand_words(rng, name, floating), rng.getrandbits(32), 0, 0] for _ in range(cases)]
    code, data = pack(assemble(program, CODE)), b"".join(map(pack, records))
    ours, theirs = (
        [
            memory[start : start + RECORD_BYTES][::-1].hex(" ", 4)
            for start in range(0, len(data), RECORD_BYTES)
        ]
        for memory in (on_model(code, data), on_unicorn(code, data))
    )
    assert ours == theirs


@pytest.mark.parametrize("name", NAMES)
def test_an_instruction_gives_unicorn_s_results_flags_and_memory(name):
    compare(name, 400 if name.startswith("f") else 120, seed=0)


@pytest.mark.soak
@pytest.mark.parametrize("name", NAMES)
def test_an_instruction_agrees_with_unicorn_at_length(name):
    for seed in range(1, 3):
        compare(name, 10_000, seed)
