"""A kernel's arguments and attributes, from its SPIR definition."""

import re
from itertools import zip_longest

from .binary import Argument, BuildError, Kernel, Space
from .ir import Function, Module, split_list, unquoted
from .layout import POINTER_BYTES, align, layout_of, leading_type, vector_shape

MAX_ARGUMENT_BYTES = 4096

_SPACES = {"1": Space.GLOBAL, "2": Space.CONSTANT, "3": Space.LOCAL, "4": Space.GLOBAL}
_SCALAR_NAMES = {"i8": "char", "i16": "short", "i32": "int", "i64": "long"}


def copied_type(parameter: str) -> str | None:
    """The type of a structure that is passed by value."""
    _, found, rest = parameter.partition(" byval(")
    return split_list(rest)[0][0] if found else None


def kernel_of(module: Module, function: Function) -> Kernel:
    name = unquoted(function.symbol)
    columns = [
        map(unquoted, module.attachment(function, f"kernel_arg_{column}"))
        for column in ("name", "type", "base_type", "type_qual")
    ]
    arguments, end = [], 0
    for parameter, label, type_name, base, qualifiers in zip_longest(
        function.parameters, *columns, fillvalue=""
    ):
        if parameter.startswith("target("):
            raise BuildError(f"error: kernel {name} takes a {type_name}, and this device has no images\n")
        kind, size, alignment = _classify(module, parameter)
        offset = align(end, alignment if kind is Space.VALUE else POINTER_BYTES)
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
        name=name, arguments=tuple(arguments), attributes=_attributes(module, function),
        required_group_size=_numbers(module, function, "reqd_work_group_size") or None,
        required_sub_group_size=max(_numbers(module, function, "intel_reqd_sub_group_size"), default=None),
    )  # fmt: skip


def _classify(module: Module, parameter: str) -> tuple[Space, int, int]:
    stated = re.search(r" align (\d+)", parameter)
    if pointer := re.match(r"ptr addrspace\((\d)\)", parameter):
        return _SPACES[pointer[1]], POINTER_BYTES, int(stated[1]) if stated else 16
    size, alignment = layout_of(copied_type(parameter) or leading_type(parameter), module.types)
    return Space.VALUE, size, int(stated[1]) if stated else alignment


def _numbers(module: Module, function: Function, kind: str) -> tuple[int, ...]:
    return tuple(int(operand.split()[1]) for operand in module.attachment(function, kind))


def _attributes(module: Module, function: Function) -> str:
    attributes = [
        f"{kind}({','.join(map(str, sizes))})"
        for kind in ("reqd_work_group_size", "work_group_size_hint")
        if (sizes := _numbers(module, function, kind))
    ]
    if hint := module.attachment(function, "vec_type_hint"):
        count, element = vector_shape(leading_type(hint[0]))
        sign = "u" if element in _SCALAR_NAMES and hint[1] == "i32 0" else ""
        width = count if count > 1 else ""
        attributes.append(f"vec_type_hint({sign}{_SCALAR_NAMES.get(element, element)}{width})")
    return " ".join(attributes)
