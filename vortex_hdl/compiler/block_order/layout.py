"""Chooses the order of a function's blocks."""

import heapq
from collections import Counter

from .. import graphs
from ..reconvergence.meetings import MEETING
from .blocks import Block, Function

#: Loops nested deeper than this keep the compiler's order. Only irreducible flow comes near it.
_DEPTH_LIMIT = 32


def lay_out(function: Function) -> list[Block]:
    """The blocks in their new order, with a latch added to each loop that needs one."""
    return _order(function, function.blocks, function.blocks[0], 0)


def _order(function: Function, blocks: list[Block], header: Block, depth: int) -> list[Block]:
    """Sorts a region topologically, leaving out the edges back to its header. Inner loops stay whole."""
    inside = set(blocks) - {header}
    blocks = sorted(blocks, key=lambda block: block.number)
    edges = {block: [target for target in block.successors() if target in inside] for block in blocks}
    components = graphs.components(edges)
    component_of = {block: index for index, members in enumerate(components) for block in members}
    crossing = [
        (block, target) for block in blocks for target in edges[block]
        if component_of[block] != component_of[target]
    ]  # fmt: skip
    entries = {target for _, target in crossing}
    waiting = Counter(component_of[target] for _, target in crossing)
    ready = [index for index in range(len(components)) if not waiting[index]]
    placed: set[int] = set()

    order: list[Block] = []
    index: int | None = component_of[header]
    while index is not None:
        placed.add(index)
        members = components[index]
        if len(members) == 1 or depth == _DEPTH_LIMIT:
            order += members
        else:
            entry = next((block for block in members if block in entries), members[0])
            order += _order_loop(function, members, entry, depth + 1)
        for target in (target for block in members for target in edges[block]):
            waiting[component_of[target]] -= 1
            if not waiting[component_of[target]]:
                heapq.heappush(ready, component_of[target])

        # A successor saves a jump. Otherwise the compiler's order decides.
        while ready and ready[0] in placed:
            heapq.heappop(ready)
        successors = {component_of[target] for target in order[-1].successors() if target in inside}
        free = [other for other in successors - placed if not waiting[other]]
        following = [other for other in free if components[other][0].number > order[-1].number]
        index = min(following or free or ready[:1], default=None)
    return order


def _order_loop(function: Function, blocks: list[Block], header: Block, depth: int) -> list[Block]:
    order = _order(function, blocks, header, depth)
    latches = [block for block in order if header in (block.next, block.taken)]
    last, inside = order[-1], set(order)
    only_last = latches == [last] and not (set(last.successors()) & inside) - {header}
    if only_last and last.condition:
        return order

    # A header that tests for the exit can stand last and be the latch, which saves a jump in each round.
    # But lanes that enter would then lie beyond those that wait for them at a meeting.
    tests_first = (
        header.condition and not header.others and (header.next in inside) != (header.taken in inside)
    )
    if tests_first and not any(MEETING in text for block in order for _, text in block.instructions):
        return [*order[1:], header]

    if only_last or not latches:
        return order
    latch = function.new_block()
    latch.next = header
    for block in latches:
        block.next = latch if block.next is header else block.next
        block.taken = latch if block.taken is header else block.taken
    return [*order, latch]
