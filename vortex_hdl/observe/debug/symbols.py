"""Rewords the parts of clang's debug information that GDB cannot follow on this GPU. No size changes."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from elftools.elf.elffile import ELFFile

from ...isa.registers import THREAD_POINTER

_BREG0, _NOP = 0x70, b"\x96"
#: DW_OP_const4u and an offset, then DW_OP_form_tls_address or its GNU form.
_THREAD_LOCAL = re.compile(rb"\A\x0c(....)[\x9b\xe0]", re.DOTALL)
#: The number of an address space, DW_OP_swap and DW_OP_xderef. The GPU has a single space.
_ADDRESS_SPACE = re.compile(rb"(?:[\x30-\x34]|\x10[\x00-\x04])\x16\x18")
#: What clang calls the body of a kernel. The kernel's own name goes to a stub that calls it.
_BODY = b"__clang_ocl_kern_imp_"


def fit_for_gdb(elf: bytes) -> bytes:
    patched = bytearray(elf)
    with suppress(Exception):  # On damaged tables pyelftools raises all kinds, and GDB has its own say.
        dwarf: Any = ELFFile(io.BytesIO(elf)).get_dwarf_info(
            relocate_dwarf_sections=False, follow_links=False
        )
        for unit in dwarf.iter_CUs():
            entries = [entry.attributes for entry in unit.iter_DIEs()]
            for offset, data in [*_locations(dwarf, entries), *_kernel_names(dwarf, entries)]:
                patched[offset : offset + len(data)] = data
    return bytes(patched)


def _locations(dwarf: Any, entries: list[Any]) -> Iterator[tuple[int, bytes]]:
    for location in filter(None, (entry.get("DW_AT_location") for entry in entries)):
        if location.form == "DW_FORM_exprloc" and len(location.value) < 0x80:
            yield dwarf.debug_info_sec.global_offset + location.offset + 1, _reworded(location.value)
        elif location.form == "DW_FORM_sec_offset" and dwarf.debug_loc_sec:
            for piece in dwarf.location_lists().get_location_list_at_offset(location.value):
                if code := getattr(piece, "loc_expr", None):
                    end = dwarf.debug_loc_sec.global_offset + piece.entry_offset + piece.entry_length
                    yield end - len(code), _reworded(code)


def _reworded(code: list[int]) -> bytes:
    """Thread-local variables, which `local` ones are too, become offsets from `tp`: GDB would ask Linux."""

    def from_tp(match: re.Match[bytes]) -> bytes:
        offset = int.from_bytes(match[1], "little")
        digits = [offset >> 7 * place & 0x7F | 0x80 * (place < 4) for place in range(5)]
        return bytes([_BREG0 + THREAD_POINTER, *digits])

    return _ADDRESS_SPACE.sub(lambda match: _NOP * len(match[0]), _THREAD_LOCAL.sub(from_tp, bytes(code)))


def _kernel_names(dwarf: Any, entries: list[Any]) -> Iterator[tuple[int, bytes]]:
    """The body and the stub swap names, so that `break KERNEL` stops once, where the variables are."""
    functions = [entry for entry in entries if "DW_AT_calling_convention" in entry and "DW_AT_name" in entry]
    for body in functions:
        name, linked = body["DW_AT_name"], body.get("DW_AT_linkage_name")
        if linked and linked.value == _BODY + name.value and linked.form == name.form == "DW_FORM_strp":
            stubs = [each["DW_AT_name"] for each in functions if each is not body]
            renamed = [(linked, name), *((stub, linked) for stub in stubs if stub.value == name.value)]
            for attribute, text in renamed:
                yield (
                    dwarf.debug_info_sec.global_offset + attribute.offset,
                    text.raw_value.to_bytes(4, "little"),
                )
