"""Lets each thread play several items of a group that is larger than the core.

The *player* of a kernel runs one item from start to end. It is cut at the barriers, and loops over the
thread's items go around the pieces. What an item needs from one piece to the next lies in its *context*.

`regions` does that where the whole group provably goes from barrier to barrier together, and then keeps
once what is the same in all items. `resumable` takes every other kernel, and lets each item go its own way.
`by_warps` does that for a CUDA kernel whose warps of 32 items meet.
"""

from typing import NamedTuple

from ... import target
from ...llvm import Function, Module
from . import by_warps, regions, resumable
from .context import Context
from .share import BARRIER, MEET_WARP, WAIT, calls_in
from .uniformity import may_part

#: Small arrays dissolve into registers only once their loops are unrolled.
_PREPARE = (
    "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify,lcssa,loop(loop-rotate,loop-unroll-full),"
    "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,mergereturn,loop-simplify"
)


class Play(NamedTuple):
    context: Context
    #: Whether an item might miss a barrier or a meeting, such as by returning before it.
    may_part: bool
    #: Whether a call of the player runs one item to its next stop, and not all of a thread's to their end.
    by_warps: bool


def play(module: Module, player: Function) -> Play:
    module.optimise(_PREPARE, target.FEATURES, only=player)
    context = Context(module)
    barriers, meetings, waits = (calls_in(module, player, name) for name in (BARRIER, MEET_WARP, WAIT))
    parts = may_part(player, barriers + meetings)
    # A thread may wait for one that a meeting holds up.
    if meetings and (parts or waits):
        by_warps.make_coroutine(module, player, context)
        return Play(context, parts, by_warps=True)
    by_warps.meet_at_barriers(module, player)
    if parts or waits or not regions.loop_over_regions(module, player, context):
        resumable.make_resumable(module, player, context, parts)
    return Play(context, parts, by_warps=False)
