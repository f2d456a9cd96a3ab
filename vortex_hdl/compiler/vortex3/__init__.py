"""The front end for Vortex 3.0's `__kernel` functions.

Clang compiles them for RISC-V as it does any C++ for `cc`, so that inline assembly and the C library work.
The lowering then gives them their grid, which Vortex does in hardware.
"""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...isa.memory_map import STACK_STRIDE
from ...tools.cache import cached, digest, digest_sources
from ..cc.libraries import api_library
from ..cc.sources import Source
from ..hints import Hints
from ..llvm.process import run_with_llvm
from ..lowering import back_end, library
from ..lowering.binary import Binary
from .adapting import lower
from .entry import CONSTRUCTORS

__all__ = ["CONSTRUCTORS", "compile_module"]


def compile_module(files: Sequence[Source], hints: Hints = Hints.NONE) -> bytes:
    """Returns what `vx_module_load_file` reads. Warnings go to stderr; errors raise CompileError."""
    with tempfile.TemporaryDirectory() as scratch:
        objects = {file: Path(scratch, f"source-{number}.o") for number, file in enumerate(files, 1)}
        for file, path in objects.items():
            sys.stderr.write((file.assemble if file.is_assembly else file.translate)(path))

        def build(entry: Path) -> None:
            bitcode = [path.read_bytes() for file, path in objects.items() if not file.is_assembly]
            native = [path for file, path in objects.items() if file.is_assembly]
            lowered = run_with_llvm(lower, bitcode, hints)
            binary = back_end.generate(lowered, Path(scratch), [*native, api_library("2.x")])
            (entry / "module").write_bytes(_with_full_stacks(binary).to_bytes())

        contents = [path.read_bytes() for path in objects.values()]
        key = digest(library.fingerprint(), digest_sources(Path(__file__).parent), str(hints), *contents)
        return (cached("vortex-modules", key, build) / "module").read_bytes()


def _with_full_stacks(binary: Binary) -> Binary:
    """At least Vortex's, since the measure misses `alloca`, and the library's calls through pointers."""
    kernels = {
        name: replace(kernel, private_bytes=max(kernel.private_bytes + STACK_STRIDE // 4, STACK_STRIDE))
        for name, kernel in binary.kernels.items()
    }
    return replace(binary, kernels=kernels)
