"""The launch firmware, built once: bitcode to inline into kernels, and objects to link with them."""

from functools import cache
from pathlib import Path

from ...tools.cache import cached, digest, digest_sources
from ...tools.toolsets import LLVM
from .. import builtins
from ..cc import support_library
from ..cc.libraries import compile_firmware, firmware_digest
from ..headers import header_directory
from ..llvm.process import preparations
from .descriptor import FIRMWARE

#: Clang optimises nothing, since the IR is not yet what will run. Line tables let a fault name its line.
SPIR_FLAGS = [
    "--no-default-config", "--target=spir", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes",
    "-gdwarf-4", "-gline-tables-only", "-fdebug-compilation-dir=.",
]  # fmt: skip

_OPENCL_FLAGS = [
    "-c", "-cl-std=CL3.0", "-cl-no-stdinc", "-include", "opencl-c-base.h",
    "-Xclang", "-cl-ext=-all,+__cl_clang_function_pointers,+cl_khr_subgroups,+__opencl_c_subgroups,"
    "+__opencl_c_atomic_scope_device,+cl_khr_fp64,+__opencl_c_fp64,+cl_khr_fp16",
]  # fmt: skip


@cache
def fingerprint() -> str:
    """Changes whenever a program might compile differently."""
    sources = digest_sources(
        FIRMWARE, *(Path(__file__).parent.with_name(name) for name in ("lowering", "opencl"))
    )
    return digest(sources, firmware_digest("2.x"), builtins.fingerprint())


@cache
def _firmware_digest() -> str:
    return digest(digest_sources(FIRMWARE, Path(__file__)), firmware_digest("2.x"))


preparations.extend([_firmware_digest, builtins.fingerprint])


def bitcode(*, for_spirv: bool) -> Path:
    """SPIR-V can ask for many more functions than OpenCL C, and they take a while to compile."""
    directories = [FIRMWARE, FIRMWARE / "spirv"][: 1 + for_spirv]

    def build(entry: Path) -> None:
        # One unit, in which each file may use the functions and macros of those before it.
        sources = [path for directory in directories for path in sorted(directory.glob("*.cl"))]
        sources.sort(key=lambda path: path.stem != "work_item")
        includes = [word for path in sources for word in ("-include", path.relative_to(FIRMWARE))]
        unit = entry / "unit.bc"
        flags = [*SPIR_FLAGS, *_OPENCL_FLAGS, f"-I{header_directory()}", *includes]
        LLVM.run("clang", [*flags, "-x", "cl", "-", "-o", unit], cwd=FIRMWARE)
        written_in_ir = [path for directory in directories for path in sorted(directory.glob("*.ll"))]
        LLVM.run("llvm-link", [unit, *written_in_ir, "-o", entry / "launch.bc"])
        unit.unlink()

    return cached("opencl-launch", f"{directories[-1].name}-{_firmware_digest()}", build) / "launch.bc"


def objects() -> list[Path]:
    def build(entry: Path) -> None:
        compile_firmware([FIRMWARE / "start.S", *sorted(FIRMWARE.glob("*.c"))], "2.x", entry / "launch.a")

    return [cached("opencl-launch", f"objects-{_firmware_digest()}", build) / "launch.a", support_library()]
