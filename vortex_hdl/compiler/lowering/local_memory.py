"""Places the `local` variables. Each becomes thread-local, and tp holds the address of the group's window."""

from collections.abc import Sequence
from typing import NamedTuple

from ...config import align
from ..llvm import Linkage, Module, Type, Value
from ..llvm.api import api

LOCAL_SPACE = 3

_WINDOW = "__local_window"
_LOCAL_EXEC, _HIDDEN = 4, 1


class Window(NamedTuple):
    """The room that a kernel's variables take at the start of a group's local memory."""

    size: int = 0
    alignment: int = 4


def window_start(module: Module) -> Value:
    return Value(api.GetNamedGlobal(module, _WINDOW.encode()))


def place_variables(module: Module, reached: Sequence[Sequence[Value]]) -> list[Window]:
    """`reached` has the symbols that each kernel uses. The offsets are left to the assembler."""
    variables = [
        (
            variable.alignment or module.alignment_of(variable.contents),
            module.size_of(variable.contents),
            variable,
        )
        for variable in module.variables
        if variable.type.space == LOCAL_SPACE and variable.is_defined
    ]
    windows = [Window()] * len(reached)
    lines = ['.pushsection .tbss,"awT",@nobits', f"{_WINDOW}:", ".zero 4", ".popsection"]
    # Strictest alignment first leaves no gaps. Small variables first keeps most within reach of tp.
    variables.sort(key=lambda entry: (-entry[0], entry[1]))
    for number, (alignment, size, variable) in enumerate(variables):
        users = [index for index, used in enumerate(reached) if variable in used]
        offset = align(max((windows[index].size for index in users), default=0), alignment)
        for index in users:
            windows[index] = Window(offset + size, max(windows[index].alignment, alignment))
        # The program's name for it need not be one that the assembler can read.
        variable.rename(f"__local.{number}")
        variable.set_alignment(alignment)
        _address_from_tp(variable)
        lines.append(f".set {variable.name}, {_WINDOW} + {offset}")
    _address_from_tp(module.add_variable(_WINDOW, Type.integer(8).times(0), LOCAL_SPACE))
    module.add_assembly("\n".join(lines))
    return windows


def _address_from_tp(variable: Value) -> None:
    """It becomes external too, or the optimiser would conclude that a barrier cannot change it."""
    api.SetInitializer(variable, None)
    api.SetGlobalConstant(variable, False)
    variable.set_linkage(Linkage.EXTERNAL)
    api.SetVisibility(variable, _HIDDEN)
    api.SetThreadLocalMode(variable, _LOCAL_EXEC)
