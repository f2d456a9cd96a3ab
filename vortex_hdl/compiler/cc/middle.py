"""Between clang's front end and its code generator: optimises C's modules, and adapts them to lanes."""

from collections.abc import Sequence
from typing import NamedTuple

from ...isa.csrs import Csr
from ..hints.accesses import mark_atomics, mark_copies
from ..hints.variables import mark_variables
from ..llvm import Module, Op, Value
from ..reconvergence import meetings
from ..reconvergence.program import Program
from ..spelling import call_by_ascii_names
from ..target import FEATURES
from . import explicit

#: The code generator calls these by name, and a static function of the same name would capture the call.
_CALLED_BY_NAME = ("memcpy", "memmove", "memset")


class Adapted(NamedTuple):
    modules: list[bytes]
    #: Whether the compiler has seen every loop, so that the warps can be directed.
    directed: bool
    #: Whether the libraries may be called in explicit mode.
    any_mode: bool
    #: Whether its results depend on where lanes meet.
    has_collectives: bool


def adapt_program(
    bitcode: Sequence[bytes],
    optimization: str,
    *,
    automatic: bool,
    has_assembly: bool,
    sanitized: bool = False,
) -> Adapted:
    modules = [Module.read(each) for each in bitcode]
    for module in modules if sanitized else ():
        mark_variables(module)
        mark_copies(module)
    meetings.anchor_loops(modules)
    for module in modules:
        for function in filter(None, map(module.find, _CALLED_BY_NAME)):
            if function.is_local:
                function.rename(f"{function.name}.static")
        module.optimise(f"default<O{optimization.replace('g', '1')}>", FEATURES, unroll=optimization in "23s")
    program = Program(modules)
    statements = [
        each for instructions in program.instructions.values() for each in instructions if each.assembly
    ]
    has_assembly |= any(module.assembly or module.find("_start") for module in modules)
    # Assembly with a label may loop.
    directed = not has_assembly and not any(
        each.op == Op.CALL and ":" in (each.assembly or "") for each in statements
    )
    sets_mode = any(map(_names_the_mode, statements))
    directed &= automatic and not sets_mode
    collectives = meetings.has_collectives(program)
    if automatic:
        meetings.direct_program(modules, directed=directed)
    else:
        for module in modules:
            explicit.avoid_added_branches(module)
    for module in modules:
        if sanitized:
            mark_atomics(module)
        call_by_ascii_names(module)
        module.verify("the compiler made a faulty module")
    any_mode = not automatic or has_assembly or sets_mode
    return Adapted([module.bitcode() for module in modules], directed, any_mode, collectives)


def _names_the_mode(statement: Value) -> bool:
    numbers = [argument.number for argument in statement.arguments]
    return Csr.RECONVERGE in numbers or f"{Csr.RECONVERGE:#x}" in (statement.assembly or "")


def adapt_library(bitcode: Sequence[bytes], *, any_mode: bool) -> list[bytes]:
    modules = [Module.read(each) for each in bitcode]
    for module in modules:
        meetings.direct_library(module)
        if any_mode:
            explicit.run_in_any_mode(module)
    return [module.bitcode() for module in modules]
