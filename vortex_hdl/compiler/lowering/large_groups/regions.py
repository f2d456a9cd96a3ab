"""Puts a loop over the items around each region of a player.

A value that one piece makes and another uses is *carried*. If it is the same in all items, one variable
holds it. If it follows from the item's index in a few steps, it is computed again. Otherwise it gets a place
in the context. A region reads what it needs at its start, and writes what it leaves at its end.
"""

from collections.abc import Iterator, Mapping, Sequence

from ...graphs import closure, reverse
from ...llvm import Block, Builder, Function, Module, Op, Value, ValueKind
from ...llvm.api import api
from .context import WORD_BYTES, Context
from .cutting import Piece, cut, joins_of
from .share import ANY_IN_WARP, BARRIER, MEET_GROUP, MEET_LANES, ItemLoop, Share, calls_in
from .uniformity import has_effect, is_cheap, varying_values

#: The most instructions that are repeated to save a place in the context.
_REPEATED_INSTRUCTIONS = 10
_EQUAL, _LESS = 32, (36, 37, 40, 41)
_GREATER = (34, 35, 38, 39)


def loop_over_regions(module: Module, player: Function, context: Context) -> bool:
    """All items must reach the same barriers. Returns False if the flow is too tangled."""
    pieces = cut(player, calls_in(module, player, BARRIER))
    if pieces is None:
        return False
    varying = varying_values(player, player.flow(), joins_of(player))
    _Regions(module, player, context, pieces, set(varying)).rewrite()
    context.has_label = False
    return True


