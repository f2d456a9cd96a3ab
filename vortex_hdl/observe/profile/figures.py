"""The figures of a profile, and the sentences that sum them up."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...config import Config
from .causes import CAUSES, ISSUED
from .roofline import Roofline

_ISSUED = ISSUED.name.lower()
_STALLS = {counter.name.lower(): cause for counter, cause in CAUSES.items() if counter is not ISSUED}
#: The names under which the compiler calls for arithmetic on doubles, such as __adddf3.
_DOUBLE_OPERATION = re.compile(r"__[a-z]+df[a-z]*\d?")


class Instruction(NamedTuple):
    pc: int
    text: str
    function: str | None
    file: str | None
    line: int | None
    #: Its slots by the name of their Counter, and the figures of `tally.FIGURES`.
    counts: dict[str, int]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else f"0x{self.pc:08x}"

    @property
    def slots(self) -> int:
        return self.counts[_ISSUED] + sum(self.counts.get(name, 0) for name in _STALLS)


@dataclass(frozen=True)
class Figures:
    """Where one run's cycles went. `slots` adds up to cycles x cores x `issue_width`."""

    name: str
    config: Config = field(repr=False)
    cycles: int
    slots: dict[str, int]
    instructions: list[Instruction] = field(repr=False)
    #: The text of each source file, or None for one that cannot be read.
    sources: dict[str, str | None] = field(repr=False)
    timeline: dict[str, Any] = field(repr=False)
    roofline: Roofline = field(repr=False)
    #: What the testbench counted behind the first-level caches.
    traffic: dict[str, int] = field(repr=False)

    @property
    def headline(self) -> str:
        return self.findings()[0][0]

    def findings(self) -> list[tuple[str, str]]:
        lanes = sum(instruction.counts["lanes"] for instruction in self.instructions)
        return findings(self.slots, lanes, self.config.threads, self.instructions)

    def source_line(self, instruction: Instruction) -> str:
        lines = (self.sources.get(instruction.file or "") or "").split("\n")
        return lines[instruction.line - 1] if instruction.line and instruction.line <= len(lines) else ""


def findings(
    slots: Mapping[str, int], lanes: int, threads: int, instructions: Sequence[Instruction] = ()
) -> list[tuple[str, str]]:
    """The causes of lost slots, largest first, each as a sentence and some advice.

    An instruction with half of its lanes idle counts as half a slot lost.
    """
    total = max(sum(slots[name] for name in (_ISSUED, *_STALLS)), 1)
    found = []
    for name, cause in _STALLS.items():
        if name == "stall_bank_conflict":
            # The instruction that waits is seldom the one that takes the passes.
            where = _worst(instructions, lambda counts: counts["uncoalesced"] + counts["conflicts"])
        elif name == "stall_cache_miss":
            where = _worst(instructions, lambda counts: counts["misses"])
        else:
            where = _worst(instructions, lambda counts, name=name: counts.get(name, 0))
        sentence = f"{cause.phrase} cost {slots[name] / total:.0%} of the issue slots{where}."
        found.append((slots[name], sentence, _scattering(name, instructions) or cause.advice))
    idle = slots[_ISSUED] - lanes / threads
    where = _worst(instructions, lambda counts: counts[_ISSUED] * threads - counts["lanes"])
    sentence = f"Idle lanes in divergent or serial code cost {idle / total:.0%} of the issue slots{where}."
    found.append((idle, sentence, "Let the lanes of a warp take the same path, and give them all work."))
    in_double = _slots_in_software_double(instructions)
    sentence = f"Software double arithmetic took {in_double / total:.0%} of the issue slots."
    found.append((in_double, sentence, "Where a float will do, write 0.5f for 0.5, and in C sinf for sin."))
    found.sort(key=lambda finding: -finding[0])
    return [(sentence, advice) for lost, sentence, advice in found if lost] or [("No slot was lost.", "")]


def busiest_places(profile: Figures, count: int) -> list[tuple[Instruction, int]]:
    """An instruction of each of the source lines with the most slots, and those slots."""
    places: dict[str, list[Instruction]] = defaultdict(list)
    for instruction in profile.instructions:
        places[instruction.place].append(instruction)
    totals = [(group[0], sum(instruction.slots for instruction in group)) for group in places.values()]
    return sorted(totals, key=lambda item: -item[1])[:count]


def _slots_in_software_double(instructions: Sequence[Instruction]) -> int:
    """The double functions are those that use firmware/support/wide.h, but to print or convert a float."""

    def with_lines_of(*files: str) -> set[str]:
        return {item.function for item in instructions if item.function and item.file in files}

    functions = with_lines_of("wide.h") - with_lines_of("format_double.c", "conversions.c")
    return sum(
        item.slots
        for item in instructions
        if item.function in functions or _DOUBLE_OPERATION.fullmatch(item.function or "")
    )


def _scattering(cause: str, instructions: Sequence[Instruction]) -> str:
    """Scattered accesses show as waits for memory too, and are then the thing to mend first."""
    if cause not in ("stall_cache_miss", "stall_load_store"):
        return ""
    passes = sum(item.counts["passes"] for item in instructions)
    extra = sum(item.counts["uncoalesced"] + item.counts["conflicts"] for item in instructions)
    if 3 * extra <= passes:
        return ""
    advice = _STALLS["stall_bank_conflict"].advice
    return f"Uncoalesced accesses and bank conflicts took {extra / passes:.0%} of the passes. {advice}"


def _worst(instructions: Sequence[Instruction], amount: Callable[[dict[str, int]], int]) -> str:
    places: Counter[str] = Counter()
    for instruction in instructions:
        places[instruction.place] += amount(instruction.counts)
    return f", above all at {places.most_common(1)[0][0]}" if places.total() else ""
