"""For a source that keeps a kernel in a pointer to a function.

For this target, clang gives a kernel a calling convention of its own, and so a type that no such pointer has.
A source that does not compile gets a second try, in which its kernels are plain functions in a section.
"""

from ..llvm import Function, Module, Type, Value
from ..llvm.api import api, decoded
from ..lowering.pipeline import KERNEL_CONVENTION
from ..lowering.signature import copied_type

#: vortex/attributes.h has these names too.
FLAG, _SECTION = "-D__VX_PLAIN_KERNELS", "vortex_kernel"
#: The operands of debug information that have a function's type, that type's parts, and a typedef's meaning.
_TYPE, _PARTS, _MEANING = 4, 5, 5
_STRICTEST_ALIGNMENT = 16


def restore(module: Module) -> None:
    for function in module.definitions:
        if decoded(api.GetSection(function)) == _SECTION:
            api.SetSection(function, b"")
            api.SetFunctionCallConv(function, KERNEL_CONVENTION)
            for index, parameter in enumerate(function.parameters):
                # Of a class with a destructor or a copy constructor, the IR has just the address.
                if parameter.type.space == 0 and not copied_type(function, index):
                    copy = Type.integer(8).times(_declared_size(function, index))
                    function.attributes(index).add(byval=copy, align=_STRICTEST_ALIGNMENT)


def _declared_size(function: Function, index: int) -> int:
    type_: Value = function.attachment("dbg")[_TYPE].parts[_PARTS].parts[1 + index]
    while not (bits := api.DITypeGetSizeInBits(api.ValueAsMetadata(type_))):
        type_ = type_.parts[_MEANING]
    return bits // 8
