"""Loads libLLVM, and calls its C functions: `api.GetOperand(value, 0)` is LLVMGetOperand."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ...errors import ToolError
from ...tools.toolsets import LLVM

# Before the colon is the result. A reference is `p`, text `s`, an int `i`, a size `z`, and 64 bits `q`.
_C_TYPES = {
    "v": None, "p": ctypes.c_void_p, "s": ctypes.c_char_p, "i": ctypes.c_int, "z": ctypes.c_size_t,
    "q": ctypes.c_uint64,
}  # fmt: skip
_SIGNATURES = {
    name: signature
    for line in Path(__file__).with_name("signatures.txt").read_text().splitlines()
    if line and not line.startswith("#")
    for signature, *names in [line.split()]
    for name in names
}

#: What LLVM has reported as errors. The caller of a function that failed takes them.
errors: list[str] = []


@cache
def library() -> ctypes.CDLL:
    directory = (LLVM.directory() / "clang").resolve().parent.parent / "lib"
    major = LLVM.version.partition(".")[0]
    paths = [*directory.glob(f"libLLVM-{major}.*"), *directory.glob("libLLVM.*"), directory / "libLLVM.so"]
    try:
        return ctypes.CDLL(str(paths[0]))
    except OSError as error:
        raise ToolError(f"The compiler needs LLVM {major} as a shared library: {error}") from None


class _Api:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = library()[f"LLVM{name}"]
        result, _, parameters = _SIGNATURES[name].partition(":")
        function.restype, function.argtypes = _C_TYPES[result], [_C_TYPES[letter] for letter in parameters]
        setattr(self, name, function)
        return function


api = _Api()


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
def _note_diagnostic(diagnostic: int, _: int) -> None:
    if api.GetDiagInfoSeverity(diagnostic) == 0:
        errors.append(decoded(api.GetDiagInfoDescription(diagnostic)))


@cache
def context() -> int:
    """The one context. Nothing is ever freed, since the process is short."""
    made = api.ContextCreate()
    api.ContextSetDiagnosticHandler(made, ctypes.cast(_note_diagnostic, ctypes.c_void_p), None)
    return made


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decoded(text: bytes | None) -> str:
    return (text or b"").decode(errors="surrogateescape")


def counted(text: str) -> tuple[bytes, int]:
    """A text and its length, as two arguments."""
    return encoded(text), len(encoded(text))


def array(items: Sequence[int]) -> tuple[Any, int]:
    """References and their count, as two arguments."""
    return (ctypes.c_void_p * len(items))(*items), len(items)


def filled(fill: Callable[[Any], object], count: int) -> list[int]:
    """The references that a function writes to an array."""
    items = (ctypes.c_void_p * count)()
    fill(items)
    return [item or 0 for item in items]


def text_of(getter: Callable[..., int | None], reference: int) -> str:
    """For the functions that return a text's address, and write its length."""
    length = ctypes.c_size_t()
    address = getter(reference, ctypes.byref(length))
    return decoded(ctypes.string_at(address, length.value)) if address else ""


def chain(first: int | None, following: Callable[[int], int | None]) -> Iterator[int]:
    while first:
        yield first
        first = following(first)
