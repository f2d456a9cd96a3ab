"""The words of a mismatch."""

from collections.abc import Iterable

from ...backends.regions import Bounds
from ...errors import Mismatch, OutOfBounds
from ...isa.control import Wait
from ...isa.disassembler import REGISTER_NAMES, disassemble
from ...model.memory import Memory
from .records import Difference, Problem

_MOST_LANES = 8


def listing(memory: Memory, pc: int) -> str:
    word = memory.load(pc & ~3, 4)
    return f"0x{pc:08x}  {word:08x}  {disassemble(word, pc)}"


def mismatch(
    memory: Memory, core: int, warp: int, pc: int, problem: str, details: Iterable[str] = (),
    *, cycle: int | None = None, earlier: Iterable[int] = (),
) -> Mismatch:  # fmt: skip
    when = "" if cycle is None else f", cycle {cycle:,}"
    lines = [
        f"The RTL differs from the reference model: {problem}",
        f"  core {core}, warp {warp}{when}:",
        *(f"    {listing(memory, address)}" for address in earlier),
        f"  > {listing(memory, pc)}",
        *(f"  {line}" for line in details),
    ]
    return Mismatch("\n".join(lines), core, warp, pc)


def sides(rtl: object, model: object) -> list[str]:
    return [f"RTL:   {rtl}", f"model: {model}"]


def difference(memory: Memory, found: Difference) -> Mismatch:
    pc, earlier = found.pc, [pc for pc in found.earlier if pc]
    if found.problem in (Problem.UNASKED_WRITE, Problem.UNASKED_ACCESS):
        *earlier, pc = earlier or [found.model.pc]
    problem, details = _explained(found)
    return mismatch(memory, found.core, found.warp, pc, problem, details, cycle=found.cycle, earlier=earlier)


def out_of_bounds(memory: Memory, found: Difference, bounds: Bounds) -> OutOfBounds:
    lane = found.lanes.bit_length() - 1
    address, verb = (
        found.rtl.values[lane],
        "updates" if found.atomic else "writes" if found.stores else "reads",
    )
    return OutOfBounds(
        f"The kernel {verb} {found.size} byte{'s' * (found.size > 1)} at 0x{address:08x}, "
        f"outside every buffer and local window\n  {bounds.describe(address)}\n"
        f"  core {found.core}, warp {found.warp}, lane {lane}: {listing(memory, found.pc)}",
        found.core, found.warp, found.pc,
    )  # fmt: skip


def _explained(found: Difference) -> tuple[str, list[str]]:
    rtl, model, target = found.rtl, found.model, REGISTER_NAMES[found.target]
    match found.problem:
        case Problem.NEXT_INSTRUCTION:
            return "the warp's next instruction", _next_instructions(found)
        case Problem.NO_ACCESS:
            return "the RTL issued an instruction, but did not access", []
        case Problem.NO_WRITE:
            return f"the RTL issued an instruction, but did not write {target}", []
        case Problem.WRITTEN_LANES:
            twice = f", and 0x{found.lanes:x} twice" if found.lanes else ""
            return "the lanes that were written", sides(f"0x{rtl.mask:x}{twice}", f"0x{model.mask:x}")
        case Problem.ACCESSING_LANES:
            lanes = (f"warp {side.warp}, mask 0x{side.mask:x}" for side in (rtl, model))
            return "the lanes that accessed memory", sides(*lanes)
        case Problem.ADDRESS:
            return "an address", _lane_table(found)
        case Problem.STORED_DATA:
            return "stored data", _lane_table(found)
        case Problem.RESULT:
            return f"the value of {target}", _lane_table(found)
    what = f"wrote {target}" if found.problem == Problem.UNASKED_WRITE else "accessed memory"
    return f"the RTL {what} in lanes 0x{rtl.mask:x}, which no instruction up to this one asked for", []


def _next_instructions(found: Difference) -> list[str]:
    rtl, model = (f"PC 0x{side.pc:08x}, mask 0x{side.mask:x}" for side in (found.rtl, found.model))
    wait = Wait(found.model.wait)
    lines = sides(rtl, model if wait is Wait.RUNNING else f"not running ({wait.name})")
    if found.guessed_at:
        lines.append(
            f"At 0x{found.guessed_at:08x} the warp was steered by a register that was never written."
        )
    return lines


def _lane_table(found: Difference) -> list[str]:
    lanes = [lane for lane in range(found.lanes.bit_length()) if found.lanes >> lane & 1]
    operands = {
        number: values for number, values in zip(found.sources, found.operands, strict=True) if number
    }
    lines = [
        f"lane {lane}: RTL 0x{found.rtl.values[lane]:08x}, model 0x{found.model.values[lane]:08x}"
        + "".join(f"; {REGISTER_NAMES[number]} = 0x{values[lane]:08x}" for number, values in operands.items())
        for lane in lanes[:_MOST_LANES]
    ]
    return lines + [f"and {len(lanes) - _MOST_LANES} more lanes"] * (len(lanes) > _MOST_LANES)
