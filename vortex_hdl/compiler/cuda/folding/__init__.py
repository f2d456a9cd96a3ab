"""Folds a warp of 32 threads onto a hardware warp of fewer lanes, so that its exchanges need no barrier.

On 8 lanes, lane 1 plays the threads 1, 9, 17 and 25. Each has its own *copy* of the kernel's values, and the
code between two warp functions is repeated for each copy. So `v += __shfl_xor_sync(~0u, v, 8)` becomes four
additions, and a distance below 8 takes the hardware's shuffle too.

The folded kernel stands beside the plain one, for blocks whose rows are whole warps. It is launched with a
row of 8 items for each 32 threads.
"""

from ... import target
from ...llvm import Builder, Function, Module, Op, ValueKind
from ...llvm.api import api
from ...llvm.edits import copy_attributes
from ...lowering.large_groups.cutting import cut
from ...lowering.symbols import reached
from ..names import BARRIER, LOCAL_SIZE, NATIVE_STOPS, THREAD_IDS, is_call
from ..uniformity import changed_copies
from .copying import Copier
from .exchanges import drop_needless_gathers
from .lanes import WARP_SIZE
from .zones import Zones

__all__ = ["SUFFIX", "WARP_SIZE", "add_twin", "fold"]

#: What the name of a folded kernel ends in.
SUFFIX = ".folded"

#: The functions that mean something else in a copy, so that only the kernel itself may call them.
_REWRITTEN = (*THREAD_IDS, LOCAL_SIZE, BARRIER, *NATIVE_STOPS)
#: The firmware's others that a copy may call. Any further one may count on what the lanes are.
_PLAIN = ("__cuda_trap", "__cuda_cycles")
#: A kernel that would grow beyond so many instructions is not folded.
_LARGEST = 12_000
#: The steps of a reduction are unrolled, so that each shuffle has a constant distance.
_PREPARE = (
    "loop-simplify,lcssa,loop(loop-rotate),loop-unroll<O3;no-partial;no-runtime;no-peeling;full-unroll-max=6>,"
    "sroa,instsimplify,early-cse,simplifycfg,lower-switch,mergereturn,loop-simplify"
)


def add_twin(module: Module, kernel: Function) -> Function:
    """A second kernel with the same code. LLVM's C interface copies a function only by inlining it."""
    twin = module.add_function(kernel.name + SUFFIX, kernel.contents)
    api.SetFunctionCallConv(twin, api.GetFunctionCallConv(kernel))
    copy_attributes(kernel, twin, len(kernel.parameters))
    module.describe(twin, like=kernel)
    # The copies share the twin's arguments. One that is written stays `byval`, and so becomes a variable.
    changed = changed_copies(kernel)
    for index, (parameter, its_twin) in enumerate(zip(kernel.parameters, twin.parameters, strict=True)):
        its_twin.rename(parameter.name)
        if parameter not in changed:
            kernel.attributes(index).remove("byval")
    builder = Builder(twin.add_block())
    builder.call(kernel, *twin.parameters).attributes().add("alwaysinline")
    builder.finish()
    module.optimise("always-inline", target.FEATURES)
    copy_attributes(twin, kernel, len(kernel.parameters))
    return twin


def fold(module: Module, twin: Function, lanes: int) -> bool:
    """Its warp functions must be the native ones. Returns False if it cannot be folded."""
    module.optimise(_PREPARE, target.FEATURES, only=twin)
    instructions = list(twin.instructions)
    called = [Function(each) for each in reached(twin)[1:] if each.kind == ValueKind.FUNCTION]
    if any(is_call(each, *_REWRITTEN) for function in called for each in function.instructions):
        return False
    if any(each.name.startswith("__cuda_") and each.name not in _REWRITTEN + _PLAIN for each in called):
        return False
    if sum(each.op != Op.PHI for each in instructions) * WARP_SIZE // lanes > _LARGEST:
        return False
    pieces = cut(twin, [each for each in instructions if is_call(each, BARRIER, *NATIVE_STOPS)])
    if pieces is None:
        return False
    zones = Zones(twin, pieces)
    if any(is_call(piece.blocks[0].first, BARRIER) for piece in zones.exit_of):
        return False
    Copier(module, twin, zones, lanes).rewrite()
    module.optimise("unreachableblockelim,sroa,instsimplify,adce,simplifycfg", target.FEATURES, only=twin)
    drop_needless_gathers(twin)
    return True
