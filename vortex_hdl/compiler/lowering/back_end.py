"""From RISC-V IR to an ELF file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...tools.toolsets import LLVM
from .. import target
from ..block_order import order_blocks
from ..cc.libraries import math_library
from . import entries, library
from .binary import Binary, BuildError, Kernel, Kind
from .descriptor import FIRMWARE
from .pipeline import Lowered
from .stack_usage import Image

#: The stack of a kernel whose need cannot be known, because it is recursive.
RECURSIVE_STACK_BYTES = 8192

_TARGET = [f"-mattr={target.FEATURES}", f"-target-abi={target.ABI}"]
# With interprocedural register allocation, an entry saves no registers.
_CODE = [*_TARGET, "-O2", "-enable-ipra", *target.CODE_GENERATOR_OPTIONS]
_ASSEMBLY = [*_TARGET, f"-triple={target.TRIPLE}", "-filetype=obj"]


def _run(program: str, arguments: Sequence[str | Path], scratch: Path) -> str:
    """A step's output. Its complaints are about the user's program, and so are a build log."""
    result = LLVM.run(program, arguments, cwd=scratch, check=False)
    if result.returncode:
        complaint = result.stderr.partition("PLEASE submit")[0]
        raise BuildError(complaint or f"error: {program} ended with status {result.returncode}\n")
    return result.stdout


def generate(lowered: Lowered, scratch: Path, native: Sequence[Path] = ()) -> Binary:
    """`native` are further objects and archives to link."""
    (scratch / "program.bc").write_bytes(lowered.bitcode)
    frames = ["-force-dwarf-frame-section"] * lowered.debugged
    assembly = _run("llc", [*_CODE, *frames, "program.bc", "-o", "-"], scratch)
    # Debug information describes ranges of addresses, which another order would tear apart.
    assembly = assembly if lowered.debugged else order_blocks(assembly)
    (scratch / "program.s").write_bytes(assembly.encode())
    _run("llvm-mc", [*_ASSEMBLY, "program.s", "-o", "program.o"], scratch)
    script = ["-T", FIRMWARE / "link.ld", "--gc-sections", "--nmagic"]
    arguments = [*script, "-o", "program.elf", "program.o", *library.objects(), *native]
    try:
        _run("ld.lld", arguments, scratch)
    except BuildError:
        # The largest library is built only once a program needs it.
        _run("ld.lld", [*arguments, math_library()], scratch)

    elf = (scratch / "program.elf").read_bytes()
    image = Image(elf)
    kernels = {kernel.name: _located(kernel, image) for kernel in lowered.kernels}
    return Binary(Kind.EXECUTABLE, elf, kernels=kernels)


def _located(kernel: Kernel, image: Image) -> Kernel:
    addresses = [image.addresses[symbol] for symbol in entries.entry_symbols(kernel)]
    needs = [image.stack_bytes(address) for address in addresses]
    stack = max(need.size for need in needs)
    if kernel.cooperative:
        stack += image.stack_bytes(image.addresses[entries.DISPATCHER]).size
    recursive = any(need.recursive for need in needs)
    return replace(
        kernel, entry=addresses[0], large_entry=addresses[1] if addresses[1:] else 0,
        private_bytes=stack + recursive * RECURSIVE_STACK_BYTES, recursive=recursive,
    )  # fmt: skip
