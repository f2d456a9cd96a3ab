"""From a user's sources to a linked program."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...errors import CompileError, InputError
from ...files import PathLike
from ...isa import memory_map
from ...isa.reconvergence import Mode
from ...tools.cache import cached, digest
from ...tools.toolsets import LLVM
from ..block_order import Order
from ..hints import Hints
from ..llvm.process import run_with_llvm
from .clang import APIS, FIRMWARE, OPTIMIZATIONS, code_flags, header_flags
from .libraries import api_library, firmware_digest, math_library, support_library
from .middle import Adapted, adapt_program
from .sources import Source

_MACRO = re.compile(r"[A-Za-z_]\w*(\([^()]*\))?(=.*)?")
#: Vortex 3.0's headers extend those of 2.x. `threadIdx.x` is a property there.
_FLAGS_FOR_3_0 = (f"-isystem{FIRMWARE / 'include' / '3.0'}", "-fdeclspec")


class NeedsHost(InputError):
    """The sources have `__kernel` functions. They make no program, but a module for `compiler.vortex3`."""

    def __init__(self, files: Sequence[Source]) -> None:
        super().__init__(
            "__kernel functions need a host program to launch them; build them for one with "
            "`vortex-hdl cc -o kernel.vxbin`"
        )
        self.files = files


def compile_program(
    sources: PathLike | Iterable[PathLike],
    *,
    api: str = "2.x",
    include_dirs: Iterable[PathLike] = (),
    defines: Iterable[str] = (),
    optimization: str | None = None,
    hints: Hints = Hints.NONE,
) -> bytes:
    """Compiles and links C, C++ and assembly files, and returns an ELF file that runs on any shape.

    `defines` are NAME or NAME=VALUE. A source with its own `_start` replaces the start-up code. Warnings go
    to stderr; errors raise CompileError.
    """
    api = str(api)
    # Older programs widen the thread mask within a function, and new lanes miss what lies on the stack.
    usual = "0" if Hints.DEBUGGER in hints and api == "2.x" else "2"
    optimization = usual if optimization is None else str(optimization)
    flags = _flags(api, include_dirs, defines, optimization)
    flags += ["-g"] * bool(hints & (Hints.DEBUGGER | Hints.SANITIZER)) + ["-D__VX_SANITIZE"] * (
        Hints.SANITIZER in hints
    )
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    files = [Source(path, flags) for path in paths]
    if not files:
        raise InputError("There is no source file to compile")
    if any(file.has_kernels for file in files):
        raise NeedsHost(files)

    def build(directory: Path) -> None:
        _build(files, api, optimization, hints, directory)

    fingerprints = [file.fingerprint() for file in files]
    if None in fingerprints:
        with tempfile.TemporaryDirectory() as scratch:
            build(Path(scratch))
            return _result(Path(scratch))
    key = digest(firmware_digest(api), api, str(hints), os.getcwd(), *flags, *filter(None, fingerprints))
    return _result(cached("programs", key, build))


def _flags(
    api: str, include_dirs: Iterable[PathLike], defines: Iterable[str], optimization: str
) -> list[str]:
    if api not in APIS:
        raise InputError(f"Unknown kernel API {api!r}; the APIs are {', '.join(APIS)}")
    if optimization not in OPTIMIZATIONS:
        raise InputError(f"Unknown optimization level {optimization!r}; use {', '.join(OPTIMIZATIONS)}")
    flags = [f"-O{optimization}"]
    for directory in include_dirs:
        if not os.path.isdir(directory):
            raise InputError(f"Cannot search {directory} for headers: it is not a directory")
        flags.append(f"-I{os.path.abspath(directory)}")
    for definition in defines:
        if not _MACRO.fullmatch(definition):
            raise InputError(f"Cannot define {definition!r}: expected NAME or NAME=VALUE")
        flags.append(f"-D{definition}")
    flags += _FLAGS_FOR_3_0 if api == "2.x" else ()
    # The usual trap, `unimp`, writes to a read-only CSR, which this GPU ignores.
    return [*flags, "-ftrap-function=abort", *header_flags(api), *code_flags(api)]


def _build(files: Sequence[Source], api: str, optimization: str, hints: Hints, directory: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        objects = {file: Path(scratch, f"source-{number}.o") for number, file in enumerate(files, 1)}
        warnings = "".join(
            (file.assemble if file.is_assembly else file.translate)(objects[file]) for file in files
        )
        compiled = [file for file in files if not file.is_assembly]
        adapted = Adapted([], directed=False, any_mode=True, has_collectives=False)
        if compiled:
            adapted = run_with_llvm(
                adapt_program, [objects[file].read_bytes() for file in compiled], optimization,
                automatic=api == "2.x", has_assembly=len(compiled) < len(files),
                sanitized=Hints.SANITIZER in hints,
            )  # fmt: skip
        order = None if api != "2.x" else Order.REQUIRED if adapted.has_collectives else Order.PREFERRED
        if Hints.DEBUGGER in hints and order is Order.PREFERRED:
            order = None  # debug information describes ranges of addresses
        for file, module in zip(compiled, adapted.modules, strict=True):
            warnings += file.generate(module, objects[file], order)
        mode = Mode.AUTOMATIC | Mode.DIRECTED * adapted.directed
        # A `void main` leaves anything in a0, which must not become the exit code.
        result_mask = 0 if "-Wmain-return-type" in warnings else -1
        arguments = [
            "-T", FIRMWARE / "start" / "link.ld", "--gc-sections", "--nmagic", "--discard-locals",
            f"--defsym=__vx_link_address={memory_map.STARTUP_ADDRESS}",
            f"--defsym=__vx_result_mask={result_mask}", f"--defsym=__vx_mode={mode:d}",
            *["--wrap=vx_spawn_threads"] * (Hints.ITEMS in hints and api == "2.x"),
            "-o", directory / "program.elf", *(path.name for path in objects.values()),
            api_library(api), support_library(any_mode=adapted.any_mode),
        ]  # fmt: skip
        result = LLVM.run("ld.lld", arguments, cwd=Path(scratch), check=False)
        if "undefined symbol" in result.stderr:
            # The largest library is built only once a program needs it.
            result = LLVM.run(
                "ld.lld",
                [*arguments, math_library(any_mode=adapted.any_mode)],
                cwd=Path(scratch),
                check=False,
            )
    if result.returncode:
        raise CompileError(f"Cannot link the program:\n{warnings}{result.stderr.rstrip()}")
    (directory / "warnings.txt").write_text(warnings + result.stderr, encoding="utf-8")


def _result(directory: Path) -> bytes:
    sys.stderr.write((directory / "warnings.txt").read_text(encoding="utf-8"))
    return (directory / "program.elf").read_bytes()
