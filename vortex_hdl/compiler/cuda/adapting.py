"""Makes of a program's units the one module that the lowering takes."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from .. import target
from ..graphs import closure
from ..hints import Hints
from ..llvm import Function, Linkage, Module, Type, Value, ValueKind
from ..llvm.api import api, array
from ..lowering.narrowing import narrow
from ..lowering.pipeline import UNOPTIMISED, kernels_of
from ..lowering.symbols import reached
from ..lowering.work_item import drop_restrict
from . import coordinates, folding, guarding, plain_kernels, refusals, rewrites, tiles, warps
from .names import BARRIER, IS_NATIVE
from .parameters import Parameters, add_parameters, sized_by_launch, users_of
from .units import Unit

#: The variable in which a thread that traps has left the text of its assertion.
FAILED_ASSERTION = "__cuda_failed_assertion"
#: The variable that points to the memory of `malloc`.
HEAP = "__cuda_heap"

#: Nothing here may depend on the size of a pointer, which has yet to change.
_SIMPLIFY = "always-inline,globaldce,function(sroa,early-cse,simplifycfg,sroa,instsimplify,dce),globaldce"
#: For the debugger, variables stay in memory.
_INLINE_ONLY = "always-inline,function(simplifycfg,dce),globaldce"


class Exports(NamedTuple):
    """What the host knows of a unit: by each name that it registers, the name in the binary."""

    kernels: dict[str, str]
    variables: dict[str, str]
    #: The variable and the offset of each pointer in an initial value. The server adds its upper half.
    pointers: list[tuple[str, int]]


def adapt(
    units: Sequence[Unit], lanes: int, hints: Hints
) -> tuple[bytes, dict[str, Parameters], list[Exports]]:
    """`lanes` are those of the GPU, or 0 if the kernels are not to depend on that."""
    module, exports = _joined(units)
    kept = [name for each in exports for name in each.variables.values()]
    for name in FAILED_ASSERTION, HEAP:
        if variable := api.GetNamedGlobal(module, name.encode()):
            api.SetInitializer(variable, Value.null(Value(variable).contents))
            kept.append(name)
    _internalise(module, but=kept)
    for function in module.functions:
        if not function.is_defined:
            # Stripping would leave a declaration's debug information malformed.
            api.GlobalClearMetadata(function)
    if not hints:
        module.optimise("globaldce,strip-nonlinetable-debuginfo", target.FEATURES)
    rewrites.cast_parameters(module)
    rewrites.clamp_shifts(module)
    passes = _INLINE_ONLY if Hints.DEBUGGER in hints else _SIMPLIFY
    _mark_for_inlining(module)
    if lanes == folding.WARP_SIZE:
        warps.anchor_loops(module)
    module.optimise(passes, target.FEATURES)
    rewrites.address_variables_directly(module)
    refusals.check(module)
    tiles.choose_meetings(module)
    warps.choose_exchange(module, lanes)
    module.optimise(passes, target.FEATURES)
    # The sanitizer is to see which threads come to a barrier, and the debugger each line in its place.
    if not hints:
        waiting = warps.waiting_kernels(module)
        for kernel in kernels_of(module):
            if kernel not in waiting:
                guarding.lift_stops(module, kernel)
        module.optimise("function(sroa,simplifycfg)", target.FEATURES)
    for kernel in kernels_of(module):
        if kernel.name.endswith(folding.SUFFIX) and not folding.fold(module, kernel, lanes):
            api.DeleteFunction(kernel)
    rewrites.print_whole_pointers(module)
    parameters = {kernel.name: add_parameters(module, kernel) for kernel in kernels_of(module)}
    for kernel in kernels_of(module):
        if Hints.DEBUGGER in hints:
            kernel.attributes().set_option(UNOPTIMISED, "")
    module.retarget(target.TRIPLE, target.DATA_LAYOUT)
    narrow(module, "__cuda_pointer_high")
    if Hints.DEBUGGER in hints:
        kept += coordinates.add_variables(module)
    _keep(module, kept)
    module.verify("the compiler made a faulty module")
    return module.bitcode(), parameters, exports


def _joined(units: Sequence[Unit]) -> tuple[Module, list[Exports]]:
    modules, exports = [Module.read(unit.bitcode) for unit in units], []
    for index, (unit, module) in enumerate(zip(units, modules, strict=True)):
        for variable in module.variables:
            if variable.name in ("llvm.used", "llvm.compiler.used"):
                api.DeleteGlobal(variable)
        plain_kernels.restore(module)
        found = Exports({}, {}, [])
        for kernel in kernels_of(module):
            name = kernel.name
            found.kernels[name] = _renamed(kernel, index)
        for variable in module.variables:
            if variable.is_defined and api.IsExternallyInitialized(variable):
                name, is_static = variable.name, re.search(r"_ZL|_GLOBAL__N|^_ZN.*L\d", variable.name)
                found.variables[name] = (
                    name if unit.relocatable and not is_static else _renamed(variable, index)
                )
                api.SetSection(variable, b"")
                found.pointers.extend((variable.name, at) for at in _pointers_in(module, variable.operand(0)))
        if not unit.relocatable:
            _internalise(module, but=list(found.variables.values()))
        exports.append(found)
    for other in modules[1:]:
        modules[0].link(other)
    for found in exports:
        for registered, name in found.kernels.items():
            found.kernels[registered] = _rename_plainly(modules[0], modules[0].function(name))
    return modules[0], exports


def _pointers_in(module: Module, constant: Value, start: int = 0) -> Iterator[int]:
    type_ = constant.type
    if type_.space is not None and reached(Function(constant)):
        yield start
    elif constant.kind in (ValueKind.ARRAY, ValueKind.STRUCT):
        for index, part in enumerate(constant.operands):
            offset = index * module.size_of(part.type)
            if constant.kind == ValueKind.STRUCT:
                offset = api.OffsetOfElement(api.GetModuleDataLayout(module), type_, index)
            yield from _pointers_in(module, part, start + offset)


def _renamed(symbol: Value, index: int) -> str:
    """Two units may have a symbol of one name, and each keeps its own."""
    symbol.rename(f"{symbol.name}.{index}")
    api.SetComdat(symbol, None)
    symbol.set_linkage(Linkage.EXTERNAL)
    return symbol.name


def _rename_plainly(module: Module, kernel: Function) -> str:
    """For messages and profiles: no namespace or parameters, and a number if the name is taken."""
    name = rest = kernel.name.rpartition(".")[0]
    rest = rest[2:].removeprefix("N") if rest.startswith("_Z") else ""
    while part := re.match(r"L?(\d+)", rest):
        end = part.end() + int(part[1])
        name, rest = rest[part.end() : end], rest[end:] if kernel.name.startswith("_ZN") else ""
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    kernel.rename(
        next(
            each
            for each in candidates
            if not module.find(each) and not api.GetNamedGlobal(module, each.encode())
        )
    )
    return kernel.name


def _internalise(module: Module, *, but: Sequence[str]) -> None:
    kernels = set(kernels_of(module))
    for symbol in module.symbols:
        if (
            symbol.is_defined
            and symbol.linkage != Linkage.APPENDING
            and symbol not in kernels
            and symbol.name not in but
        ):
            api.SetComdat(symbol, None)
            symbol.set_linkage(Linkage.INTERNAL)


def _mark_for_inlining(module: Module) -> None:
    """A pointer keeps its upper half only within a function. `__noinline__` holds unless threads meet."""
    drop_restrict(module)
    marks = [*filter(None, map(module.find, (BARRIER, IS_NATIVE))), *sized_by_launch(module)]
    uses = [user for mark in marks for user in users_of(mark)]
    uses += [each for function in module.definitions for each in function.instructions if each.is_volatile]
    cooperating = closure(
        (use.block.function for use in uses),
        lambda function: (call.block.function for call in function.calls),
    )
    for function in cooperating:
        function.attributes().remove("noinline", "optnone")
        for index in range(len(function.parameters)):
            function.attributes(index).remove("noalias")
    for function in module.definitions:
        if function.is_local and "noinline" not in function.attributes():
            function.attributes().add("alwaysinline")


def _keep(module: Module, names: Sequence[str]) -> None:
    """The host reads and writes these variables, whatever the kernels do with them."""
    variables = [Value(api.GetNamedGlobal(module, name.encode())) for name in names]
    for variable in variables:
        api.SetExternallyInitialized(variable, True)
    if variables:
        pointer = Type.pointer()
        used = module.add_variable("llvm.used", pointer.times(len(variables)))
        api.SetInitializer(
            used,
            api.ConstArray2(pointer, *array([api.ConstAddrSpaceCast(each, pointer) for each in variables])),
        )
        api.SetSection(used, b"llvm.metadata")
        used.set_linkage(Linkage.APPENDING)
