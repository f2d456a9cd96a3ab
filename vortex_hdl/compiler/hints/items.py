"""Tells observers which work-item a lane plays, and the sanitizer where items meet."""

from ...isa.hints import Note
from ..graphs import closure, loops
from ..llvm import Builder, Function, Module, Value
from . import Hints, emitting

#: The functions of firmware/opencl/launch/hints.cl.
FIRMWARE = "__hinted_group", "__hinted_index", "__hinted_items"


def mark_item(module: Module, call: Value, buffers: list[int], hints: Hints) -> None:
    """Around the call of a kernel, whose last argument is the item. Those in `buffers` lead to memory."""
    builder, item = Builder(call), call.arguments[-1]
    group, index, items = (builder.call(module.function(name), item) for name in FIRMWARE)
    emitting.item(builder, group, index)
    if Hints.SANITIZER in hints:
        emitting.note(builder, Note.BEGIN, items)
        for position in buffers:
            call.set_operand(position, emitting.argument(builder, call.operand(position)))
    emitting.note(Builder(call.next), Note.END)


def mark_meetings(barrier: Function, meeting: Function, warp_meeting: Function) -> None:
    """Once `barrier` has been inlined, so that each in the source has a call of its own."""
    for site, call in enumerate(barrier.calls):
        emitting.note(Builder(call), Note.BARRIER, Value.integer(site))
    for call in meeting.calls:
        emitting.note(Builder(call.next), Note.MET)
    for call in warp_meeting.calls:
        emitting.note(Builder(call.next), Note.MET, Value.integer(32))


def mark_resumptions(player: Function, suspensions: list[Function]) -> None:
    """Names the item again wherever its thread may have played others meanwhile.

    That is after a suspension, and at the start of any block, unless it is in a loop that never suspends.
    """
    hints = {each.assembly: each for each in player.instructions if each.assembly}
    if emitting.ITEM_TEXT not in hints:
        return
    first, end, flow = hints[emitting.ITEM_TEXT], hints.get(emitting.note_text(Note.END)), player.flow()
    calls = [each for each in player.instructions if each.callee in suspensions]
    suspending = {call.block for call in calls}
    unbroken = {block for _, blocks in loops(flow) if suspending.isdisjoint(blocks) for block in blocks}
    unbroken.update(closure(flow[end.block] if end else (), flow.__getitem__))
    starts = [block.first for block in closure(flow[first.block], flow.__getitem__) if block not in unbroken]
    for place in [*starts, *(call.next for call in calls)] if calls else ():
        emitting.item(Builder(place), *first.arguments)
