"""The words of a mismatch."""

from collections.abc import Iterable, Sequence

from ...errors import Mismatch
from ...isa.disassembler import REGISTER_NAMES, disassemble
from ...model.memory import Memory
from ...model.warp import lanes_of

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


def lane_table(
    wrong: int, rtl: Sequence[int], model: Sequence[int], operands: dict[int, list[int]]
) -> list[str]:
    """A line for each lane of the mask `wrong`. The sequences have an item for every lane of the warp."""
    lanes = lanes_of(wrong)
    lines = [
        f"lane {lane}: RTL 0x{rtl[lane]:08x}, model 0x{model[lane]:08x}"
        + "".join(f"; {REGISTER_NAMES[number]} = 0x{values[lane]:08x}" for number, values in operands.items())
        for lane in lanes[:_MOST_LANES]
    ]
    return lines + [f"and {len(lanes) - _MOST_LANES} more lanes"] * (len(lanes) > _MOST_LANES)
