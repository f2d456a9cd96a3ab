"""The features that clang compiles and this GPU lacks. Each is a build error that names its line."""

from collections.abc import Iterable
from typing import NoReturn

from ..llvm import Module, Op, Value
from ..llvm.api import api, text_of
from ..lowering.binary import BuildError
from ..lowering.pipeline import kernels_of
from .parameters import sized_by_launch, users_of


def check(module: Module) -> None:
    for instruction in (each for function in module.definitions for each in function.instructions):
        if instruction.assembly and instruction.assembly.strip():
            _refuse(instruction, f"this GPU has no inline PTX: {instruction.assembly.strip()[:60]!r}")
        if instruction.op == Op.ALLOCA and instruction.operand(0).number is None:
            _refuse(instruction, "this GPU has no arrays of variable length")
    uses = (
        user
        for variable in sized_by_launch(module)
        if "__cuda" not in variable.name
        for user in users_of(variable)
    )
    refuse_outside_kernels(module, uses, "`extern __shared__`")


def refuse_outside_kernels(module: Module, instructions: Iterable[Value], what: str) -> None:
    """All that can be inlined has been."""
    kernels = set(kernels_of(module))
    for instruction in instructions:
        if instruction.block.function not in kernels:
            _refuse(
                instruction, f"a function that is recursive or called through a pointer cannot use {what}"
            )


def _refuse(instruction: Value, reason: str) -> NoReturn:
    place = instruction if api.InstructionGetDebugLoc(instruction) else instruction.block.function
    raise BuildError(
        f"{text_of(api.GetDebugLocFilename, place)}:{api.GetDebugLocLine(place)}: error: {reason}"
    )
