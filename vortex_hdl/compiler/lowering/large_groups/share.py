"""A thread's share of a large group, and the loop over it."""

from collections.abc import Iterable
from typing import NamedTuple

from ...llvm import Block, Builder, Function, Module, Op, Type, Value

#: The firmware's functions at which an item may have to let others run. They are inlined only afterwards.
BARRIER, WAIT, MEET_LANES = "__barrier", "__wait", "__meet_lanes"
#: The same, for a meeting of the 32 items of a CUDA warp.
MEET_WARP = "__meet_warp"
#: And those that stand between the loops.
MEET_GROUP, ANY_IN_WARP = "__meet_group", "__any_in_warp"


class Share(NamedTuple):
    """The parameters of a player, as `player_t` in the firmware's groups.cl has them.

    The group's items are laid out in rows. The thread takes the rows `row`, `row` + `row_step` and so on
    below `row_end`, and in each of them it takes the items likewise.
    """

    launch: Value
    context: Value
    context_step: Value
    context_row_step: Value
    group: Value
    slot: Value
    #: The threads of this warp that have any item.
    lanes: Value
    item: Value
    item_step: Value
    item_end: Value
    row: Value
    row_step: Value
    row_end: Value

    @classmethod
    def types(cls, launch: Type) -> list[Type]:
        return [launch, Type.pointer(), *[Type.integer()] * (len(cls._fields) - 2)]


def calls_in(module: Module, function: Function, name: str) -> list[Value]:
    callee = module.function(name)
    return [instruction for instruction in function.instructions if instruction.callee == callee]


class ItemLoop:
    """Starts at the end of `before`. A trip begins in `head`, which is open, with `index` and `context`."""

    def __init__(self, share: Share, before: Block) -> None:
        self._share, self._row_head = share, before.add_after()
        self.head = self._row_head.add_after()
        Builder(before).jump(self._row_head)
        builder = Builder(self._row_head)
        self._row = builder.phi(Type.integer(), [(share.row, before)])
        self._row_context = builder.phi(Type.pointer(), [(share.context, before)])
        builder.jump(self.head)
        builder = Builder(self.head)
        self.index = builder.phi(Type.integer(), [(share.item, self._row_head)])
        self.context = builder.phi(Type.pointer(), [(self._row_context, self._row_head)])

    def bind(self, instructions: Iterable[Value]) -> None:
        """Makes instructions speak of the loop's item, and not of the thread's first."""
        own = {self._share.item: self.index, self._share.row: self._row, self._share.context: self.context}
        for instruction in instructions:
            for position, operand in enumerate(instruction.operands):
                if operand in own:
                    instruction.set_operand(position, own[operand])

    def close(self, last: Block, after: Block, *, only_while: Value | None = None) -> None:
        """Ends a trip at the end of `last`, which must be open. A row ends early if `only_while` is false."""
        share, builder, row_end = self._share, Builder(last), last.add_after()
        index = builder.binary(Op.ADD, self.index, share.item_step)
        self.index.add_incoming(index, last)
        self.context.add_incoming(builder.offset(self.context, share.context_step), last)
        again = builder.compare(index, "u<", share.item_end)
        again = again if only_while is None else builder.binary(Op.AND, only_while, again)
        builder.branch(again, self.head, row_end)
        builder = Builder(row_end)
        row = builder.binary(Op.ADD, self._row, share.row_step)
        self._row.add_incoming(row, row_end)
        self._row_context.add_incoming(builder.offset(self._row_context, share.context_row_step), row_end)
        builder.branch(builder.compare(row, "u<", share.row_end), self._row_head, after).keep_rolled()
