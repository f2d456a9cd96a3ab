"""Fits IR for `spir64` to a machine with 32-bit addresses.

The host lays structures out with 8 bytes to a pointer, so in memory a pointer keeps them all. In a register
it has only the low 4. Where the high 4 show again, in a store or a cast, they are those that the pointer
was loaded or cast with, or else those of the host's window on device memory.
"""

from ..llvm import Builder, Module, Op, Type, TypeKind, Value
from ..llvm.api import api, array
from ..llvm.edits import call_again, with_type
from .binary import BuildError
from .retyping import replace_memory_types
from .symbols import plain_name

#: The functions whose `size_t` is 32 bits wide in the firmware.
_SIZES = {
    "get_global_id", "get_local_id", "get_group_id", "get_global_size", "get_local_size", "get_num_groups",
    "get_enqueued_local_size", "get_global_offset", "get_global_linear_id", "get_local_linear_id",
    "get_image_array_size",
}  # fmt: skip


def narrow(module: Module, window: str = "__pointer_high") -> None:
    """The module must have its 32-bit data layout already. `window` gives the usual high half."""
    _narrow_sizes(module)
    halves = _HighHalves(module, window)
    for function in module.definitions:
        for instruction in function.instructions:
            _split_aggregate(instruction)
        for instruction in list(function.instructions):
            halves.restore(instruction)
    replace_memory_types(module, _padded, _padded_constant)


def _padded(type_: Type) -> Type:
    if type_.space is None:
        return type_
    return Type.structure([type_, Type.integer(), Type.integer(64).times(0)])


def _padded_constant(pointer: Value, type_: Type) -> Value:
    return Value(
        api.ConstNamedStruct(type_, *array([pointer, *(Value.null(type_.member(i)) for i in (1, 2))]))
    )


def _narrow_sizes(module: Module) -> None:
    for function in module.functions:
        wide = function.contents.result
        if not function.is_defined and plain_name(function.name) in _SIZES:
            type_ = Type.function(Type.integer(), function.contents.parameters)
            for call in with_type(module, function, type_).calls:
                builder = Builder(call.next)
                extended = builder.freeze(call)
                call.replace_uses(extended)
                extended.set_operand(0, Value.undefined(wide))
                extended.replace(builder.cast(Op.ZEXT, call_again(call, type_, call.arguments), wide))


def _split_aggregate(access: Value) -> None:
    """Loads or stores a structure or an array that holds pointers member by member."""
    if access.op not in (Op.LOAD, Op.STORE):
        return
    type_ = (access if access.op == Op.LOAD else access.operand(0)).type
    if type_.kind is TypeKind.VECTOR and type_.element.space is not None:
        raise BuildError("error: this device cannot keep a vector of 64-bit pointers in memory\n")
    if type_.kind not in (TypeKind.STRUCT, TypeKind.ARRAY) or type_.mapped(_padded) == type_:
        return
    builder, whole = Builder(access), Value.undefined(type_)
    for index in range(type_.count):
        address = builder.index(type_, access.address, [Value.integer(0), Value.integer(index)])
        alignment = access.alignment if access.alignment < 4 else 0
        if access.op == Op.LOAD:
            part = builder.load(type_.member(index), address, alignment)
            whole = builder.with_member(whole, index, part)
        else:
            part = builder.store(builder.member(access.operand(0), index), address, alignment)
        _split_aggregate(part)
    if access.op == Op.LOAD:
        access.replace_uses(whole)
    access.erase()


class _HighHalves:
    def __init__(self, module: Module, window: str) -> None:
        word = Type.integer()
        self._default = module.add_function(window, Type.function(word, [word]))
        self._known: dict[Value, Value] = {}

    def restore(self, instruction: Value) -> None:
        wide = Type.integer(64)
        if instruction.op == Op.STORE and instruction.operand(0).type.space is not None:
            builder = Builder(instruction)
            high = self._high(instruction.operand(0), builder)
            builder.store(high, builder.offset(instruction.address, 4), min(instruction.alignment, 4))
        elif instruction.op == Op.PTR_TO_INT and instruction.type == wide:
            builder, pointer = Builder(instruction), instruction.operand(0)
            low = builder.cast(Op.ZEXT, builder.cast(Op.PTR_TO_INT, pointer, Type.integer()), wide)
            high = builder.binary(
                Op.SHL, builder.cast(Op.ZEXT, self._high(pointer, builder), wide), Value.integer(32, 64)
            )
            instruction.replace(builder.binary(Op.OR, high, low))

    def _high(self, pointer: Value, at_use: Builder) -> Value:
        word = Type.integer()
        while pointer.op in (Op.GEP, Op.SPACE_CAST, Op.BITCAST):
            pointer = pointer.operand(0)
        if pointer in self._known:
            return self._known[pointer]
        if pointer.op == Op.INT_TO_PTR:
            number = at_use.cast(Op.ZEXT, pointer.operand(0), Type.integer(64))
            return at_use.cast(Op.TRUNC, at_use.binary(Op.LSHR, number, Value.integer(32, 64)), word)
        if pointer.op == Op.LOAD:
            builder = Builder(pointer)
            self._known[pointer] = builder.load(
                word, builder.offset(pointer.address, 4), min(pointer.alignment, 4)
            )
        elif pointer.op == Op.SELECT:
            builder, (condition, *choices) = Builder(pointer), pointer.operands
            self._known[pointer] = builder.select(condition, *(self._high(each, builder) for each in choices))
        elif pointer.op == Op.PHI:
            phi = self._known[pointer] = Builder(pointer).phi(word)
            highs = {block: self._high(each, Builder(block.terminator)) for each, block in pointer.incoming}
            for _, block in pointer.incoming:
                phi.add_incoming(highs[block], block)
        else:
            return at_use.call(self._default, at_use.cast(Op.PTR_TO_INT, pointer, word))
        return self._known[pointer]
