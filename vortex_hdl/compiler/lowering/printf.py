"""Calls of `printf`, whose vectors and floats RISC-V's variable arguments cannot carry as they are.

Each call widens every element to 64 bits, in an array for the firmware.
"""

from ..llvm import Builder, Function, Module, Op, Type, TypeKind, Value
from .binary import BuildError

#: The name of `printf` in a module whose pointers and `size_t` have 64 bits.
WIDE_PRINTF = "__wide_printf"


def pack_arguments(module: Module) -> None:
    for name, size_bits in ("printf", 32), (WIDE_PRINTF, 64):
        if printf := module.find(name):
            _pack(module, printf, size_bits)


def _pack(module: Module, printf: Function, size_bits: int) -> None:
    word, wide, pointer = Type.integer(), Type.integer(64), Type.pointer()
    native = module.add_function("__vx_opencl_printf", Type.function(word, [pointer, pointer, word, word]))
    native.attributes().add("convergent", "nounwind")
    for call in printf.calls:
        builder, (format_, *arguments) = Builder(call), call.arguments
        elements = [
            builder.element(argument, index) if argument.type.kind is TypeKind.VECTOR else argument
            for argument in arguments
            for index in range(argument.type.count)
        ]
        array = Builder(call.block.function.blocks[0].first).alloca(wide.times(len(elements)))
        builder.lifetime("start", array)
        for index, element in enumerate(elements):
            builder.store(_widened(builder, element), builder.offset(array, 8 * index))
        format_ = builder.cast(Op.INT_TO_PTR, builder.cast(Op.PTR_TO_INT, format_, word), pointer)
        status = builder.call(native, format_, array, Value.integer(len(elements)), Value.integer(size_bits))
        builder.lifetime("end", array)
        call.replace(status)


def _widened(builder: Builder, value: Value) -> Value:
    """Integers are sign-extended, and floats become the bits of a double."""
    wide = Type.integer(64)
    match value.type.kind:
        case TypeKind.HALF | TypeKind.FLOAT | TypeKind.DOUBLE:
            return builder.cast(Op.BITCAST, builder.cast(Op.FP_EXT, value, Type.double()), wide)
        case TypeKind.POINTER:
            return builder.cast(Op.PTR_TO_INT, value, wide)
        case TypeKind.INTEGER:
            return builder.cast(Op.SEXT, value, wide)
    raise BuildError(f"error: printf cannot print a value of type {value.type}\n")
