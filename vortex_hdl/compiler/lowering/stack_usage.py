"""How much stack a function needs, read from the linked code so that libraries count too."""

import io
import struct
from typing import NamedTuple

from ...isa.instructions import field_of, immediate_of, lookup
from ...isa.registers import STACK_POINTER

_WORD = 0xFFFF_FFFF


class Need(NamedTuple):
    size: int
    #: Whether some function on the way calls itself. `size` then counts each such function once.
    recursive: bool


class Image:
    """The functions of an ELF file. Calls through pointers, which OpenCL C lacks, are not followed."""

    def __init__(self, data: bytes) -> None:
        from elftools.elf.elffile import ELFFile
        from elftools.elf.sections import SymbolTableSection

        elf = ELFFile(io.BytesIO(data))
        text, table = elf.get_section_by_name(".text"), elf.get_section_by_name(".symtab")
        assert text is not None and isinstance(table, SymbolTableSection)
        self._base, self._code = text["sh_addr"], text.data()
        functions = [symbol for symbol in table.iter_symbols() if symbol["st_info"]["type"] == "STT_FUNC"]
        self.addresses = {symbol.name: symbol["st_value"] for symbol in functions}
        self._sizes = {symbol["st_value"]: symbol["st_size"] for symbol in functions}
        self._needs: dict[int, Need] = {}

    def stack_bytes(self, function: int) -> Need:
        if function not in self._needs:
            # What a call finds while the function is still being measured.
            self._needs[function] = Need(0, recursive=True)
            frame, callees = self._scan(function)
            needs = [self.stack_bytes(callee) for callee in callees]
            deepest = max((need.size for need in needs), default=0)
            self._needs[function] = Need(frame + deepest, any(need.recursive for need in needs))
        return self._needs[function]

    def _scan(self, function: int) -> tuple[int, set[int]]:
        """The sum of all that a function takes off sp, and the functions that it calls or jumps to."""
        frame, callees = 0, set()
        # The last constant put in each register. Those that matter are made just before their use.
        constants: dict[int, int] = {}
        for pc in range(function, function + self._sizes[function], 4):
            (word,) = struct.unpack_from("<I", self._code, pc - self._base)
            name = row.name if (row := lookup(word)) else ""
            target, first, immediate = field_of(word, "rd"), field_of(word, "rs1"), immediate_of(word, "i")
            if name in ("addi", "andi") and target == first == STACK_POINTER:
                frame += max(-immediate, 0)
            elif name == "sub" and target == first == STACK_POINTER:
                frame += constants.get(field_of(word, "rs2"), 0)
            elif name == "slli" and target == STACK_POINTER:
                frame += 1 << immediate
            elif name in ("lui", "auipc"):
                constants[target] = (word & ~0xFFF) + (pc if name == "auipc" else 0)
            elif name == "addi":
                constants[target] = (constants.get(first, 0) if first else 0) + immediate
            elif name == "slli":
                constants[target] = constants.get(first, 0) << immediate & _WORD
            elif name in ("jal", "jalr"):
                goal = pc + immediate_of(word, "j") if name == "jal" else constants.get(first, 0) + immediate
                if goal & _WORD in self._sizes and (target or goal & _WORD != function):
                    callees.add(goal & _WORD)
        return frame, callees
