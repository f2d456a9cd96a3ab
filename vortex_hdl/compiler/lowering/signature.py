"""A kernel's arguments and attributes, from its SPIR definition."""

import re

from ...config import align
from ..llvm import Function, Module, Type, TypeKind
from .binary import Argument, BuildError, Kernel, Space
from .descriptor import MAX_ARGUMENT_BYTES

#: Marks a kernel for `Kernel.own_warps`.
OWN_WARPS = "vx-own-warps"

_POINTER_BYTES = 4
_SPACES = {1: Space.GLOBAL, 2: Space.CONSTANT, 3: Space.LOCAL, 4: Space.GLOBAL}
_INTEGER_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}


def copied_type(function: Function, index: int) -> Type | None:
    """The type of a structure that is passed by value."""
    return function.attributes(index).type("byval")


def kernel_of(module: Module, function: Function) -> Kernel:
    name, count = function.name, len(function.parameters)
    columns = [
        [each.text for each in function.attachment(f"kernel_arg_{column}")] or [""] * count
        for column in ("name", "type", "base_type", "type_qual", "access_qual")
    ]
    arguments, end = [], 0
    for index, (label, type_name, base, qualifiers, access) in enumerate(zip(*columns, strict=True)):
        if base == "sampler_t":
            kind, size, alignment = Space.VALUE, _POINTER_BYTES, _POINTER_BYTES
        elif re.fullmatch(r"image([12]d(_array)?|1d_buffer|3d)_t", base):
            kind, size, alignment, qualifiers = Space.GLOBAL, _POINTER_BYTES, _POINTER_BYTES, access
        elif function.parameters[index].type.kind is TypeKind.OPAQUE:
            raise BuildError(f"error: kernel {name} takes a {type_name}, which this device lacks\n")
        else:
            kind, size, alignment = _classify(module, function, index)
        offset = align(end, alignment if kind is Space.VALUE else _POINTER_BYTES)
        end = offset + size
        arguments.append(
            Argument(
                name=label, kind=kind, type_name=type_name, qualifiers=tuple(qualifiers.split()),
                base_type=re.sub(r" __attribute__\(\(ext_vector_type\((\d+)\)\)\)", r"\1", base),
                offset=offset, size=size, alignment=alignment,
            )
        )  # fmt: skip
    if (total := sum(argument.size for argument in arguments)) > MAX_ARGUMENT_BYTES:
        raise BuildError(
            f"error: the arguments of kernel {name} take {total:,} bytes, "
            f"and the limit is {MAX_ARGUMENT_BYTES:,}\n"
        )
    return Kernel(
        name=name, arguments=tuple(arguments), attributes=_attributes(function),
        required_group_size=_numbers(function, "reqd_work_group_size") or None,
        required_sub_group_size=max(_numbers(function, "intel_reqd_sub_group_size"), default=None),
        own_warps=function.attributes().has_option(OWN_WARPS),
    )  # fmt: skip


def _classify(module: Module, function: Function, index: int) -> tuple[Space, int, int]:
    type_, stated = function.parameters[index].type, function.attributes(index).number("align")
    if type_.space:
        return _SPACES[type_.space], _POINTER_BYTES, stated or 16
    type_ = copied_type(function, index) or type_
    return Space.VALUE, module.size_of(type_), stated or module.alignment_of(type_)


def _numbers(function: Function, kind: str) -> tuple[int, ...]:
    return tuple(operand.number or 0 for operand in function.attachment(kind))


def _attributes(function: Function) -> str:
    attributes = [
        f"{kind}({','.join(map(str, sizes))})"
        for kind in ("reqd_work_group_size", "work_group_size_hint")
        if (sizes := _numbers(function, kind))
    ]
    if hint := function.attachment("vec_type_hint"):
        type_, signed = hint[0].type, hint[1].number
        name = str(type_.element)
        if type_.element.kind is TypeKind.INTEGER:
            name = ("" if signed else "u") + _INTEGER_NAMES[type_.element.bits]
        attributes.append(f"vec_type_hint({name}{type_.count if type_.count > 1 else ''})")
    return " ".join(attributes)
