"""The launch firmware, built once: bitcode to inline into kernels, and objects to link with them."""

from functools import cache
from pathlib import Path

from ...tools.cache import cached, digest, digest_sources
from ...tools.toolsets import LLVM
from .. import builtins
from ..block_order import order_blocks
from ..cc import support_library
from ..cc.clang import TARGET_FLAGS, code_flags, header_flags
from ..cc.libraries import firmware_digest
from ..headers import header_directory
from .descriptor import FIRMWARE

#: Clang optimises nothing, since the IR is not yet what will run. Line tables let a fault name its line.
SPIR_FLAGS = [
    "--no-default-config", "--target=spir", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes",
    "-gdwarf-4", "-gline-tables-only", "-fdebug-compilation-dir=.",
]  # fmt: skip
RISCV_FLAGS = ["--no-default-config", *TARGET_FLAGS, "-c"]

_OPENCL_FLAGS = [
    "-c", "-cl-std=CL3.0", "-cl-no-stdinc", "-include", "opencl-c-base.h",
    "-Xclang", "-cl-ext=-all,+__cl_clang_function_pointers,+cl_khr_subgroups,+__opencl_c_subgroups,"
    "+__opencl_c_atomic_scope_device",
]  # fmt: skip


@cache
def fingerprint() -> str:
    """Changes whenever a program might compile differently."""
    sources = digest_sources(Path(__file__).parent, FIRMWARE)
    return digest(sources, firmware_digest("2.x"), builtins.fingerprint())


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

    return cached("opencl-launch", f"{directories[-1].name}-{fingerprint()}", build) / "launch.bc"


def objects() -> list[Path]:
    def build(entry: Path) -> None:
        flags = [*RISCV_FLAGS, *header_flags("2.x")]
        LLVM.run("clang", [*flags, FIRMWARE / "start.S", "-o", entry / "start.o"])
        printf = LLVM.run(
            "clang", [*flags, *code_flags("2.x"), "-O2", "-S", FIRMWARE / "printf.c", "-o", "-"]
        )
        (entry / "printf.s").write_text(order_blocks(printf.stdout), encoding="utf-8")
        LLVM.run("clang", [*RISCV_FLAGS, entry / "printf.s", "-o", entry / "printf.o"])

    entry = cached("opencl-launch", f"objects-{fingerprint()}", build)
    return [entry / "start.o", entry / "printf.o", support_library()]
