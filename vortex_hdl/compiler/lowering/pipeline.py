"""From SPIR modules to one optimised RISC-V module, with the entries of each kernel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .. import builtins, target
from ..hints import SYMBOL, Hints
from ..hints.accesses import mark_atomics, mark_copies
from ..hints.items import mark_meetings
from ..hints.variables import mark_variables
from ..llvm import Builder, Function, Linkage, Module, Op, Type, Value
from ..llvm.api import api
from ..llvm.attributes import Attributes
from ..llvm.module import set_options
from ..spelling import call_by_ascii_names
from . import entries, images, library, local_memory, matrix, printf, retyping, symbols, work_item
from .binary import Kernel
from .signature import kernel_of

#: Marks the functions of an object that was compiled with -cl-opt-disable.
UNOPTIMISED = "vx-unoptimised"

_C_CONVENTION, KERNEL_CONVENTION = 0, 76
# Every instruction takes an issue slot, so counting and branching are worth saving in a short loop.
_OPTIONS = (
    "-unroll-runtime",
    "-unroll-allow-partial",
    "-unroll-partial-threshold=120",
    "-unroll-max-count=4",
)
#: Enough to see a kernel's shape. It moves nothing out of loops, where it would have to outlive a barrier.
#: Vectors are taken apart, since LLVM unrolls no loop that has one.
_SIMPLIFY = (
    "always-inline,cgscc(inline,function("
    "sroa,scalarizer<load-store>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>))"
)


class Lowered(NamedTuple):
    bitcode: bytes
    kernels: list[Kernel]
    debugged: bool


def kernels_of(module: Module) -> list[Function]:
    return [each for each in module.definitions if api.GetFunctionCallConv(each) == KERNEL_CONVENTION]


def join(objects: Sequence[bytes]) -> bytes:
    return _joined(objects).bitcode()


def lower(objects: Sequence[bytes], hints: Hints = Hints.NONE) -> Lowered:
    set_options(_OPTIONS)
    # The firmware for groups takes longer to lower than a small kernel does, and most need none of it.
    lowered = None if hints else _lowered(objects, hints, ["__run_items"])
    lowered = lowered or _lowered(objects, hints, entries.FIRMWARE)
    assert lowered
    return lowered


def _lowered(objects: Sequence[bytes], hints: Hints, firmware: Sequence[str]) -> Lowered | None:
    """None if a kernel cooperates, and `firmware` is too little for that."""
    module = _joined(objects)
    definitions = kernels_of(module)
    signatures = [kernel_of(module, function) for function in definitions]
    if Hints.SANITIZER in hints:
        mark_variables(module, local_memory.LOCAL_SPACE)
    symbols.hide_own_names(module)
    names = [function.name for function in definitions]
    for function in definitions:
        function.set_linkage(Linkage.EXTERNAL)
    _link_libraries(module, firmware)
    if entries.DISPATCHER not in firmware and module.find(symbols.COOPERATING_ITEM):
        return None
    _retarget(module)
    retyping.replace_opaque_types(module)
    images.fit_calls(module)
    printf.pack_arguments(module)
    if Hints.SANITIZER in hints:
        mark_copies(module)

    reached = [symbols.reached(module.function(name)) for name in names]
    symbols.check_resolved(dict(zip((kernel.name for kernel in signatures), reached, strict=True)))
    windows = local_memory.place_variables(module, reached)
    uses = [work_item.use_of(found) for found in reached]
    work_item.drop_restrict(module)
    work_item.pass_item(module, [module.function(name) for name in names])
    module.optimise(_SIMPLIFY, target.FEATURES)
    work_item.mark_waits(module)
    has_tiles = matrix.fork_kernels(module, names, hints)
    if Hints.SANITIZER in hints:
        mark_atomics(module)
        mark_meetings(*map(module.function, (entries.BARRIER, entries.MEET_LANES, entries.MEET_WARP)))
    if hints:
        module.add_assembly(f".globl {SYMBOL}\n.set {SYMBOL}, {hints:d}")

    kernels = []
    for name, kernel, window, use in zip(names, signatures, windows, uses, strict=True):
        function = module.function(name)
        waits = module.function(entries.WAIT) in symbols.reached(function)
        cooperative = use.cooperates or waits or window.size > 0 or kernel.takes_local_memory
        if cooperative and entries.DISPATCHER not in firmware:
            return None
        kernels.append(
            replace(
                kernel, local_bytes=window.size, local_alignment=window.alignment, cooperative=cooperative,
                rank=3 if Hints.ITEMS in hints else use.rank,
            )
        )  # fmt: skip
    kernels = entries.add_entries(module, dict(zip(names, kernels, strict=True)), hints)
    _optimise(module, entries.roots(kernels))
    if has_tiles:
        matrix.share_addresses(module)
    return Lowered(module.bitcode(), kernels, Hints.DEBUGGER in hints)


def _joined(objects: Sequence[bytes]) -> Module:
    module, *others = map(Module.read, objects)
    for each in module, *others:
        each.retarget(target.TRIPLE, target.DATA_LAYOUT)
    for other in others:
        module.link(other)
    return module


def _link_libraries(module: Module, firmware: Sequence[str]) -> None:
    """Takes what the program uses, and `firmware`. The rest of what entries may call is only declared."""
    wanted = [function.name for function in module.functions if not function.is_defined]
    paths = [
        library.bitcode(for_spirv=module.has_metadata("spirv.MemoryModel")),
        *builtins.bitcode_for(wanted),
    ]
    types: dict[str, Type] = {}
    for path in paths:
        other = Module.read(path.read_bytes(), lazily=True)
        other.retarget(target.TRIPLE, target.DATA_LAYOUT)
        for function in filter(None, map(other.find, entries.FIRMWARE)):
            types[function.name] = function.contents
            if function.name in firmware:
                module.add_function(function.name, function.contents)
        module.link(other, only_needed=True)
    for name in entries.FIRMWARE:
        (module.find(name) or module.add_function(name, types[name])).set_linkage(Linkage.EXTERNAL)


def _retarget(module: Module) -> None:
    for function in module.functions:
        api.SetFunctionCallConv(function, _C_CONVENTION)
        attributes = function.attributes()
        if attributes.has_option(UNOPTIMISED) and function.is_defined and "alwaysinline" not in attributes:
            attributes.add("optnone", "noinline")
        elif "optnone" in attributes:
            attributes.remove("optnone", "noinline")
        if function.is_defined:
            _set_options(function)
        for place in range(Attributes.RESULT, len(function.parameters)):
            # Lanes pass values that they never set to shuffles, which would be undefined behaviour.
            function.attributes(place).remove("noundef")
        for call in function.instructions:
            if call.op == Op.CALL:
                api.SetInstructionCallConv(call, _C_CONVENTION)
                for place in range(Attributes.RESULT, api.GetNumArgOperands(call)):
                    call.attributes(place).remove("noundef")


def _set_options(function: Function) -> None:
    attributes = function.attributes()
    attributes.set_option("frame-pointer", "none")
    # There is no C library, so a loop must not turn into a call of one of its functions.
    attributes.set_option("no-builtins", "")
    attributes.set_option("disable-tail-calls", "true")


def _optimise(module: Module, roots: list[str]) -> None:
    for symbol in module.symbols:
        if symbol.is_defined and symbol.linkage != Linkage.APPENDING and symbol.name not in roots:
            api.SetComdat(symbol, None)
            symbol.set_linkage(Linkage.INTERNAL)
    for function in module.definitions:
        _set_options(function)
    module.verify("the compiler made a faulty module")
    module.optimise("globaldce,default<O2>", target.FEATURES)
    _save_no_registers(module, roots)
    for function in call_by_ascii_names(module):
        # Interprocedural register allocation skips a local function that nothing seems to call.
        function.set_linkage(Linkage.EXTERNAL)


def _save_no_registers(module: Module, roots: list[str]) -> None:
    """An entry never returns. LLVM saves no registers only in a local function whose callers it knows."""
    caller = module.add_function("__entries", Type.function(Type.void(), []))
    api.SetSection(caller, b".text.discarded")
    builder = Builder(caller.add_block())
    for function in module.definitions:
        function.attributes().remove("norecurse")
        if function.name in roots:
            function.set_linkage(Linkage.INTERNAL)
            function.attributes().add("norecurse")
            builder.call(function, Value.null(function.parameters[0].type))
    builder.finish()