class _Regions:
    def __init__(
        self, module: Module, player: Function, context: Context, pieces: list[Piece], varying: set[Value]
    ) -> None:
        self._module, self._player, self._context = module, player, context
        self._share, self._pieces, self._varying = Share(*player.parameters), pieces, varying
        self._piece_of = {block: piece for piece in pieces for block in piece.blocks}
        self._next = {
            piece: [self._piece_of[block] for block in piece.blocks[-1].successors] for piece in pieces
        }
        #: The phis at the start of each piece. They are variables that the pieces before it write.
        self._phis = {piece: piece.blocks[0].phis for piece in pieces}

    def rewrite(self) -> None:
        first = self._player.blocks[0]
        kept = self._context.take_variables(self._player, self._piece_of.__getitem__)
        self._varying.update(self._share.context.users)
        entry = self._player.add_block()
        api.MoveBasicBlockBefore(entry, first)
        Builder(entry).jump(first)
        for variable in kept:
            Builder(entry.terminator).move(variable)

        for piece in self._pieces:
            self._repeat_cheap_values(piece)
        reads = {
            piece: list(dict.fromkeys(value for _, _, value in self._uses(piece))) for piece in self._pieces
        }
        writes = {piece: self._writes(piece, reads) for piece in self._pieces}
        homes = self._homes(reads, writes, entry)
        self._shared = {home for home in homes.values() if isinstance(home, Value)}
        plans = [self._carry(piece, writes[piece], homes) for piece in self._pieces]
        phis = [phi for each in self._phis.values() for phi in each]
        for phi in phis:
            phi.replace_uses(Value.undefined(phi.type))
        for phi in phis:
            phi.erase()
        for piece, (shared, stores) in zip(self._pieces, plans, strict=True):
            if not piece.in_spine and (stores or any(map(self._acts, piece.instructions))):
                self._loop(piece, shared, may_end_early=not stores)
        self._replace_barriers()

    def _is_carried(self, value: Value, piece: Piece) -> bool:
        if value.kind != ValueKind.INSTRUCTION or value.block not in self._piece_of:
            return False
        return self._piece_of[value.block] is not piece or value in self._phis[piece]

    def _handed_on(self, piece: Piece) -> Iterator[tuple[Value, int]]:
        """Each phi of the next piece, and which of its operands comes from this one."""
        for phi in (phi for following in self._next[piece] for phi in self._phis[following]):
            yield phi, [block for _, block in phi.incoming].index(piece.blocks[-1])

    def _uses(self, piece: Piece) -> list[tuple[Value, int, Value]]:
        """The user, the operand's position and the value, wherever the piece uses one that is carried."""
        own = [each for each in piece.instructions if each not in self._phis[piece]]
        uses = [(each, position, value) for each in own for position, value in enumerate(each.operands)]
        uses += [(phi, position, phi.operand(position)) for phi, position in self._handed_on(piece)]
        return [use for use in uses if self._is_carried(use[2], piece)]

    def _repeat_cheap_values(self, piece: Piece) -> None:
        builder, copies = Builder(piece.blocks[0].first), {}

        def inputs(value: Value) -> list[Value]:
            return [
                each for each in value.operands if each in self._varying and each.kind != ValueKind.ARGUMENT
            ]

        def copy(value: Value) -> Value:
            if value not in copies:
                operands = {each: copy(each) for each in inputs(value)}
                copies[value] = builder.copy(value)
                self._varying.add(copies[value])
                for old, new in operands.items():
                    copies[value].replace_operand(old, new)
            return copies[value]

        for user, position, value in self._uses(piece):
            if value in self._varying:
                steps = closure([value], lambda each: inputs(each) if is_cheap(each) else ())
                if all(map(is_cheap, steps)) and len(steps.keys() - copies.keys()) <= _REPEATED_INSTRUCTIONS:
                    user.set_operand(position, copy(value))

    def _writes(self, piece: Piece, reads: Mapping[Piece, Sequence[Value]]) -> list[Value]:
        needed = {value for values in reads.values() for value in values}
        made = [each for each in piece.instructions if each not in self._phis[piece]]
        return [each for each in [*made, *(phi for phi, _ in self._handed_on(piece))] if each in needed]

    def _homes(
        self, reads: Mapping[Piece, Sequence[Value]], writes: Mapping[Piece, Sequence[Value]], entry: Block
    ) -> dict[Value, Value | int]:
        """A variable for each uniform value, and an offset in the context for each other one."""
        earlier, values = (
            reverse(self._next),
            dict.fromkeys(each for found in reads.values() for each in found),
        )
        homes: dict[Value, Value | int] = {}
        groups: dict[Value, tuple[list[Value], set[Piece]]] = {}
        for value in values:
            if value in self._varying:
                starts = [
                    before for piece in self._pieces if value in reads[piece] for before in earlier[piece]
                ]
                alive_after = closure(
                    starts, lambda piece, value=value: () if value in writes[piece] else earlier[piece]
                )
                groups[value] = [value], set(alive_after)
            else:
                homes[value] = Builder(entry.terminator).alloca(value.type)

        # Values that are never alive together share a place. For a phi and its choices that saves a copy.
        phis = [phi for found in self._phis.values() for phi in found if phi in groups]
        pairs = [(phi, value) for phi in phis for value in phi.operands if value in groups]
        for first, second in pairs + [(first, second) for first in groups for second in groups]:
            (members, alive), (others, others_alive) = groups[first], groups[second]
            if first.type == second.type and alive.isdisjoint(others_alive):
                members += others
                alive |= others_alive
                groups.update(dict.fromkeys(others, groups[first]))
        for value, (members, _) in groups.items():
            if value not in homes:
                homes |= dict.fromkeys(members, self._context.allocate(value.type))
        return homes

    def _carry(
        self, piece: Piece, writes: Sequence[Value], homes: Mapping[Value, Value | int]
    ) -> tuple[list[Value], bool]:
        """Returns the loads of uniform values, and whether the piece stores to the context."""

        def address(builder: Builder, value: Value) -> Value:
            home = homes[value]
            return home if isinstance(home, Value) else builder.offset(self._share.context, home)

        builder, loads = Builder(piece.blocks[0].first), {}
        handed = {phi: phi.operand(position) for phi, position in self._handed_on(piece)}
        for user, position, value in self._uses(piece):
            if value not in loads:
                loads[value] = builder.load(value.type, address(builder, value), _alignment(homes[value]))
                self._varying.update([loads[value]] if value in self._varying else [])
            if user not in handed:
                user.set_operand(position, loads[value])
        builder, stores = Builder(piece.blocks[-1].terminator), False
        for variable in writes:
            value = handed.get(variable, variable)
            in_place = value in loads and homes[value] == homes[variable]
            if not in_place and value.kind not in (ValueKind.UNDEFINED, ValueKind.POISON):
                builder.store(
                    loads.get(value, value), address(builder, variable), _alignment(homes[variable])
                )
                stores |= variable in self._varying
        return [load for value, load in loads.items() if value not in self._varying], stores

    def _acts(self, instruction: Value) -> bool:
        """Whether it matters that every item runs it."""
        return has_effect(instruction) and not (
            instruction.op == Op.STORE and instruction.address in self._shared
        )

    def _loop(self, piece: Piece, shared: Sequence[Value], *, may_end_early: bool) -> None:
        first, last, instructions = piece.blocks[0], piece.blocks[-1], piece.instructions
        guard = self._guard(piece) if may_end_early else None
        before = self._player.add_block()
        api.MoveBasicBlockBefore(before, first)
        for jump in first.users:
            jump.replace_operand(first, before)
        for load in shared:
            Builder(before).move(load)
        loop = ItemLoop(self._share, before)
        Builder(loop.head).jump(first)
        loop.bind(instructions)
        [after] = last.successors
        last.terminator.erase()
        closed = last.add_after()
        loop.close(last, closed, only_while=guard)
        builder = Builder(closed)
        # A sub-group function lets the lanes that are out of items run on. They must not leave the region.
        if any(each.callee == self._module.function(MEET_LANES) for each in instructions):
            builder.call(self._module.function(ANY_IN_WARP), Value.integer(0), self._share.lanes)
        builder.jump(after)

    def _guard(self, piece: Piece) -> Value | None:
        """A condition such as `index < n`, without which the region does nothing. Later items fail it too."""
        branch = next((block.terminator for block in piece.blocks if len(block.successors) > 1), None)
        if branch is None or branch.op != Op.BRANCH or (test := branch.operand(0)).op != Op.ICMP:
            return None
        (left, right), predicate, index = test.operands, api.GetICmpPredicate(test), self._share.item
        below = left == index and (predicate in _LESS or (predicate == _EQUAL and right.number == 0))
        bound = right if below else left if right == index and predicate in _GREATER else index
        inside = set(piece.blocks)

        def onward(block: Block) -> list[Block]:
            return [target for target in block.successors if target in inside]

        if bound in self._varying or branch.block in closure(branch.block.successors, onward):
            return None
        otherwise = closure(piece.blocks[:1], lambda block: onward(block)[block == branch.block :])
        return None if any(self._acts(each) for block in otherwise for each in block.instructions) else test

    def _replace_barriers(self) -> None:
        module, share = self._module, self._share
        for barrier in calls_in(module, self._player, BARRIER):
            Builder(barrier).call(module.function(MEET_GROUP), share.launch, share.slot, Value.integer(0))
            barrier.erase()


def _alignment(home: Value | int) -> int:
    return 0 if isinstance(home, Value) else WORD_BYTES
