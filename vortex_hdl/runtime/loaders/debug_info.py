"""Function names and source lines from an ELF file.

They only decorate messages, so tables that are absent or damaged give no names, never an error.
"""

import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from ...backends.program import Location
from ...errors import InputError
from ...files import PACKAGE, read_bytes

#: A line table could name any file, and a profile, which people pass on, should quote only code.
_MORE_CODE_SUFFIXES = {".cl", ".cu", ".cuh", ".def", ".h", ".hh", ".hip", ".hpp", ".hxx", ".inc", ".inl"}
_LARGEST_SOURCE = 1 << 24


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

    def is_users(self, file: str) -> bool:
        """The firmware's libraries are compiled with relative paths, and its headers lie in the package."""
        paths = (Path(directory, path) for directory, path in self._places.get(file, ()))
        return any(path.is_absolute() and not path.is_relative_to(PACKAGE / "firmware") for path in paths)

    def source_text(self, file: str, program: str) -> str | None:
        """The file is sought where it was compiled, then from the working directory and beside `program`."""
        from ...compiler.cc import SOURCE_SUFFIXES

        places, suffix = self._places.get(file, set()), PurePosixPath(file).suffix.lower()
        if len(places) != 1 or suffix not in SOURCE_SUFFIXES | _MORE_CODE_SUFFIXES:
            return None
        [(directory, path)] = places
        candidates = [os.path.join(directory, path), path, os.path.join(os.path.dirname(program), file)]
        if os.path.splitext(program)[1].lower() in SOURCE_SUFFIXES:
            # It was compiled from here, but the cache may hold the same text's ELF from elsewhere.
            del candidates[0]
        for candidate in filter(os.path.isfile, candidates):
            with suppress(InputError):
                return read_bytes(candidate, limit=_LARGEST_SOURCE).decode("utf-8-sig", errors="replace")
        return None

    @cached_property
    def _places(self) -> dict[str, set[tuple[str, str]]]:
        """For each file's name, the compiler's working directory and the path from there."""
        places: dict[str, dict[str, tuple[str, str]]] = {}
        with suppress(Exception):
            dwarf = self._elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
            for unit in dwarf.iter_CUs():
                attribute = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
                directory = os.fsdecode(attribute.value) if attribute else ""
                for path in _paths_of(dwarf.line_program_for_CU(unit)):
                    whole = os.path.normpath(os.path.join(directory, path))
                    places.setdefault(PurePosixPath(path).name, {})[whole] = directory, path
        return {name: set(found.values()) for name, found in places.items()}

    def _function(self, pc: int) -> str | None:
        for symbol in self._symbols:
            if symbol.address <= pc < symbol.address + symbol.size:
                return symbol.name
        # Labels in assembly have no size: take the last one before the PC in the same section.
        for index, addresses in enumerate(self._sections):
            if addresses.start and pc in addresses:
                labels = [s for s in self._symbols if s.section == index and s.address <= pc and not s.size]
                return max(labels).name if labels else None
        return None

    @cached_property
    def _sections(self) -> list[range]:
        sections = []
        with suppress(Exception):
            for section in self._elf.iter_sections():
                sections.append(range(section["sh_addr"], section["sh_addr"] + section["sh_size"]))
        return sections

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


def _paths_of(table: Any) -> Iterator[str]:
    if table:
        directories = [b""] * (table["version"] < 5) + list(table["include_directory"])
        for entry in table["file_entry"]:
            yield os.fsdecode(os.path.join(directories[entry.dir_index], entry.name))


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
