"""Replaces types throughout a module."""

from collections.abc import Callable
from functools import cache

from ..llvm import Builder, Module, Op, Type, TypeKind, Value, ValueKind
from ..llvm.api import api, array
from ..llvm.edits import call_again, with_type

Change = Callable[[Type], Type]

_TYPED_ATTRIBUTES = ("byval", "sret")


def replace_memory_types(module: Module, change: Change, constant: Callable[[Value, Type], Value]) -> None:
    """In the types that lay memory out. `constant` converts the initial value of a scalar that changes."""
    mapped = cache(lambda type_: type_.mapped(change))

    def converted(value: Value, type_: Type) -> Value:
        if value.type == type_:
            return value
        if value.type.kind not in (TypeKind.ARRAY, TypeKind.STRUCT):
            return constant(value, type_)
        if api.IsNull(value) or value.kind in (ValueKind.UNDEFINED, ValueKind.POISON):
            return Value.null(type_)
        parts = [
            converted(Value(api.GetAggregateElement(value, i)), type_.member(i)) for i in range(type_.count)
        ]
        if type_.kind is TypeKind.ARRAY:
            return Value(api.ConstArray2(type_.element, *array(parts)))
        return Value(api.ConstNamedStruct(type_, *array(parts)))

    def readdress(address: Value) -> None:
        """The constant addresses within a variable."""
        for user in address.users:
            if user.kind == ValueKind.EXPRESSION:
                readdress(user)
                if user.op == Op.GEP and mapped(user.contents) != user.contents:
                    user.replace_uses(
                        Value(api.ConstGEP2(mapped(user.contents), address, *array(user.operands[1:])))
                    )

    for variable in module.variables:
        readdress(variable)
    for old in module.variables:
        if (type_ := mapped(old.contents)) != old.contents:
            new = module.add_variable("", type_, old.type.space or 0)
            if old.is_defined:
                api.SetInitializer(new, converted(old.operand(0), type_))
            api.SetGlobalConstant(new, api.IsGlobalConstant(old))
            new.set_alignment(old.alignment)
            new.take_identity(old)
            old.replace_uses(new)
            api.DeleteGlobal(old)
    for function in module.functions:
        _replace_in_attributes(function, len(function.parameters), mapped)
        for old in function.instructions:
            if old.op == Op.CALL:
                _replace_in_attributes(old, api.GetNumArgOperands(old), mapped)
            elif old.op == Op.GEP and (type_ := mapped(old.contents)) != old.contents:
                old.replace(Builder(old).index(type_, old.operand(0), old.operands[1:]))
            elif old.op == Op.ALLOCA and (type_ := mapped(old.contents)) != old.contents:
                new = Builder(old).alloca(type_, old.operand(0))
                new.set_alignment(old.alignment)
                old.replace(new)


def _replace_in_attributes(owner: Value, count: int, mapped: Change) -> None:
    for attributes in map(owner.attributes, range(count)):
        for name in _TYPED_ATTRIBUTES:
            if type_ := attributes.type(name):
                attributes.add(**{name: mapped(type_)})


def replace_opaque_types(module: Module) -> None:
    """Events, images and samplers become pointers. RISC-V's code generator knows no such types."""
    pointer = Type.pointer()

    def change(type_: Type) -> Type:
        return pointer if type_.kind is TypeKind.OPAQUE else type_

    mapped = cache(lambda type_: type_.mapped(change))
    instructions = [each for function in module.definitions for each in function.instructions]
    types = {each.contents if each.op == Op.ALLOCA else each.type for each in instructions}
    if all(
        mapped(type_) == type_ for type_ in types.union(function.contents for function in module.functions)
    ):
        return
    replace_memory_types(module, change, lambda _, type_: Value.null(type_))
    for function in module.functions:
        if mapped(function.contents) != function.contents:
            with_type(module, function, mapped(function.contents))
    for old in [each for function in module.definitions for each in function.instructions]:
        for index, operand in enumerate(old.operands):
            if operand.is_constant and operand.type.kind is TypeKind.OPAQUE:
                old.set_operand(index, Value.null(pointer))
        if old.op == Op.CALL and mapped(called := Type(api.GetCalledFunctionType(old))) != called:
            call_again(old, mapped(called), old.arguments)
        elif mapped(old.type) != old.type:
            old.replace(_again(old, mapped(old.type)))


def _again(old: Value, type_: Type) -> Value:
    builder = Builder(old)
    if old.op == Op.LOAD:
        return builder.load(type_, old.address, old.alignment)
    if old.op == Op.PHI:
        return builder.phi(type_, old.incoming)
    assert old.op == Op.SELECT, f"An opaque value is the result of {old}"
    return builder.select(*old.operands)
