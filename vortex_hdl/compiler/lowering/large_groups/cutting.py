"""Cuts a player into *regions*, which each item runs by itself, and the *spine* between them.

The spine is the barriers, the branches that decide whether a barrier is reached, and the return. A thread
runs those once for all its items. A region has one way in and one way out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ...graphs import closure, deciders, post_dominators, postorder, reverse
from ...llvm import Block, Function, Op, Value
from ...llvm.edits import funnel, split_before


@dataclass(eq=False)
class Piece:
    """A region, whose last block only jumps to the next piece; or one block of the spine."""

    blocks: list[Block]
    in_spine: bool = False

    @property
    def instructions(self) -> list[Value]:
        return [instruction for block in self.blocks for instruction in block.instructions]


def joins_of(player: Function) -> dict[Block, Block | None]:
    flow = player.flow()
    return post_dominators(flow, [block for block in flow if block.terminator.op == Op.RETURN])


def cut(player: Function, barriers: Sequence[Value]) -> list[Piece] | None:
    """The pieces, the entry's first; or None if the flow is too tangled. It stays right in either case."""
    for barrier in barriers:
        split_before(barrier.next)
        split_before(barrier)
    joins = joins_of(player)
    stops = [barrier.block for barrier in barriers]
    if not set(stops) <= joins.keys():
        return None
    deciding = closure(stops, deciders(player.flow(), joins).__getitem__)
    ends = [block for block in player.blocks if block.terminator.op == Op.RETURN]
    spine = stops + [split_before(block.terminator) for block in [*deciding, *ends] if block not in stops]
    for block in spine:
        for target in dict.fromkeys(block.successors):
            funnel([block], target)

    regions = _regions(player, spine)
    for blocks in regions:
        inside = set(blocks[1:])
        exits = [(block, target) for block in blocks for target in block.successors if target not in inside]
        targets = {target for _, target in exits}
        if len(targets) != 1 or blocks[0] in targets:
            return None
        blocks.append(funnel(list(dict.fromkeys(block for block, _ in exits)), *targets))
    return [*map(Piece, regions), *(Piece([block], in_spine=True) for block in spine)]


def _regions(player: Function, spine: Sequence[Block]) -> list[list[Block]]:
    """A region starts after the spine, and wherever the ways out of several regions join."""
    flow = player.flow()
    sources, order = reverse(flow), postorder(flow, player.blocks[:1])[::-1]
    order = [block for block in order if block not in spine]
    starts = {order[0], *(target for block in spine for target in flow[block])}
    while True:
        start_of: dict[Block, Block] = {}
        for block in order:
            known = {start_of[source] for source in sources[block] if source in start_of}
            start_of[block] = known.pop() if len(known) == 1 and block not in starts else block
        # Only now are the sources at the ends of loops known.
        mixed = [
            block for block in order
            if start_of[block] != block
            and {start_of.get(each) for each in sources[block]} != {start_of[block]}
        ]  # fmt: skip
        if not mixed:
            regions: dict[Block, list[Block]] = {}
            for block in order:
                regions.setdefault(start_of[block], []).append(block)
            return list(regions.values())
        starts.add(mixed[0])
