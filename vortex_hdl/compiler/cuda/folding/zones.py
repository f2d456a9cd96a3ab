"""Where the threads of a warp may go different ways around a warp function.

A kernel is cut into pieces at its barriers and warp functions. A *zone* is the pieces from a branch that
differs between threads to its *exit*, where all are together again.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ...graphs import closure, components, deciders, post_dominators, postorder, reverse, within
from ...llvm import Function, Op
from ...lowering.large_groups.cutting import Piece
from ..uniformity import Uniformity

#: Pieces, each after all that lead to it. A loop is a list of its own, which starts with its header.
Order: TypeAlias = "list[Piece | Order]"


class Zones:
    def __init__(self, kernel: Function, pieces: Sequence[Piece]) -> None:
        self.piece_of = {block: piece for piece in pieces for block in piece.blocks}
        flow = {piece: [self.piece_of[block] for block in piece.blocks[-1].successors] for piece in pieces}
        #: The successors of each piece. The kernel starts with the first.
        self.flow = within(flow, postorder(flow, pieces[:1])[::-1])
        self.sources = reverse(self.flow)

        ends = [piece for piece in self.flow if piece.blocks[-1].terminator.op == Op.RETURN]
        joins, varying = post_dominators(self.flow, ends), Uniformity(kernel).varying({}, ())
        decided = reverse(deciders(self.flow, joins))
        parting = [piece for piece in self.flow if piece.blocks[-1].terminator in varying]
        apart = closure((each for piece in parting for each in decided[piece]), decided.__getitem__)

        def exit_of(piece: Piece | None) -> Piece:
            while piece in apart:
                piece = joins[piece]
            assert piece
            return piece

        #: For each piece that lies in a zone.
        self.exit_of = {piece: exit_of(piece) for piece in self.flow if piece in apart}

    def order(self, exit_: Piece) -> Order:
        return _in_order(within(self.flow, (each for each in self.exit_of if self.exit_of[each] is exit_)))


def pieces_in(order: Order) -> list[Piece]:
    return [piece for each in order for piece in (pieces_in(each) if isinstance(each, list) else [each])]


def _in_order(flow: Mapping[Piece, Sequence[Piece]]) -> Order:
    return [
        [header, *_in_order(within(flow, others))] if others else header
        for header, *others in components(within(flow, postorder(flow, flow)[::-1]))
    ]
