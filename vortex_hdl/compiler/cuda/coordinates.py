"""Gives GDB the variables `threadIdx`, `blockIdx`, `blockDim` and `gridDim`.

A kernel computes these, and keeps them nowhere. So nothing reads or writes the variables made here: when GDB
reads one, the debugger answers for the thread that GDB means.
"""

from ..hints import COORDINATES
from ..llvm import Module, Type, Value
from ..llvm.api import api, array, counted

_DWARF_UNSIGNED = 8
_DEBUG_INFORMATION = 0


def add_variables(module: Module) -> list[str]:
    """Returns their names in the module."""
    scope = next(filter(None, map(api.GetSubprogram, module.definitions)), None)
    if scope is None:
        return []
    file, none = api.DIScopeGetFile(scope), counted("")
    builder, unit = module.add_debug_unit(file)
    word = api.DIBuilderCreateBasicType(builder, *counted("unsigned int"), 32, _DWARF_UNSIGNED, 0)
    members = [
        api.DIBuilderCreateMemberType(builder, unit, *counted(axis), file, 0, 32, 32, 32 * index, 0, word)
        for index, axis in enumerate("xyz")
    ]
    triple = api.DIBuilderCreateStructType(
        builder, unit, *none, file, 0, 96, 32, 0, None, *array(members), 0, None, *none
    )
    for name, symbol in COORDINATES.items():
        variable = module.add_variable(symbol, Type.integer().times(3))
        api.SetInitializer(variable, Value.null(variable.contents))
        place = api.DIBuilderCreateExpression(builder, None, 0)
        described = api.DIBuilderCreateGlobalVariableExpression(
            builder, unit, *counted(name), *none, file, 0, triple, False, place, None, 0
        )
        api.GlobalSetMetadata(variable, _DEBUG_INFORMATION, described)
    api.DIBuilderFinalize(builder)
    return list(COORDINATES.values())
