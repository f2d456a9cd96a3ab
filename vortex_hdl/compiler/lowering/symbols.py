"""A program's symbols: keeping its own apart from the libraries', and finding those that nobody defines."""

import re
from collections.abc import Iterable, Mapping

from ..graphs import closure
from ..llvm import Function, Linkage, Module, Value, ValueKind
from .binary import BuildError

#: What the names of the libraries' native functions begin with. The last link resolves those.
_NATIVE = ("llvm.", "__vx_")
#: Marks any other function that is left to that link.
NATIVE = "vx-native"
#: The calls that `work_item.pass_item` replaces. firmware/opencl/launch/item.h declares them.
WORK_ITEM, COOPERATING_ITEM = ITEM_SOURCES = ("__work_item", "__cooperating_item")

_SYMBOLS = (ValueKind.FUNCTION, ValueKind.VARIABLE, ValueKind.ALIAS)


def hide_own_names(module: Module) -> None:
    """A program may define `memcpy` or `max`, but neither the compiler nor a library means that one."""
    for symbol in module.symbols:
        if symbol.linkage == Linkage.AVAILABLE_EXTERNALLY:
            # C99 makes `inline` alone a mere hint of a definition elsewhere, which nobody expects here.
            symbol.set_linkage(Linkage.INTERNAL)
        if symbol.is_defined and symbol.linkage != Linkage.APPENDING:
            symbol.rename(f"{symbol.name}.own")


def plain_name(symbol: str) -> str:
    """The name of an overloaded function, without its parameters."""
    mangled = re.fullmatch(r"_Z(\d+)(.*)", symbol)
    return mangled[2][: int(mangled[1])] if mangled else symbol


def reached(function: Function) -> list[Value]:
    """The function, and the functions and variables that it may come to use."""

    def used(value: Value) -> Iterable[Value]:
        users = Function(value).instructions if value.kind == ValueKind.FUNCTION else [value]
        return (each for user in users for each in user.operands if each and each.is_constant)

    return [value for value in closure([Value(function)], used) if value.kind in _SYMBOLS]


def _is_marked(symbol: Value) -> bool:
    return symbol.kind == ValueKind.FUNCTION and symbol.attributes().has_option(NATIVE)


def check_resolved(uses: Mapping[str, list[Value]]) -> None:
    errors = []
    for kernel, used in uses.items():
        for name in sorted(
            symbol.name for symbol in used if not symbol.is_defined and not _is_marked(symbol)
        ):
            if name not in ITEM_SOURCES and not name.startswith(_NATIVE):
                shown = name if plain_name(name) == name else f"{plain_name(name)} ({name})"
                errors.append(
                    f"error: kernel {kernel} uses {shown}, which neither the program nor this device "
                    "defines\n"
                )
    if errors:
        raise BuildError("".join(errors))
