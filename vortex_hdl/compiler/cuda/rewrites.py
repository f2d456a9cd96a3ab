"""Small changes to single instructions of clang's."""

from ..llvm import Builder, Module, Op, Type, TypeKind, Value
from ..lowering.pipeline import kernels_of
from ..lowering.printf import WIDE_PRINTF

_GENERIC_SPACE = 4


def cast_parameters(module: Module) -> None:
    """Clang makes a kernel's global pointer a generic one by way of memory, which would leave it a number."""
    for parameter in (each for kernel in kernels_of(module) for each in kernel.parameters if each.type.space):
        for store in [user for user in parameter.users if user.op == Op.STORE]:
            store.set_operand(0, Builder(store).cast(Op.SPACE_CAST, parameter, Type.pointer(_GENERIC_SPACE)))


def clamp_shifts(module: Module) -> None:
    """On NVIDIA's GPUs a shift by a word's width or more leaves no bits, and programs count on that."""
    for shift in (each for function in module.definitions for each in function.instructions):
        if shift.op in (Op.SHL, Op.LSHR, Op.ASHR) and shift.type.kind is TypeKind.INTEGER:
            (value, by), bits = shift.operands, shift.type.bits
            if by.number is None or by.number >= bits:
                builder = Builder(shift)
                fits = builder.compare(by, "u<", Value.integer(bits, bits))
                signed = shift.op == Op.ASHR
                beyond = (
                    builder.binary(Op.ASHR, value, Value.integer(bits - 1, bits))
                    if signed
                    else Value.null(shift.type)
                )
                shift.replace(builder.select(fits, builder.binary(Op(shift.op), value, by), beyond))


def print_whole_pointers(module: Module) -> None:
    if (printf := module.find("printf")) and not printf.is_defined:
        printf.rename(WIDE_PRINTF)
        for call in printf.calls:
            builder, (format_, *values) = Builder(call), call.arguments
            numbers = [
                each if each.type.space is None else builder.cast(Op.PTR_TO_INT, each, Type.integer(64))
                for each in values
            ]
            call.replace(builder.call(printf, format_, *numbers))


def address_variables_directly(module: Module) -> None:
    """The analyses follow a value through a variable on the stack, but not by way of a generic pointer."""
    for access in (each for function in module.definitions for each in function.instructions):
        if access.op in (Op.LOAD, Op.STORE) and access.address.op == Op.SPACE_CAST:
            if (variable := access.address.operand(0)).op == Op.ALLOCA:
                access.set_operand(int(access.op == Op.STORE), variable)
