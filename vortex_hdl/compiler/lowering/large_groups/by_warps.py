"""Makes the player of a CUDA kernel a coroutine, for the loop in the firmware's warps.cl.

A call of it runs one item to its next *stop*, and leaves that stop's label at the start of the context.
"""

from collections.abc import Mapping, Sequence

from ...graphs import components, loops, postorder, within
from ...llvm import Block, Builder, Function, Module, Op, Type, Value
from ...llvm.api import api
from ...llvm.edits import funnel, split_before
from ..descriptor import FIRST_BARRIER_LABEL
from .context import WORD_BYTES, Context
from .resumable import carry, fixed_values
from .share import BARRIER, MEET_WARP, WAIT, Share, calls_in

_ENDED = -1


def meet_at_barriers(module: Module, player: Function) -> None:
    for meeting in calls_in(module, player, MEET_WARP):
        Builder(meeting).call(module.function(BARRIER), *meeting.arguments[:2], Value.integer(0))
        meeting.replace(Value.integer(-1))


def make_coroutine(module: Module, player: Function, context: Context) -> None:
    share, word, number = Share(*player.parameters), Type.integer(), Value.integer
    _meet_after_each_trip(module, player)
    barriers, meetings, waits = (calls_in(module, player, name) for name in (BARRIER, MEET_WARP, WAIT))
    ordered = [each for block in _in_order(player.flow()) for each in block.instructions]
    others = [each for each in ordered if each in meetings or each in waits]
    labels = {call: 2 * place + (call in waits) for place, call in enumerate(others)}
    labels |= {call: FIRST_BARRIER_LABEL + place for place, call in enumerate(barriers, 1)}
    calls = list(labels)
    resumes = [split_before(call.next) for call in calls]
    for call, resume in zip(calls, resumes, strict=True):
        if call in meetings:
            call.replace_uses(Builder(resume.first).freeze(share.lanes))

    context.allocate(word.times(2))
    kept = context.take_variables(player, lambda block: block)
    start, fixed = player.blocks[0], fixed_values(player, share)
    returns = [each for each in player.instructions if each.op == Op.RETURN]
    entry = player.add_block()
    api.MoveBasicBlockBefore(entry, start)
    for variable in kept:
        Builder(entry).move(variable)
    carry(player, context, calls, resumes, set(fixed), entry)

    done = player.add_block()
    Builder(done).finish()
    builder = Builder(entry)
    for value in fixed:
        builder.move(value)
    cases = {FIRST_BARRIER_LABEL: start} | dict(zip(labels.values(), resumes, strict=True))
    builder.switch(builder.load(word, share.context), cases, done)
    for last in calls + returns:
        builder, block = Builder(last), last.block
        builder.store(number(labels.get(last, _ENDED)), share.context)
        if last in others:
            named = last.operand(2) if last in meetings else number(0)
            builder.store(named, builder.offset(share.context, WORD_BYTES))
        if last in labels:
            last.erase()
        block.terminator.erase()
        Builder(block).jump(done)


def _meet_after_each_trip(module: Module, player: Function) -> None:
    """A meeting that names no lanes waits for none, so none may be a trip ahead of the others."""
    meet, zero = module.function(MEET_WARP), Value.integer(0)
    unnamed = {call.block for call in calls_in(module, player, MEET_WARP) if call.operand(2) == zero}
    for header, blocks in list(loops(player.flow())):
        if unnamed.intersection(blocks):
            latch = funnel([block for block in blocks if header in block.successors], header)
            Builder(latch.terminator).call(meet, zero, zero, zero)


def _in_order(flow: Mapping[Block, Sequence[Block]]) -> list[Block]:
    """Each block after all that lead to it, but for the way back to a loop's header. A loop is contiguous."""
    forward = postorder(flow, flow)[::-1]
    order = []
    for header, *others in components(within(flow, forward)):
        order += [header, *_in_order(within(flow, others))]
    return order
