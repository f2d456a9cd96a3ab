"""Makes of a program's RISC-V modules the one module that the lowering takes."""

from collections.abc import Sequence

from .. import target
from ..hints import Hints
from ..llvm import Builder, Function, Linkage, Module, Value, ValueKind
from ..llvm.api import api
from ..lowering import pipeline
from ..lowering.symbols import NATIVE
from ..reconvergence import meetings
from ..reconvergence.program import Program
from ..vortex_names import KERNEL_ANNOTATION
from . import entry, instructions, pointers
from .thread_variables import ThreadVariables

#: A module's variables last until it is released, and no code runs then.
_EXIT_HANDLERS = ("__cxa_atexit", "__cxa_thread_atexit", "atexit")
_INLINE = "always-inline,cgscc(inline,function(sroa,early-cse)),globaldce"


def lower(bitcode: Sequence[bytes], hints: Hints) -> pipeline.Lowered:
    module = Module.read(pipeline.join(bitcode))
    kernels = {
        row.operand(0).name: [Function(row.operand(0))]
        for row in _take_table(module, "llvm.global.annotations")
        if f'"{KERNEL_ANNOTATION}\\00"' in str(row.operand(1)) and row.operand(0).kind == ValueKind.FUNCTION
    }
    if rows := sorted(_take_table(module, "llvm.global_ctors"), key=lambda row: row.operand(0).number or 0):
        kernels[entry.CONSTRUCTORS] = [Function(row.operand(1)) for row in rows]
    for name in ("llvm.used", "llvm.compiler.used", "llvm.global_dtors"):
        _take_table(module, name)
    _settle_symbols(module)
    entries = [entry.wrap(module, name, functions) for name, functions in kernels.items()]
    module.optimise("globaldce", target.FEATURES)

    instructions.replace(module)
    pointers.call_directly(module)
    variables = ThreadVariables(module)
    for function in entries:
        variables.provide(function)
    meetings.anchor_loops([module])
    # The sanitizer and the debugger need the program as it was written.
    if not hints:
        module.optimise(_INLINE, target.FEATURES)
    if meetings.has_collectives(Program([module])):
        _keep_lanes_together(module, entries)
    instructions.mark_hardware(module)
    for function in entries:
        entry.complete(module, function)
    for function in module.functions:
        if not function.is_defined and not function.is_intrinsic:
            function.attributes().set_option(NATIVE, "")
        elif Hints.DEBUGGER in hints and "optnone" in function.attributes():
            function.attributes().set_option(pipeline.UNOPTIMISED, "")
    module.verify("the compiler made a faulty module")
    return pipeline.lower([module.bitcode()], hints)


def _take_table(module: Module, name: str) -> list[Value]:
    """Removes one of LLVM's own arrays, and returns its rows."""
    if not (table := api.GetNamedGlobal(module, name.encode())):
        return []
    rows = Value(table).operand(0).operands
    api.DeleteGlobal(table)
    return rows


def _settle_symbols(module: Module) -> None:
    for symbol in module.symbols:
        if symbol.kind == ValueKind.ALIAS:
            symbol.replace_uses(symbol.operand(0))
        elif symbol.is_defined:
            api.SetComdat(symbol, None)
        if symbol.is_defined:
            symbol.set_linkage(Linkage.INTERNAL)
    for function in module.functions:
        # As the launch firmware's, or neither could be inlined into the other.
        function.attributes().set_option("target-features", target.FEATURES)
        if function.name in _EXIT_HANDLERS and not function.is_defined:
            for call in function.calls:
                call.replace(Value.null(call.type))
    # The lowering would take this for OpenCL's.
    if (printf := module.find("printf")) and not printf.is_defined:
        printf.replace_uses(module.find("vx_printf") or module.add_function("vx_printf", printf.contents))


def _keep_lanes_together(module: Module, entries: Sequence[Function]) -> None:
    """Vortex's votes and shuffles wait for no lane, so those ahead of a waiting loop must be held."""
    meetings.direct_program([module], directed=True)
    for function in entries:
        # As `anchor_loops` does, for the loop over blocks that the lowering will put around it.
        Builder(function.blocks[0].first).assembly("", "")
