"""The firmware's libraries, each built once and cached by content."""

import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from ...files import PACKAGE
from ...tools.cache import cached, digest, digest_sources
from ...tools.progress import progress
from ...tools.toolsets import LLVM
from ..block_order import Order
from ..headers import generated_headers
from ..llvm.process import run_with_llvm
from .clang import FIRMWARE, clang, code_flags, generate_code, header_flags
from .middle import adapt_library

_API_DIRECTORIES = {
    "2019": ("start", "kernel", "api-2020"),
    "2020": ("start", "kernel", "api-2020"),
    "2.x": ("start", "kernel", "api-2.x"),
}
_COMMON_DIRECTORIES = ("support", "math")

_FLAGS = (
    "-O2", "-ffreestanding", "-fdata-sections", f"-I{FIRMWARE}", f"-ffile-prefix-map={PACKAGE}=vortex_hdl",
    "-fdebug-compilation-dir=.",
)  # fmt: skip


def support_library(*, any_mode: bool = False) -> Path:
    """An archive of what clang's code calls, string functions and formatting. It needs no start-up code.

    With `any_mode`, its functions are right in explicit mode too. They must not call user code.
    """
    return _library(("support",), "2.x", any_mode)


def math_library(*, any_mode: bool = False) -> Path:
    return _library(("math",), "2.x", any_mode)


def api_library(api: str) -> Path:
    """The start-up code and the functions of one kernel API."""
    return _library(_API_DIRECTORIES[api], "2.x" if api == "2.x" else "2020")


def firmware_digest(api: str) -> str:
    """Changes whenever the same sources could give another program."""
    return _digest((*_API_DIRECTORIES[api], *_COMMON_DIRECTORIES))


@cache
def _digest(directories: tuple[str, ...]) -> str:
    here = Path(__file__).parent
    inputs = [FIRMWARE / name for name in (*directories, "include", "support")]
    parts = [
        here.parent / name
        for name in (
            "cc",
            "block_order",
            "hints",
            "llvm",
            "reconvergence",
            "graphs.py",
            "spelling.py",
            "target.py",
        )
    ]
    sources = digest_sources(*parts, *inputs)
    return digest(LLVM.found_version(), sources, *generated_headers().values())


def _library(directories: tuple[str, ...], api: str, any_mode: bool = False) -> Path:
    def build(entry: Path) -> None:
        sources = [path for name in directories for path in sorted((FIRMWARE / name).rglob("*.[cS]"))]
        LLVM.directory()  # so that an installation shows its own progress first
        with progress(f"Building the device library {directories[-1]}"):
            compile_firmware(sources, api, entry / "library.a", any_mode=any_mode)

    key = f"{directories[-1]}{'-any-mode' * any_mode}-{_digest(directories)}"
    return cached("firmware", key, build) / "library.a"


def compile_firmware(sources: Sequence[Path], api: str, archive: Path, *, any_mode: bool = False) -> None:
    flags = [*header_flags(api), *code_flags(api), *_FLAGS, f"-D__VX_AUTOMATIC={int(api == '2.x')}"]
    in_c = [source for source in sources if source.suffix == ".c"]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = {source: Path(scratch, f"{source.parent.name}-{source.stem}.o") for source in sources}

        def translate(source: Path) -> None:
            # A debugger must know where blockIdx and its like lie.
            kind = ["-emit-llvm"] * (source in in_c) + ["-g"] * (source.name == "spawn.c")
            clang([*flags, *kind, "-c", source, "-o", objects[source]], failure=f"Cannot compile {source}")

        def generate(source: Path, module: bytes) -> None:
            generate_code(
                module, flags, objects[source], failure=f"Cannot compile {source}", order=Order.REQUIRED
            )

        list(pool.map(translate, sources))
        modules = run_with_llvm(
            adapt_library, [objects[source].read_bytes() for source in in_c], any_mode=any_mode
        )
        list(pool.map(generate, in_c, modules))
        LLVM.run("llvm-ar", ["rcs", archive, *objects.values()])
