"""Which values may differ between the items of a group, and which can be computed again."""

from collections.abc import Iterable, Mapping, Sequence

from ...graphs import closure, deciders
from ...llvm import Block, Function, Op, Value
from .cutting import joins_of
from .share import Share

#: The instructions that are quick, and safe wherever their operands are known.
_CHEAP = (
    Op.ADD, Op.SUB, Op.MUL, Op.SHL, Op.LSHR, Op.ASHR, Op.AND, Op.OR, Op.XOR, Op.GEP, Op.TRUNC, Op.ZEXT,
    Op.SEXT, Op.PTR_TO_INT, Op.INT_TO_PTR, Op.BITCAST, Op.SPACE_CAST, Op.ICMP, Op.SELECT,
)  # fmt: skip


def is_cheap(value: Value) -> bool:
    return value.op in _CHEAP and not value.is_constant


def has_effect(instruction: Value) -> bool:
    if instruction.op == Op.CALL:
        callee = instruction.callee
        return not (callee and callee.is_intrinsic and callee.attributes().number("memory") == 0)
    return (
        instruction.op in (Op.STORE, Op.RMW, Op.CMPXCHG, Op.FENCE, Op.ASM_GOTO, Op.UNREACHABLE)
        or instruction.is_volatile
    )


def varying_values(
    player: Function, flow: Mapping[Block, Sequence[Block]], joins: Mapping[Block, Block | None]
) -> dict[Value, None]:
    """`joins` are the post-dominators. A load from one address for all is uniform, or else a race."""
    share = Share(*player.parameters)
    sources = [
        each for each in player.instructions if each.op == Op.ALLOCA or (has_effect(each) and each.users)
    ]

    def affected(value: Value) -> Iterable[Value]:
        yield from value.users
        if not value.is_constant and value.op in (Op.BRANCH, Op.SWITCH) and value.block in joins:
            # Until the ways join again, items run different instructions, or do so unequally often.
            join = joins[value.block]
            apart = closure(flow[value.block], lambda block: () if block == join else flow[block])
            yield from (
                each for block in apart for each in (block.phis if block == join else block.instructions)
            )

    return closure([share.item, share.row, share.context, *sources], affected)


def may_part(player: Function, stops: Sequence[Value]) -> bool:
    """Whether the items of a group might not all make the same ones of these calls."""
    flow, joins = player.flow(), joins_of(player)
    blocks = [call.block for call in stops]
    if not set(blocks) <= joins.keys():
        return True
    deciding = deciders(flow, joins)
    branches = closure((each for block in blocks for each in deciding[block]), deciding.__getitem__)
    varying = varying_values(player, flow, joins) if branches else {}
    return any(block.terminator in varying for block in branches)
