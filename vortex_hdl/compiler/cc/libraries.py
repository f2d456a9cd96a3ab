"""The firmware's libraries, each built once and cached by content."""

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from ...files import PACKAGE
from ...tools.cache import cached, digest, digest_sources
from ...tools.progress import progress
from ...tools.toolsets import LLVM
from ..block_order import order_blocks
from ..headers import generated_headers
from .clang import FIRMWARE, RESERVE_T6, assemble, clang, code_flags, header_flags

_API_DIRECTORIES = {
    "2019": ("start", "kernel", "api-2020"),
    "2020": ("start", "kernel", "api-2020"),
    "2.x": ("start", "kernel", "api-2.x"),
}
#: Functions in these directories get the entry of `support/any_mode.h`. They must not call user code.
_ANY_MODE_DIRECTORIES = ("support", "math")

_FLAGS = (
    "-O2", "-ffreestanding", "-fdata-sections", f"-I{FIRMWARE}", f"-ffile-prefix-map={PACKAGE}=vortex_hdl",
    "-fdebug-compilation-dir=.", RESERVE_T6,
)  # fmt: skip

_EXPORTED_FUNCTION = re.compile(
    r"^(?P<head>\s*\.(?:globl|weak)\s+(?P<name>\w+).*Begin function(?s:.*?)^(?P=name):.*\n)"
    r"(?P<body>(?s:.*?))^(?=\.Lfunc_end)",
    re.MULTILINE,
)
_TRANSFER = re.compile(r"^\s+(b\w+|call|tail|jalr|jr)\s", re.MULTILINE)


def support_library() -> Path:
    """An archive of what clang's code calls, string functions and formatting. It needs no start-up code."""
    return _library(("support",), "2.x")


def math_library() -> Path:
    return _library(("math",), "2.x")


def api_library(api: str) -> Path:
    """The start-up code and the functions of one kernel API."""
    return _library(_API_DIRECTORIES[api], "2.x" if api == "2.x" else "2020")


def firmware_digest(api: str) -> str:
    """Changes whenever the same sources could give another program."""
    return _digest((*_API_DIRECTORIES[api], *_ANY_MODE_DIRECTORIES))


@cache
def _digest(directories: tuple[str, ...]) -> str:
    here = Path(__file__).parent
    inputs = [FIRMWARE / name for name in (*directories, "include", "support")]
    sources = digest_sources(here, here.parent / "block_order", *inputs)
    return digest(LLVM.found_version(), sources, *generated_headers().values())


def _library(directories: tuple[str, ...], api: str) -> Path:
    def build(entry: Path) -> None:
        sources = [path for name in directories for path in sorted((FIRMWARE / name).rglob("*.[cS]"))]
        automatic = int(api == "2.x")
        flags = [*header_flags(api), *code_flags(api), *_FLAGS, f"-D__VX_AUTOMATIC={automatic}"]
        LLVM.directory()  # so that an installation shows its own progress first
        with (
            progress(f"Building the device library {directories[-1]}"),
            tempfile.TemporaryDirectory() as scratch,
            ThreadPoolExecutor(os.cpu_count()) as pool,
        ):
            objects = list(pool.map(lambda source: _compile(source, flags, Path(scratch)), sources))
            LLVM.run("llvm-ar", ["rcs", entry / "library.a", *objects])

    return cached("firmware", f"{directories[-1]}-{_digest(directories)}", build) / "library.a"


def _compile(source: Path, flags: list[str], scratch: Path) -> Path:
    output = scratch / f"{source.parent.name}-{source.stem}.o"
    failure = f"Cannot compile {source}"
    if source.suffix == ".S":
        clang([*flags, "-c", source, "-o", output], failure=failure)
        return output
    assembly = order_blocks(clang([*flags, "-S", source, "-o", "-"], failure=failure)[0])
    if source.relative_to(FIRMWARE).parts[0] in _ANY_MODE_DIRECTORIES:
        assembly = _any_mode_macros(tuple(flags)) + _EXPORTED_FUNCTION.sub(_with_any_mode_entry, assembly)
    assemble(assembly, output, failure=failure)
    return output


@cache
def _any_mode_macros(flags: tuple[str, ...]) -> str:
    path = FIRMWARE / "support" / "any_mode.h"
    return clang([*flags, "-E", "-P", "-x", "assembler-with-cpp", path], failure=f"Cannot read {path}")[0]


def _with_any_mode_entry(function: re.Match[str]) -> str:
    head, name, body = function["head"], function["name"], function["body"]
    if not _TRANSFER.search(body):
        return function[0]
    return f"{head}\tany_mode_entry {name}\n{body}\tany_mode_stub {name}\n"
