"""The graph algorithms that the compiler needs, on a mapping from each node to its successors."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def closure(starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> dict[Node, None]:
    """The starts and all that follows from them, as a set in a repeatable order."""
    found = dict.fromkeys(starts)
    waiting = list(found)
    for node in waiting:
        for other in following(node):
            if other not in found:
                found[other] = None
                waiting.append(other)
    return found


def reverse(edges: Mapping[Node, Sequence[Node]]) -> dict[Node, list[Node]]:
    sources: dict[Node, list[Node]] = {node: [] for node in edges}
    for node, targets in edges.items():
        for target in targets:
            sources[target].append(node)
    return sources


def within(edges: Mapping[Node, Sequence[Node]], nodes: Iterable[Node]) -> dict[Node, list[Node]]:
    kept = dict.fromkeys(nodes)
    return {node: [target for target in edges[node] if target in kept] for node in kept}


def postorder(edges: Mapping[Node, Sequence[Node]], roots: Iterable[Node]) -> list[Node]:
    finished: list[Node] = []
    seen: set[Node] = set()
    for root in roots:
        stack = [] if root in seen else [(root, iter(edges[root]))]
        seen.add(root)
        while stack:
            for target in stack[-1][1]:
                if target not in seen:
                    seen.add(target)
                    stack.append((target, iter(edges[target])))
                    break
            else:
                finished.append(stack.pop()[0])
    return finished


def components(edges: Mapping[Node, Sequence[Node]]) -> list[list[Node]]:
    """The strongly connected components, by Kosaraju's method. They and their members keep their order."""
    sources, position = reverse(edges), {node: index for index, node in enumerate(edges)}
    unplaced = set(edges)
    found = []
    for root in reversed(postorder(edges, edges)):
        if root in unplaced:
            members = closure([root], lambda node: unplaced.intersection(sources[node]))
            unplaced.difference_update(members)
            found.append(sorted(members, key=position.__getitem__))
    return sorted(found, key=lambda members: position[members[0]])


def cycles(edges: Mapping[Node, Sequence[Node]]) -> list[list[Node]]:
    """The components in which a node can reach itself."""
    return [members for members in components(edges) if members[1:] or members[0] in edges[members[0]]]


def loops(edges: Mapping[Node, Sequence[Node]]) -> Iterator[tuple[Node, list[Node]]]:
    """The header and the members of each loop, outer ones first. Of several entries, one is the header."""
    sources = reverse(edges)
    waiting = cycles(edges)
    for members in waiting:
        inside = set(members)
        header = next((node for node in members if not inside.issuperset(sources[node])), members[0])
        yield header, members
        waiting += cycles(within(edges, (node for node in members if node != header)))


def post_dominators(edges: Mapping[Node, Sequence[Node]], exits: Sequence[Node]) -> dict[Node, Node | None]:
    """For each node that can reach an exit, the first that all its ways there pass, or None if none is."""
    backward: dict[Node | None, Sequence[Node | None]] = {None: exits, **reverse(edges)}
    order = postorder(backward, [None])
    rank = {node: index for index, node in enumerate(order)}
    parent: dict[Node | None, Node | None] = {None: None}

    def common(first: Node | None, second: Node | None) -> Node | None:
        while first != second:
            first, second = (parent[first], second) if rank[first] < rank[second] else (first, parent[second])
        return first

    changed = True
    while changed:
        changed = False
        for node in reversed(order):
            if node is not None:
                known = [target for target in edges[node] if target in parent] or [None]
                best = known[0]
                for target in known[1:]:
                    best = common(best, target)
                changed |= node not in parent or parent[node] != best
                parent[node] = best
    return {node: target for node, target in parent.items() if node is not None}


def deciders(
    edges: Mapping[Node, Sequence[Node]], joins: Mapping[Node, Node | None]
) -> dict[Node, list[Node]]:
    """For each node, those whose choice of successor decides whether it runs. `joins` are post-dominators."""
    found: dict[Node, list[Node]] = {node: [] for node in edges}
    for node, join in joins.items():
        for target in dict.fromkeys(edges[node]):
            while target is not None and target != join and target in joins:
                found[target].append(node)
                target = joins[target]
    return found
