"""Makes each item of a player a coroutine, whose context says where it goes on.

In a *pass*, the thread resumes each of its items until that ends, comes to a barrier, or has to wait. Passes
repeat while an item of the warp waits. Then the warps meet, and the items at the barrier go on.
"""

from collections.abc import Sequence

from ...graphs import closure, postorder, reverse
from ...llvm import Block, Builder, Function, Module, Op, Type, Value, ValueKind
from ...llvm.api import api
from ...llvm.edits import split_before
from .context import WORD_BYTES, Context
from .share import ANY_IN_WARP, BARRIER, MEET_GROUP, MEET_LANES, WAIT, ItemLoop, Share, calls_in
from .uniformity import is_cheap

#: The label of an item that has ended. 0 is that of one that has yet to start.
_ENDED = -1


def make_resumable(module: Module, player: Function, context: Context, may_part: bool) -> None:
    share, word, number = Share(*player.parameters), Type.integer(), Value.integer
    barriers, waits, meetings = (calls_in(module, player, name) for name in (BARRIER, WAIT, MEET_LANES))
    # A sub-group function must not go ahead while a lane of its sub-group is in a waiting loop.
    calls = barriers + meetings * bool(waits) + waits
    resumes = [split_before(call.next) for call in calls]
    labels = {call: label for label, call in enumerate(calls, 1)}
    first_retry, first_wait = len(barriers) + 1, len(calls) - len(waits) + 1
    lanes = share.lanes if meetings else number(0)

    label_offset = context.allocate(word)
    kept = context.take_variables(player, lambda block: block)
    start, body = player.blocks[0], list(player.instructions)
    fixed = fixed_values(player, share)
    entry = player.add_block()
    api.MoveBasicBlockBefore(entry, start)
    builder = Builder(entry)
    for variable in kept:
        builder.move(variable)
    body += carry(player, context, calls, resumes, set(fixed), entry)
    arrived, waiting, floor = (builder.alloca(word) for _ in range(3))

    # All items start.
    begin, round_, pass_, dispatch, next_item, passed, settled, meet, done = (
        player.add_block() for _ in range(9)
    )
    loop = ItemLoop(share, entry)
    builder = Builder(loop.head)
    builder.store(number(0), builder.offset(loop.context, label_offset))
    loop.close(loop.head, round_)
    builder = Builder(round_)
    builder.store(number(0), arrived)
    builder.store(number(0), floor)
    builder.jump(pass_)
    Builder(pass_).store(number(0), waiting)

    # A pass. After the first of a round, `floor` leaves out the items that have come to the barrier.
    loop = ItemLoop(share, pass_)
    loop.bind(body)
    builder = Builder(loop.head)
    for value in fixed:
        builder.move(value)
    place = builder.offset(loop.context, label_offset)
    label = builder.load(word, place)
    skips = builder.compare(label, "s<", builder.load(word, floor)) if waits else number(0, 1)
    if waits and meetings:
        in_loop = builder.compare(label, "s>=", number(first_wait))
        anyone = builder.call(module.function(ANY_IN_WARP), builder.cast(Op.ZEXT, in_loop, word), number(0))
        at_meeting = builder.binary(Op.XOR, builder.compare(label, "s>=", number(first_retry)), in_loop)
        held = builder.binary(Op.AND, at_meeting, builder.compare(anyone, "!=", number(0)))
        builder.store(builder.select(held, number(1), builder.load(word, waiting)), waiting)
        skips = builder.binary(Op.OR, skips, held)
    builder.branch(skips, next_item, dispatch)
    Builder(dispatch).switch(label, dict(enumerate([begin, *resumes])), next_item)
    Builder(begin).jump(start)
    for last in [*calls, *(each for each in body if each.op == Op.RETURN)]:
        builder, block = Builder(last), last.block
        builder.store(number(labels.get(last, _ENDED)), place)
        if last in labels:
            builder.store(number(1), arrived if last in barriers else waiting)
            if last in meetings:
                Builder(resumes[labels[last] - 1].first).move(last)
            else:
                last.erase()
        block.terminator.erase()
        Builder(block).jump(next_item)
    loop.close(next_item, passed)

    def branch_on_any(block: Block, flag: Value, if_any: Block, if_none: Block) -> None:
        builder = Builder(block)
        found = builder.call(module.function(ANY_IN_WARP), builder.load(word, flag), lanes)
        builder.branch(builder.compare(found, "!=", number(0)), if_any, if_none)

    if waits:
        Builder(passed).store(number(first_retry), floor)
        branch_on_any(passed, waiting, pass_, settled)
    else:
        Builder(passed).jump(settled)
    branch_on_any(settled, arrived, meet, done)
    builder = Builder(meet)
    builder.call(module.function(MEET_GROUP), share.launch, share.slot, number(may_part))
    builder.jump(round_)
    Builder(done).finish()


def fixed_values(player: Function, share: Share) -> list[Value]:
    """The values that follow from the item's index and the descriptor alone. They need no place."""
    fixed: dict[Value, None] = {}
    for block in reversed(postorder(player.flow(), player.blocks[:1])):
        for value in block.instructions:
            reads_launch = value.op == Op.LOAD and share.launch in (
                value.address,
                *value.address.operands[:1],
            )
            inputs = [each for each in value.operands if each.kind == ValueKind.INSTRUCTION]
            constant_place = reads_launch and all(each.is_constant for each in value.address.operands[1:])
            if (is_cheap(value) or constant_place) and all(each in fixed for each in inputs):
                fixed[value] = None
    return list(fixed)


def carry(
    player: Function,
    context: Context,
    calls: Sequence[Value],
    resumes: Sequence[Block],
    fixed: set[Value],
    entry: Block,
) -> list[Value]:
    """Saves what is alive at each of the `calls`, and restores it after. Returns the new instructions."""
    flow = {block: block.successors for block in player.blocks if block != entry}
    sources, base, added = reverse(flow), Share(*player.parameters).context, []
    # An item's turn never goes on from a call to the block after it.
    turn_before = [
        closure([call.block], lambda block: () if block in resumes else sources[block]) for call in calls
    ]
    for value in [each for block in flow for each in block.instructions if each not in fixed]:
        home = value.block
        uses = [
            (user, position)
            for user in value.users
            for position, each in enumerate(user.operands)
            if each == value
        ]
        places = [
            user.incoming[position][1].terminator if user.op == Op.PHI else user for user, position in uses
        ]
        starts = [place.block for place in places if place.block != home]
        alive = closure(starts, lambda block, home=home: [each for each in sources[block] if each != home])
        if not any(block in alive for block in resumes):
            continue
        variable, offset = Builder(entry).alloca(value.type), context.allocate(value.type)
        Builder(home.first if value.op == Op.PHI else value.next).store(value, variable)
        loads: dict[Value, Value] = {}
        for (user, position), place in zip(uses, places, strict=True):
            if place.block != home:
                if place not in loads:
                    loads[place] = Builder(place).load(value.type, variable)
                user.set_operand(position, loads[place])
        for call, resume, before in zip(calls, resumes, turn_before, strict=True):
            if resume in alive:
                builder = Builder(resume.first)
                added.append(builder.offset(base, offset))
                builder.store(builder.load(value.type, added[-1], WORD_BYTES), variable)
                if home in before:
                    builder = Builder(call)
                    added.append(builder.offset(base, offset))
                    builder.store(builder.load(value.type, variable), added[-1], WORD_BYTES)
    return added
