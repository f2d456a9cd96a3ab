"""Function names and source lines from an ELF file.

They only decorate messages, so tables that are absent or damaged give no names, never an error.
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from ..program import Location


class _Symbol(NamedTuple):
    address: int
    size: int
    name: str
    section: int | str


class _Line(NamedTuple):
    start: int
    end: int
    file: str
    line: int


class DebugInfo:
    def __init__(self, elf: ELFFile) -> None:
        self._elf = elf

    @cached_property
    def symbols(self) -> dict[str, int]:
        return {symbol.name: symbol.address for symbol in self._symbols}

    def locate(self, pc: int) -> Location:
        index = bisect_right(self._lines, pc, key=lambda line: line.start) - 1
        if index < 0 or pc >= self._lines[index].end:
            return Location(self._function(pc))
        return Location(self._function(pc), self._lines[index].file, self._lines[index].line)

    def _function(self, pc: int) -> str | None:
        for symbol in self._symbols:
            if symbol.address <= pc < symbol.address + symbol.size:
                return symbol.name
        # Labels in assembly have no size: take the last one before the PC in the same section.
        with suppress(Exception):
            for index, section in enumerate(self._elf.iter_sections()):
                if section["sh_addr"] and section["sh_addr"] <= pc < section["sh_addr"] + section["sh_size"]:
                    labels = [
                        s for s in self._symbols if s.section == index and s.address <= pc and not s.size
                    ]
                    return max(labels).name if labels else None
        return None

    @cached_property
    def _symbols(self) -> list[_Symbol]:
        symbols = []
        with suppress(Exception):
            table = self._elf.get_section_by_name(".symtab")
            for entry in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
                internal = entry.name.startswith(("$", ".L")) or entry["st_info"]["type"] == "STT_FILE"
                if entry.name and not internal and entry["st_shndx"] != "SHN_UNDEF":
                    symbols.append(
                        _Symbol(entry["st_value"], entry["st_size"], entry.name, entry["st_shndx"])
                    )
        return symbols

    @cached_property
    def _lines(self) -> list[_Line]:
        lines: list[_Line] = []
        with suppress(Exception):
            dwarf = self._elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
            for unit in dwarf.iter_CUs():
                if table := dwarf.line_program_for_CU(unit):
                    lines += _lines_of(table)
        return sorted(lines)


def _lines_of(table: Any) -> Iterator[_Line]:
    first_file = 0 if table["version"] >= 5 else 1
    files = [PurePosixPath(entry.name.decode(errors="replace")).name for entry in table["file_entry"]]
    states = [entry.state for entry in table.get_entries() if entry.state]
    file, line = "", 0
    for state, following in pairwise(states):
        if state.end_sequence:
            line = 0
            continue
        # Line 0 marks code that the compiler merged from several lines. The line before is the best guess.
        if state.line:
            file, line = files[state.file - first_file], state.line
        if line and state.address < following.address:
            yield _Line(state.address, following.address, file, line)
