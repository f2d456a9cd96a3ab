"""Each unit of each lane, against the model. `programs/lanes.S` runs on both."""

import struct
from enum import Enum
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ..config import Config, Sizes
from ..isa import instructions as isa
from ..runtime.device import Device
from . import assembly
from .stage import POWER, Failure, Subject, counted, listed


class Unit(NamedTuple):
    #: For the user, and for the program.
    name: str
    macro: str
    #: The kind of operation by which its instructions are found, unless the program spells them out.
    operations: type[Enum] | None = None


UNITS = (
    Unit("registers", "REGISTERS"),
    Unit("ALU", "ALU", isa.AluOp),
    Unit("multiplier", "MULTIPLIER", isa.MultiplyOp),
    Unit("divider", "DIVIDER", isa.DivideOp),
    Unit("votes and shuffles", "EXCHANGE", isa.ExchangeOp),
    Unit("FPU", "FPU", isa.FpuOp),
    Unit("float divider", "FLOAT_DIVIDER", isa.FloatDivideOp),
    Unit("square root", "SQUARE_ROOT", isa.SquareRootOp),
    Unit("branches", "BRANCHES"),
    Unit("loads and stores", "LOAD_STORE"),
    Unit("atomics", "ATOMICS", isa.AtomicOp),
    Unit("local memory", "LOCAL_MEMORY"),
    Unit("matrix unit", "MATRIX", isa.MatrixOp),
    Unit("dot product", "DOT", isa.DotOp),
)
#: The last two come and go together.
_OPTIONAL_UNITS = 2

_OPERANDS, _SPARE_OPERANDS = 128, 32
_EDGES = (0, 1, 2, 31, 0x007F_FFFF, 0x3F80_0000, 0x7F80_0000, 0x7FC0_0000, 0x7FFF_FFFF, 1 << 31, 0xFFFF_FFFF)
#: The program's a0 to a3, or fa0 to fa3; and its gp.
_FIRST_SOURCE, _RESULT, _RECORD = 10, 13, 3
#: A warp has one reservation, so its lanes' results would depend on timing.
_LEFT_OUT = (isa.AtomicOp.LR, isa.AtomicOp.SC)
#: Far more than a thread needs, even at a divider that the whole warp shares.
_CYCLES_A_ROUND, _CYCLES_BESIDE = 5_000, 2_000_000
_MOST_FINDINGS = 4


class Answers(NamedTuple):
    #: By core, warp, lane and unit.
    signatures: np.ndarray[Any, Any]
    printed: list[str]


def check(subject: Subject) -> str:
    config, rounds = subject.device.config, subject.effort.rounds
    with Device(config, "model") as model:
        expected = answers(model, rounds)
    if finding := compare(answers(subject.device, rounds), expected):
        raise Failure(
            finding,
            subject.slower_clock,
            POWER,
            "Build with another `--seed`. If the fault stays in its lane at a slow clock too, report it as "
            "a bug with this output; if it moves, the FPGA may be damaged.",
        )
    lanes = counted(config.cores * config.threads, "lane")
    return f"{len(units_of(config))} units in {lanes}, through every warp"


def units_of(config: Config) -> tuple[Unit, ...]:
    return UNITS if Sizes(config).matrix_unit else UNITS[:-_OPTIONAL_UNITS]


def answers(device: Device, rounds: int) -> Answers:
    sizes, units = Sizes(device.config), units_of(device.config)
    macros: dict[str, object] = {f"{unit.macro}_AT": 4 * index for index, unit in enumerate(units, 1)}
    for unit in units:
        if unit.operations:
            macros[f"{unit.macro}_WORDS"] = ",".join(map(hex, instruction_words(unit.operations)))
    program = assembly.load(
        device, "lanes.S", ROUNDS=rounds, OPERANDS=_OPERANDS, SPARE_OPERANDS=_SPARE_OPERANDS,
        CORE_THREADS=sizes.core_threads, **macros,
    )  # fmt: skip
    device.write(program.symbols["operands"], _operands())
    result = device.run(max_cycles=_CYCLES_BESIDE + _CYCLES_A_ROUND * rounds * sizes.total_threads)
    return Answers(assembly.records(device, program, 1 + len(units))[..., 1:], sorted(result.console))


def compare(found: Answers, expected: Answers) -> str | None:
    wrong = found.signatures != expected.signatures
    cores, _, lanes, units = wrong.shape
    findings = []
    for core in range(cores):
        where: dict[tuple[str, ...], list[int]] = {}
        for lane in range(lanes):
            if names := tuple(UNITS[unit].name for unit in range(units) if wrong[core, :, lane, unit].any()):
                where.setdefault(names, []).append(lane)
        for names, among in where.items():
            # Every signature passes through those.
            what = "the ALU, registers or loads" if len(names) == units else listed(names)
            place = "every lane" if len(among) == lanes else f"lane{'s' * (len(among) > 1)} {listed(among)}"
            findings.append(f"{what} in {place}{f' of core {core}' * (cores > 1)}")
    if found.printed != expected.printed:
        findings.append("the console")
    more = [f"and {len(findings) - _MOST_FINDINGS} more"] * (len(findings) > _MOST_FINDINGS)
    return f"wrong results from {'; '.join(findings[:_MOST_FINDINGS] + more)}" if findings else None


def instruction_words(operations: type[Enum]) -> list[int]:
    """Each of the unit's instructions that has a result."""
    rows = [row for row in isa.INSTRUCTIONS if isinstance(row.operation, operations) and row.operands]
    random, words = Random(0), []
    for index, row in enumerate(row for row in rows if row.operation not in _LEFT_OUT):
        fields = {"rd": _RESULT} | ({"funct3": isa.Rounding.DYNAMIC.value} if row.has("rm") else {})
        for source in range(3):
            if row.has(f"x{source + 1}") or row.has(f"f{source + 1}"):
                fields[f"rs{source + 1}"] = _FIRST_SOURCE + source
        if operations is isa.AtomicOp:
            # With one operand throughout, most would find nothing to change.
            fields |= {"rs1": _RECORD, "rs2": _FIRST_SOURCE + index % 3}
        word = row.match | sum(value << isa.FIELDS[name][0] for name, value in fields.items())
        for kind in filter(row.has, isa.IMMEDIATES):
            word |= sum(random.getrandbits(width) << low for low, width, _ in isa.IMMEDIATES[kind][0])
        words.append(word)
    return words


def _operands() -> bytes:
    """Any bits; floats near enough for a sum to use both; edges; and twins, for the comparisons."""
    random, words = Random(0), [0]
    while len(words) < _OPERANDS + _SPARE_OPERANDS:
        bits = random.getrandbits(32)
        near_one = bits & 0x807F_FFFF | random.randint(120, 140) << 23
        words += random.choices([bits, near_one, random.choice(_EDGES), words[-1]], [3, 4, 2, 1])
    return struct.pack(f"<{2 * len(words)}I", *words, *(word ^ 0xFFFF_FFFF for word in words))
