"""A user's source file, and how it becomes an object file."""

import codecs
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ...errors import CompileError, InputError
from ...files import PathLike, read_bytes
from ..block_order import Order
from ..vortex_names import KERNEL_ANNOTATION
from .clang import clang, generate_code

SOURCE_LIMIT = 1 << 26

_LANGUAGES = {
    ".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".c++": "c++",
    ".s": "assembler", ".asm": "assembler", ".sx": "assembler-with-cpp",
}  # fmt: skip
#: In lower case; a file's own may be in either.
SOURCE_SUFFIXES = frozenset(_LANGUAGES)

_PREPROCESSOR_DIRECTIVE = re.compile(rb"^\s*#(include\s*[<\"]|define\s+\w|ifn?def\s+\w)", re.MULTILINE)
_ASSEMBLER_INCLUSION = re.compile(r"\.(incbin|include)\b")


class Source:
    """`flags` are the options of the whole program."""

    def __init__(self, path: PathLike, flags: Sequence[str]) -> None:
        name = os.fspath(path)
        self._data = read_bytes(name, limit=SOURCE_LIMIT).removeprefix(codecs.BOM_UTF8)
        if self._data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"{name} is UTF-16 text; save it as UTF-8")
        self._suffix = Path(name).suffix
        if self._suffix.lower() not in _LANGUAGES:
            raise InputError(
                f"{name} is not C, C++ or assembly: its name must end in one of {', '.join(_LANGUAGES)}"
            )
        self._language = "c++" if self._suffix == ".C" else _LANGUAGES[self._suffix.lower()]
        if self._language == "assembler" and (
            self._suffix == ".S" or _PREPROCESSOR_DIRECTIVE.search(self._data)
        ):
            self._language = "assembler-with-cpp"
        # clang would take a leading - for an option, and a leading @ for a file of options.
        self._name = os.path.join(os.curdir, name) if name.startswith(("-", "@")) else name
        self._failure = f"Cannot compile {name}"
        self._flags = [*flags, f"-Wa,-I{Path(name).parent}"] if "," not in name else list(flags)

    @cached_property
    def _preprocessed(self) -> str | None:
        if self._language == "assembler":
            return self._data.decode(errors="replace")
        try:
            return clang([*self._arguments(), "-E"], failure=self._failure)[0]
        except CompileError:
            return None

    @property
    def has_kernels(self) -> bool:
        """Whether it has `__kernel` functions of Vortex 3.0."""
        return f'annotate("{KERNEL_ANNOTATION}")' in (self._preprocessed or "")

    def fingerprint(self) -> bytes | None:
        """Text that changes whenever the object file would, or None if there is none."""
        if (text := self._preprocessed) is None:
            return None
        # The assembler reads files that the preprocessor knows nothing of, and bytes that are not UTF-8
        # have all become one character.
        if _ASSEMBLER_INCLUSION.search(text) or "\N{REPLACEMENT CHARACTER}" in text:
            return None
        return os.fsencode(self._name) + b"\0" + text.encode() + b"\0" + self._data

    @property
    def is_assembly(self) -> bool:
        return self._language.startswith("assembler")

    def translate(self, output: Path) -> str:
        """Writes the unoptimised bitcode of C or C++, and returns the warnings."""
        arguments = [*self._arguments(), "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", output]
        return clang(arguments, failure=self._failure)[1]

    def generate(self, bitcode: bytes, output: Path, order: Order | None) -> str:
        try:
            return generate_code(bitcode, self._flags, output, failure=self._failure, order=order)
        except CompileError:
            # Only a compilation in one step can name the line of faulty inline assembly.
            clang([*self._arguments(), "-c", "-o", output], failure=self._failure)
            raise

    def _arguments(self) -> list[str]:
        return [*self._flags, "-x", self._language, self._name]

    def assemble(self, output: Path) -> str:
        # A `_start` that its author did not export is still meant to be the entry.
        exported = b".globl _start\n" if re.search(rb"^\s*_start\s*:", self._data, re.MULTILINE) else b""
        if self._language == "assembler-with-cpp":
            prelude = output.with_suffix(".h")
            prelude.write_bytes(exported)
            arguments = ["-include", prelude, *self._arguments()]
        else:
            # The assembler takes no byte order mark, so it gets a copy that names the original.
            copy = output.with_suffix(".s")
            quoted = os.fsencode(self._name).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
            copy.write_bytes(b'# 1 "%b"\n%b\n%b' % (quoted, self._data, exported))
            arguments = [*self._flags, copy]
        try:
            return clang([*arguments, "-c", "-o", output], failure=self._failure)[1]
        except CompileError:
            # LLVM fails to make a line table for a file in which every instruction is an .insn.
            return clang([*arguments, "-g0", "-c", "-o", output], failure=self._failure)[1]
