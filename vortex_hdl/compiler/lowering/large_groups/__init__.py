"""Lets each thread play several items of a group that is larger than the core.

The *player* of a kernel runs one item from start to end. It is cut at the barriers, and loops over the
thread's items go around the pieces. What an item needs from one piece to the next lies in its *context*.

`regions` does that where the whole group provably goes from barrier to barrier together, and then keeps
once what is the same in all items. `resumable` takes every other kernel, and lets each item go its own way.
`by_warps` does that for a CUDA kernel, which may leave a barrier out and has warps of 32 items.
"""

from ... import target
from ...llvm import Function, Module
from . import by_warps, regions, resumable
from .context import Context
from .share import WAIT

#: Small arrays dissolve into registers only once their loops are unrolled.
_PREPARE = (
    "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify,lcssa,loop(loop-rotate,loop-unroll-full),"
    "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,mergereturn,loop-simplify"
)


def play_all_items(module: Module, player: Function) -> Context:
    module.optimise(_PREPARE, target.FEATURES, only=player)
    by_warps.meet_at_barriers(module, player)
    context = Context(module)
    waits = any(call.block.function == player for call in module.function(WAIT).calls)
    if waits or not regions.loop_over_regions(module, player, context):
        resumable.make_resumable(module, player, context)
    return context


def may_part(module: Module, player: Function) -> bool:
    module.optimise(_PREPARE, target.FEATURES, only=player)
    return by_warps.may_part(module, player)


def play_to_next_stop(module: Module, player: Function) -> tuple[Context, bool]:
    """Also returns whether there are any stops but barriers."""
    module.optimise(_PREPARE, target.FEATURES, only=player)
    context = Context(module)
    return context, by_warps.make_coroutine(module, player, context)
