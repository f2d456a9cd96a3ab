"""Calls of `printf`, whose vectors and floats RISC-V's variable arguments cannot carry as they are.

Each call goes through a function that widens every element to 64 bits, in an array for the firmware.
"""

import re

from .binary import BuildError
from .ir import Function, Module, split_list
from .layout import leading_type, vector_shape

NATIVE_SYMBOLS = ("__opencl_printf",)

_CALL = re.compile(r"call (?:spir_func )?i32 \(ptr[^@\n]*\.\.\.\) @printf\((.*)")


def pack_arguments(module: Module) -> None:
    packers: dict[tuple[str, ...], str] = {}

    def redirect(call: re.Match[str]) -> str:
        types = tuple(map(leading_type, split_list(call[1])[0]))
        return f"call i32 @{packers.setdefault(types, f'printf.{len(packers)}')}({call[1]}"

    for function in module.functions.values():
        function.body = _CALL.sub(redirect, function.body)
    for types, symbol in packers.items():
        module.add(_packer(symbol, types))
    if packers:
        module.rest += f"declare i32 @{NATIVE_SYMBOLS[0]}(ptr, ptr, i32) convergent nounwind\n"


def _packer(symbol: str, types: tuple[str, ...]) -> Function:
    lines, count = [], 0
    for index, type_ in enumerate(types[1:], 1):
        width, element = vector_shape(type_)
        for position in range(width):
            value = f"%argument{index}"
            if type_ != element:
                lines.append(f"%element{count} = extractelement {type_} {value}, i32 {position}")
                value = f"%element{count}"
            lines += _widen(element, value, f"%wide{count}")
            lines.append(f"%slot{count} = getelementptr i64, ptr %values, i32 {count}")
            lines.append(f"store i64 %wide{count}, ptr %slot{count}")
            count += 1
    lines = [
        f"%values = alloca [{count} x i64]", *lines,
        f"%address = ptrtoint {types[0]} %argument0 to i32", "%format = inttoptr i32 %address to ptr",
        f"%status = call i32 @{NATIVE_SYMBOLS[0]}(ptr %format, ptr %values, i32 {count})", "ret i32 %status",
    ]  # fmt: skip
    parameters = [f"{type_} %argument{index}" for index, type_ in enumerate(types)]
    body = "".join(f"  {line}\n" for line in lines)
    return Function("internal i32 ", symbol, parameters, " convergent nounwind", body)


def _widen(type_: str, value: str, result: str) -> list[str]:
    """Integers are sign-extended, and floats become the bits of a double."""
    if type_ == "float":
        return [f"{result}.f = fpext float {value} to double", *_widen("double", f"{result}.f", result)]
    if type_ in ("i64", "double"):
        return [f"{result} = bitcast {type_} {value} to i64"]
    if type_.startswith("ptr"):
        return [f"{result} = ptrtoint {type_} {value} to i64"]
    if re.fullmatch(r"i\d+", type_):
        return [f"{result} = sext {type_} {value} to i64"]
    raise BuildError(f"error: printf cannot print a value of type {type_}\n")
