"""The parameters that a kernel gets beyond its own: shared memory that a launch sizes, and whole pointers."""

from typing import NamedTuple

from ..graphs import closure
from ..llvm import Builder, Function, Module, Op, Type, Value, ValueKind
from ..llvm.edits import with_type
from ..lowering.local_memory import LOCAL_SPACE
from ..lowering.signature import copied_type
from ..lowering.symbols import reached
from .names import POSTED_VOTES, POSTED_WORDS

#: The arrays of vortex/warps.h, and the bytes that each needs for a thread.
_POSTS = {POSTED_WORDS: 4, POSTED_VOTES: 1}
_SAME_POINTER = (Op.GEP, Op.SPACE_CAST, Op.PHI, Op.SELECT)


class Parameters(NamedTuple):
    #: The names of the kernel's own, and their sizes on the host.
    names: list[str]
    sizes: list[int]
    #: The pointers among them whose values it keeps, and does not merely follow. Each comes again, whole.
    whole: list[int]
    #: Then come arrays in shared memory, of so many bytes for each thread. 0 stands for `extern __shared__`.
    arrays: list[int]
    #: Whether the kernel may call a function through a pointer, whose stack is then not measured.
    calls_indirectly: bool


def sized_by_launch(module: Module) -> list[Value]:
    return [each for each in module.variables if each.type.space == LOCAL_SPACE and not each.is_defined]


def users_of(symbol: Value) -> list[Value]:
    """The instructions that use it, also within a constant."""
    found = closure(
        [symbol], lambda value: value.users if value == symbol or value.kind == ValueKind.EXPRESSION else ()
    )
    return [value for value in found if value.kind == ValueKind.INSTRUCTION]


def add_parameters(module: Module, kernel: Function) -> Parameters:
    own = kernel.parameters
    names = [each.name.removesuffix(".coerce") for each in own]
    sizes = [module.size_of(copied_type(kernel, index) or each.type) for index, each in enumerate(own)]
    whole = [index for index, each in enumerate(own) if each.type.space and _is_kept(each)]
    uses = {
        variable: found
        for variable in sized_by_launch(module)
        if (found := [user for user in users_of(variable) if user.block.function == kernel])
    }
    arrays = sorted({_POSTS.get(variable.name, 0) for variable in uses})
    added = [Type.integer(64)] * len(whole) + [Type.pointer(LOCAL_SPACE)] * len(arrays)
    kernel = with_type(module, kernel, Type.function(Type.void(), kernel.contents.parameters + added))

    builder, new = Builder(kernel.blocks[0].first), kernel.parameters[len(own) :]
    for index, number in zip(whole, new, strict=False):
        pointer = kernel.parameters[index]
        pointer.replace_uses(builder.cast(Op.INT_TO_PTR, number, pointer.type))
    places = {variable: new[len(whole) + arrays.index(_POSTS.get(variable.name, 0))] for variable in uses}
    for user in dict.fromkeys(user for found in uses.values() for user in found):
        for position, operand in enumerate(user.operands):
            user.set_operand(position, _computed(operand, places, builder))
    functions = [Function(each) for each in reached(kernel) if each.kind == ValueKind.FUNCTION]
    calls = [each for function in functions for each in function.instructions if each.op == Op.CALL]
    return Parameters(
        names, sizes, whole, arrays, any(not call.callee and call.assembly is None for call in calls)
    )


def _is_kept(pointer: Value) -> bool:
    same = closure([pointer], lambda value: [user for user in value.users if user.op in _SAME_POINTER])
    return any(
        user.op == Op.PTR_TO_INT or (user.op == Op.STORE and user.operand(0) == value)
        for value in same for user in value.users
    )  # fmt: skip


def _computed(value: Value, places: dict[Value, Value], builder: Builder) -> Value:
    """A value, or the instructions that give it if it is a constant with one of the variables in it."""
    if value in places or value.kind != ValueKind.EXPRESSION:
        return places.get(value, value)
    operands = [_computed(each, places, builder) for each in value.operands]
    if operands == value.operands:
        return value
    if value.op == Op.GEP:
        return builder.index(value.contents, operands[0], operands[1:])
    if len(operands) == 2:
        return builder.binary(Op(value.op), *operands)
    return builder.cast(Op(value.op), operands[0], value.type)
