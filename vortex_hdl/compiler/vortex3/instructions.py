"""Inline assembly that means something else here. firmware/opencl/launch/vortex3.cl has its stand-ins."""

import re

from ...errors import CompileError
from ...isa.csrs import Csr
from ...isa.instructions import BY_NAME
from ..headers import instruction_text
from ..llvm import Builder, Function, Module, Type, Value
from ..vortex_names import BLOCK_CSRS

_READS = {number: f"__read_{name}" for name, number in (BLOCK_CSRS | {"MSCRATCH": Csr.MSCRATCH}).items()}
#: These tell nothing of where a thread runs.
_SIZES = (Csr.NUM_THREADS, Csr.NUM_WARPS, Csr.NUM_CORES)
_READ = "csrr $0, $1"
_SEES_HARDWARE = re.compile(r"\bcsr|\.insn")


def _text(name: str) -> str:
    """As vx_intrinsics.h has it, without its spaces."""
    return instruction_text(BY_NAME[name]).replace("rs1", "$0").replace("rs2", "$1").replace(" ", "")


def firmware(module: Module, name: str, result: Type, *parameters: Type) -> Function:
    function = module.find(name) or module.add_function(name, Type.function(result, parameters))
    function.attributes().add("convergent", "nounwind")
    return function


def replace(module: Module) -> None:
    for function in module.definitions:
        for instruction in function.instructions:
            if instruction.assembly:
                _replace(module, instruction, instruction.assembly)


def _replace(module: Module, statement: Value, text: str) -> None:
    builder, word = Builder(statement), Type.integer()
    csr, bare = _csr_read_by(statement), text.replace(" ", "")
    if csr is not None and csr in _READS and statement.type == word:
        statement.replace(builder.call(firmware(module, _READS[csr], word)))
    elif bare == _text("bar"):
        builder.call(firmware(module, "__numbered_barrier", Type.void(), word, word), *statement.arguments)
        statement.erase()
    elif refused := [name for name in ("tmc", "wspawn") if bare == _text(name)]:
        raise CompileError(
            f"A __kernel function cannot use vx_{refused[0]}: its threads go on to run other blocks. "
            "To end a thread, return from the kernel"
        )


def mark_hardware(module: Module) -> None:
    """A kernel that can tell which lane or warp it runs on must cooperate."""
    for statement in [each for function in module.definitions for each in function.instructions]:
        if _SEES_HARDWARE.search(statement.assembly or "") and _csr_read_by(statement) not in _SIZES:
            Builder(statement).call(firmware(module, "__sees_hardware", Type.void()))


def _csr_read_by(statement: Value) -> int | None:
    return statement.operand(0).number if statement.assembly == _READ else None
