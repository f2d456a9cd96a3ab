"""From RISC-V IR to an ELF file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...tools.toolsets import LLVM
from ..block_order import order_blocks
from . import entries, library
from .binary import Binary, BuildError, Kernel, Kind
from .descriptor import FIRMWARE, SCHEDULER_BYTES
from .lowering import Lowered
from .stack_usage import Image

#: The stack of a kernel whose need cannot be known, because it is recursive.
RECURSIVE_STACK_BYTES = 8192

_TARGET = ["-mattr=+m,+a,+f,+zicond,+zacas,+relax", "-target-abi=ilp32f"]
# Copies of a join block would keep lanes apart, and ordering needs every block to say where it goes.
_CODE = [
    "-O2",
    "-disable-early-taildup",
    "-disable-tail-duplicate",
    "-tail-dup-placement=false",
    "-trap-unreachable",
]
# Every instruction takes an issue slot, so counting and branching are worth saving in a short loop.
_UNROLLING = [
    "-unroll-runtime",
    "-unroll-allow-partial",
    "-unroll-partial-threshold=60",
    "-unroll-max-count=4",
]
# There is no C library, so a loop must not turn into a call of one of its functions.
_OPTIMISATION = ["-passes=internalize,globaldce,default<O2>", "-disable-simplify-libcalls"]

_ENTRY_PROLOGUE = re.compile(
    r'^(?P<start>(?:\S+\.(?:entry|context)"?|__run_groups|__run_contexts):.*\n'
    r"(?:(?!\.Lfunc_end|\taddi\tsp,).*\n)*\taddi\tsp, sp, -\d+\n(?:\s*\.(?:cfi_|loc|Ltmp).*\n)*)"
    r"(?:\tf?sw\t(?:ra|f?s\d+), \d+\(sp\).*\n)+",
    re.MULTILINE,
)


def run(program: str, arguments: Sequence[str | Path], scratch: Path) -> str:
    """A step's output. Its complaints are about the user's program, and so are a build log."""
    result = LLVM.run(program, arguments, cwd=scratch, check=False)
    if result.returncode:
        complaint = result.stderr.partition("PLEASE submit")[0]
        raise BuildError(complaint or f"error: {program} ended with status {result.returncode}\n")
    return result.stdout


def generate(lowered: Lowered, scratch: Path) -> Binary:
    roots = [symbol for kernel in lowered.kernels for symbol in entries.entry_symbols(kernel)]
    if any(kernel.cooperative for kernel in lowered.kernels):
        roots += entries.DISPATCHERS
    (scratch / "roots").write_bytes("\n".join(roots).encode())
    (scratch / "lowered.ll").write_bytes(lowered.text.encode())
    optimise = [*_OPTIMISATION, "-internalize-public-api-file=roots", "lowered.ll", "-o", "program.bc"]
    run("opt", [*_TARGET, *_UNROLLING, *optimise], scratch)
    assembly = run("llc", [*_TARGET, *_CODE, "program.bc", "-o", "-"], scratch)
    assembly = order_blocks(_without_saves(assembly))
    (scratch / "program.s").write_bytes((assembly + _window(lowered.local_offsets)).encode())
    run("clang", [*library.RISCV_FLAGS, "program.s", "-o", "program.o"], scratch)
    script = ["-T", FIRMWARE / "link.ld", "--gc-sections", "--nmagic"]
    run("ld.lld", [*script, "program.o", *library.objects(), "-o", "program.elf"], scratch)

    elf = (scratch / "program.elf").read_bytes()
    image = Image(elf)
    kernels = {kernel.name: _located(kernel, image) for kernel in lowered.kernels}
    return Binary(Kind.EXECUTABLE, elf, kernels=kernels)


def _without_saves(assembly: str) -> str:
    """An entry never returns, yet LLVM's prologue saves its caller's registers: up to 25 stores a context."""
    return _ENTRY_PROLOGUE.sub(lambda found: found["start"], assembly)


def _window(offsets: dict[str, int]) -> str:
    """Assembly that gives the local variables their offsets from tp."""
    lines = ['.section .tbss,"awT",@nobits', f"{entries.WINDOW}:", ".zero 4"]
    lines += [f".set {symbol}, {entries.WINDOW} + {offset}" for symbol, offset in offsets.items()]
    return "\n" + "\n".join(lines) + "\n"


def _located(kernel: Kernel, image: Image) -> Kernel:
    addresses = [image.addresses[symbol] for symbol in entries.entry_symbols(kernel)]
    needs = [image.stack_bytes(address) for address in addresses]
    stack = max(need.size for need in needs)
    if kernel.cooperative:
        stack += image.stack_bytes(image.addresses[entries.GROUP_DISPATCHER]).size
        assert image.stack_bytes(image.addresses[entries.CONTEXT_DISPATCHER]).size <= SCHEDULER_BYTES
    recursive = any(need.recursive for need in needs)
    return replace(
        kernel, entry=addresses[0], context_entry=addresses[1] if kernel.cooperative else 0,
        private_bytes=stack + recursive * RECURSIVE_STACK_BYTES, recursive=recursive,
    )  # fmt: skip
