"""The front ends for OpenCL C and SPIR-V, and the calls that build a program from them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import CompileError
from ..hints import Hints
from ..lowering import linker
from ..lowering.binary import Argument, Binary, BuildError, Kernel, Kind, Space
from ..lowering.library import fingerprint
from .front_end import EXTENSIONS, FEATURES, compile_source
from .options import creates_library
from .spirv import translate_spirv

__all__ = [
    "EXTENSIONS", "FEATURES", "Argument", "Binary", "BuildError", "Kernel", "Kind", "Space", "build",
    "compile_source", "fingerprint", "link", "translate_spirv",
]  # fmt: skip


def link(inputs: Sequence[Binary], options: str = "", *, hints: Hints = Hints.NONE) -> Binary:
    try:
        return linker.link(inputs, as_library=creates_library(options), hints=hints)
    except CompileError as error:
        raise BuildError(str(error)) from None


def build(
    source: str | bytes,
    options: str = "",
    *,
    name: str = "program.cl",
    directory: Path | None = None,
    hints: Hints = Hints.NONE,
) -> Binary:
    """Compiles and links one source, which the log calls `name`."""
    unit = compile_source(
        source, options + hints.opencl_options if hints else options, name=name, directory=directory
    )
    try:
        return replace(link([unit], hints=hints), log=unit.log)
    except BuildError as error:
        raise BuildError(f"{unit.log}{error}") from None
