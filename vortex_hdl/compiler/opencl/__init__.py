"""The OpenCL C compiler: stock clang and LLVM, with a few rewrites of the IR between them.

    source --front_end--> SPIR IR --linker--> one module with the built-ins --lowering--> RISC-V IR
    with an entry for each kernel --back_end--> ELF

`spirv` is a second front end. `docs/launch.md` gives the reasons for each step.
"""

from dataclasses import replace

from .binary import Argument, Binary, BuildError, Kernel, Kind, Space
from .front_end import EXTENSIONS, FEATURES, compile_source
from .library import fingerprint
from .linker import link
from .spirv import translate_spirv

__all__ = [
    "EXTENSIONS", "FEATURES", "Argument", "Binary", "BuildError", "Kernel", "Kind", "Space", "build",
    "compile_source", "fingerprint", "link", "translate_spirv",
]  # fmt: skip


def build(source: str | bytes, options: str = "", *, name: str = "program.cl") -> Binary:
    """Compiles and links one source, which the log calls `name`."""
    unit = compile_source(source, options, name=name)
    try:
        return replace(link([unit]), log=unit.log)
    except BuildError as error:
        raise BuildError(f"{unit.log}{error}") from None
