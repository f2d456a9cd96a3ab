"""The launch firmware, built once: bitcode to inline into kernels, and objects to link with them."""

from functools import cache
from pathlib import Path

from .. import builtins
from ..block_order import order_blocks
from ..cache import cached, digest, digest_sources
from ..cc import support_library
from ..cc.clang import TARGET_FLAGS, code_flags, header_flags
from ..cc.libraries import firmware_digest
from ..headers import header_directory
from ..tools import LLVM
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


def bitcode() -> Path:
    return _built() / "launch.bc"


def objects() -> list[Path]:
    return [_built() / "start.o", _built() / "printf.o", support_library()]


def _built() -> Path:
    return cached("opencl-launch", fingerprint(), _build)


def _build(directory: Path) -> None:
    headers = f"-I{header_directory()}"
    # As one unit, in which the files that come later use the functions of work_item.cl.
    others = sorted(path.name for path in FIRMWARE.glob("*.cl") if path.stem != "work_item")
    includes = [word for name in ["work_item.cl", *others] for word in ("-include", name)]
    unit = directory / "unit.bc"
    LLVM.run(
        "clang", [*SPIR_FLAGS, *_OPENCL_FLAGS, headers, *includes, "-x", "cl", "-", "-o", unit], cwd=FIRMWARE
    )
    LLVM.run("llvm-link", [unit, *sorted(FIRMWARE.glob("*.ll")), "-o", directory / "launch.bc"])
    unit.unlink()
    LLVM.run("clang", [*RISCV_FLAGS, headers, FIRMWARE / "start.S", "-o", directory / "start.o"])
    flags = [*RISCV_FLAGS, *header_flags("2.x"), *code_flags("2.x"), "-O2", "-S"]
    assembly = LLVM.run("clang", [*flags, FIRMWARE / "printf.c", "-o", "-"]).stdout
    (directory / "printf.s").write_text(order_blocks(assembly))
    LLVM.run("clang", [*RISCV_FLAGS, directory / "printf.s", "-o", directory / "printf.o"])
