"""Ties traced instructions to the source: their lines, their work-items, and whose code they are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from ..backends.grid import Grid
from ..backends.program import Location, Program
from ..config import Config
from ..isa import hints
from ..isa.instructions import field_of, immediate_of, lookup
from .trace_formats import Traced


class SourceLines:
    """With a `kernel`, keeps to its author's lines: in a launch all of them, and in C that function's."""

    def __init__(self, program: Program | None, kernel: str | None, *, is_launch: bool) -> None:
        self._program, self._kernel, self._is_launch = program, kernel, is_launch
        self._line_at = cache(self._line)

    def label(self, instructions: Iterable[Traced]) -> Iterator[Traced]:
        for instruction in instructions:
            if (line := self._line_at(instruction.pc)) is not None:
                instruction.line = line
                yield instruction

    def _line(self, pc: int) -> str | None:
        """None if the instruction is to be left out."""
        function, file, line = self._program.locate(pc) if self._program else Location()
        if self._kernel is not None:
            # A module of SPIR-V may have no lines at all.
            own = (
                (not file or bool(self._program and self._program.is_users(file)))
                if self._is_launch
                else _is_named(function, self._kernel)
            )
            if not own:
                return None
        return f"{file}:{line}" if file else ""


def _is_named(symbol: str | None, name: str) -> bool:
    """C++ spells a function's name after its length."""
    return symbol == name or (symbol or "").startswith((f"_Z{len(name)}{name}", f"_ZL{len(name)}{name}"))


class WorkItems:
    """Follows the hints of a run. It must see every instruction of a warp, to know the hints' operands."""

    def __init__(self, config: Config, grid: Grid | None) -> None:
        self._grid, threads = grid, config.threads
        self._registers: dict[tuple[int, int, int], list[int]] = defaultdict(lambda: [0] * threads)
        self._names: dict[tuple[int, int], list[str]] = defaultdict(lambda: ["-"] * threads)

    def label(self, instructions: Iterable[Traced]) -> Iterator[Traced]:
        for each in instructions:
            names, lanes = self._names[each.core, each.warp], _lanes_of(each.mask)
            row = None if each.target else lookup(each.word)
            if row and row.name == hints.ITEM:
                groups, indices = (
                    self._registers[each.core, each.warp, field_of(each.word, field)]
                    for field in ("rs1", "rs2")
                )
                for lane in lanes:
                    names[lane] = self._name(groups[lane], indices[lane])
            if any(names[lane] != "-" for lane in lanes):
                each.items = ",".join(name if lane in lanes else "-" for lane, name in enumerate(names))
            if row and row.name == hints.NOTE and immediate_of(each.word, "i") == hints.Note.END:
                for lane in lanes:
                    names[lane] = "-"
            for lane in _lanes_of(each.written):
                self._registers[each.core, each.warp, each.target][lane] = each.values[lane]
            yield each

    def _name(self, group: int, index: int) -> str:
        """A launch's global id, or a C program's block and thread."""
        return (
            self._grid.ids(group, index)[0].replace(",", ":").strip("()")
            if self._grid
            else f"{group}.{index}"
        )


def _lanes_of(mask: int) -> list[int]:
    return [lane for lane in range(mask.bit_length()) if mask >> lane & 1]
