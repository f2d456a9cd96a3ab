"""What a kernel does with its work-item and with the others: ids, barriers, and waiting on memory."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..graphs import closure
from ..llvm import Builder, Function, Module, Op, Type, Value, ValueKind
from ..llvm.edits import call_again, with_type
from ..reconvergence.program import Program
from ..reconvergence.waiting import ATOMICS, find_loops
from . import entries
from .binary import BuildError
from .symbols import COOPERATING_ITEM, ITEM_SOURCES, plain_name

_IDS = ("get_global_id", "get_local_id", "get_group_id")
#: The firmware's function for an item's position in its group, which takes in all dimensions.
_LOCAL_INDEX = "__local_index"


class Use(NamedTuple):
    cooperates: bool
    #: How many dimensions the kernel asks for its ids in.
    rank: int


def use_of(reached: Sequence[Value]) -> Use:
    functions = [Function(symbol) for symbol in reached if symbol.kind == ValueKind.FUNCTION]
    names = {function.name for function in functions}
    dimensions = [
        call.operand(0).number
        for function in functions if plain_name(function.name) in _IDS and function.parameters
        for call in function.calls if call.block.function in functions
    ]  # fmt: skip
    rank = max((3 if each is None else min(each + 1, 3) for each in dimensions), default=1)
    return Use(COOPERATING_ITEM in names, 3 if _LOCAL_INDEX in names else rank)


def _with_callers(functions: Iterable[Function]) -> dict[Function, None]:
    return closure(functions, lambda function: (call.block.function for call in function.calls))


def drop_restrict(module: Module) -> None:
    """To LLVM, `noalias` also rules out other threads, so it would carry values across a barrier."""

    def synchronises(instruction: Value) -> bool:
        return instruction.op in (*ATOMICS, Op.FENCE) or instruction.is_volatile

    found = (function for function in module.definitions if any(map(synchronises, function.instructions)))
    for function in _with_callers(found):
        for index in range(len(function.parameters)):
            function.attributes(index).remove("noalias")


def pass_item(module: Module, kernels: Sequence[Function]) -> None:
    """Gives the work-item to all who need it as a last parameter, which dissolves when they are inlined."""
    sources = list(filter(None, map(module.find, ITEM_SOURCES)))
    takers = []
    for function in _with_callers([*sources, *kernels]):
        if function not in sources:
            if function.users != function.calls:
                raise BuildError(f"error: {function.name} asks for its work-item, and its address is taken\n")
            type_ = function.contents
            takers.append(
                with_type(module, function, Type.function(type_.result, [*type_.parameters, Type.pointer()]))
            )
    for function in takers:
        calls = [
            call_again(call, function.contents, [*call.arguments, _item_at(call)]) for call in function.calls
        ]
        for each in function, *calls:
            # It may have said that it reads no memory, which is no longer so.
            each.attributes().remove("memory")
        function.attributes().add(
            "convergent", *([] if "noinline" in function.attributes() else ["alwaysinline"])
        )
    for call in [call for source in sources for call in source.calls]:
        call.replace(_item_at(call))


def _item_at(instruction: Value) -> Value:
    return instruction.block.function.parameters[-1]


def mark_waits(module: Module) -> None:
    """Ends each trip of a loop that waits on memory with a call that lets the other items run."""
    program = Program([module])
    firmware = set(map(module.function, entries.FIRMWARE))
    barriers = program.leading_to(module.function(entries.BARRIER).calls)
    for loop in [loop for loop in find_loops(program, skipped=firmware) if loop.polls]:
        if not loop.passes_each_trip(barriers):
            for end in loop.add_latch():
                Builder(end).call(module.function(entries.WAIT))
