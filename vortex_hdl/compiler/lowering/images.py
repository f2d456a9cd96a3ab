"""Images and samplers from SPIR-V.

The library takes each as a plain pointer, and the translator gives each an address space. A call of another
type than its function's is never inlined.
"""

import re

from ..llvm import Builder, Module, Op, Type, Value
from .symbols import plain_name

_FUNCTIONS = re.compile(r"(read|write|get)_image\w+|__translate_sampler_initializer")


def fit_calls(module: Module) -> None:
    for function in module.definitions:
        type_ = function.contents
        for call in function.calls if _FUNCTIONS.fullmatch(plain_name(function.name)) else ():
            builder = Builder(call)
            arguments = [_cast(builder, *each) for each in zip(call.arguments, type_.parameters, strict=True)]
            call.replace(_cast(builder, builder.call(function, *arguments), call.type))


def _cast(builder: Builder, value: Value, type_: Type) -> Value:
    return value if value.type == type_ else builder.cast(Op.SPACE_CAST, value, type_)
