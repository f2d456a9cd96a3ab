"""The kernel that the lowering sees, around each of the program's.

Its arguments are the address of the launch's argument block; then that of a table of numbered barriers,
if it uses any; and then its local memory, if it uses that.
"""

from collections.abc import Sequence

from ...errors import CompileError
from ..graphs import closure
from ..llvm import Builder, Function, Module, Op, Type, TypeKind
from ..llvm.api import api
from ..llvm.edits import with_type
from ..lowering.local_memory import LOCAL_SPACE
from ..lowering.pipeline import KERNEL_CONVENTION
from ..lowering.signature import OWN_WARPS
from ..lowering.symbols import reached

#: The kernel that runs the constructors of a module's variables, if it has any.
CONSTRUCTORS = "__constructors"

_GLOBAL_SPACE = 1
_USE_THE_TABLE = {"vx_barrier_arrive", "vx_barrier_wait", "__numbered_barrier"}
_USES_LOCAL_MEMORY = "__read_CTA_LMEM_ADDR"


def wrap(module: Module, name: str, functions: Sequence[Function]) -> Function:
    """A function of that name, which calls these with the argument block."""
    if taken := module.find(name):
        taken.rename(f"{name}.body")
    kernel = module.add_function(name, Type.function(Type.void(), [Type.pointer(_GLOBAL_SPACE)]))
    kernel.attributes().add("convergent", "nounwind")
    module.describe(kernel, like=functions[0])
    builder = Builder(kernel.add_block())
    block = builder.cast(Op.SPACE_CAST, kernel.parameters[0], Type.pointer())
    for function in functions:
        kinds = [parameter.type.kind for parameter in function.parameters]
        if kinds not in ([], [TypeKind.POINTER]):
            raise CompileError(f"Kernel {name} must take one pointer, to the launch's arguments, or nothing")
        call = builder.call(function, *[block] * len(kinds))
        if "noinline" not in function.attributes():
            call.attributes().add("alwaysinline")
    builder.finish()
    return kernel


def complete(module: Module, kernel: Function) -> None:
    """Once it is known what the kernel uses."""
    _keep_arguments_in_registers(kernel)
    names = {symbol.name for symbol in reached(kernel)}
    spaces = [_GLOBAL_SPACE] * (1 + bool(names & _USE_THE_TABLE)) + [LOCAL_SPACE] * (
        _USES_LOCAL_MEMORY in names
    )
    kernel = with_type(module, kernel, Type.function(Type.void(), list(map(Type.pointer, spaces))))
    api.SetFunctionCallConv(kernel, KERNEL_CONVENTION)
    kernel.attributes().set_option(OWN_WARPS, "")


def _keep_arguments_in_registers(kernel: Function) -> None:
    """No other pointer leads to the argument block. So if this one is only read through, it never changes."""
    steps = (Op.SPACE_CAST, Op.GEP)
    addresses = closure(kernel.parameters, lambda each: [user for user in each.users if user.op in steps])
    accesses = [user for address in addresses for user in address.users if user not in addresses]
    if all(access.op == Op.LOAD and not access.is_volatile for access in accesses):
        for load in accesses:
            load.mark("invariant.load")
