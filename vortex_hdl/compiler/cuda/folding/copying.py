"""Writes a kernel's pieces again, once for each copy.

Outside the zones, branches stay as they are. In a zone every piece has its turn, and a *flag* for each copy
says whether that one runs it. A value that passes from one piece to another has a variable for each copy.

Either way, all lanes of the hardware's warp make the same exchanges in the same order, and meet before each.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from ...llvm import Block, Builder, Function, Module, Op, Value, ValueKind
from ...llvm.api import api
from ...lowering.large_groups.cutting import Piece
from ..names import BARRIER, NATIVE_BALLOT, NATIVE_MEET, is_call
from .exchanges import Warp
from .lanes import constant_shuffles, is_harmless
from .zones import Order, Zones, pieces_in


class Copier:
    def __init__(self, module: Module, kernel: Function, zones: Zones, lanes: int) -> None:
        self._zones, self._warp, self._shuffles = zones, Warp(module, lanes), constant_shuffles(kernel)
        self._copies, self._true, self._false = self._warp.copies, Value.integer(1, 1), Value.integer(0, 1)
        #: The pieces that set each value that has variables, and those that use it.
        self._setters: dict[Value, set[Piece]] = {}
        self._users: dict[Value, set[Piece]] = {}
        for piece in zones.flow:
            self._find_passed_values(piece)

        allocas, first = [each for each in kernel.instructions if each.op == Op.ALLOCA], kernel.blocks[0]
        #: The block that is being written.
        self._block = kernel.add_block()
        api.MoveBasicBlockBefore(self._block, first)
        builder = Builder(self._block)
        self._allocas = [{each: builder.copy(each) for each in allocas} for _ in self._copies]
        self._variables = {each: [builder.alloca(each.type) for _ in self._copies] for each in self._setters}
        self._flags = {
            each: [builder.alloca(self._true.type) for _ in self._copies] for each in zones.exit_of
        }
        for flags in self._flags.values():
            for flag in flags:
                builder.store(self._false, flag)
        self._warp.order_accesses(builder)

    def rewrite(self) -> None:
        zones, everyone, kernel = self._zones, [self._true for _ in self._copies], self._block.function
        starts = {piece: kernel.add_block() for piece in zones.flow if piece not in zones.exit_of}
        entries = {exit_: kernel.add_block() for exit_ in dict.fromkeys(zones.exit_of.values())}
        Builder(self._block).jump(next(iter(starts.values())))
        for piece, self._block in starts.items():
            self._play(piece, everyone)
            following, last = zones.flow[piece], piece.blocks[-1].terminator
            builder = Builder(self._block, like=last)
            if not following:
                builder.finish()
            elif following[0] in zones.exit_of:
                self._hand_on(piece, everyone)
                builder.jump(entries[zones.exit_of[following[0]]])
            elif following[1:]:
                builder.branch(self._read(last.operand(0), 0), *(starts[each] for each in following))
            else:
                builder.jump(starts[following[0]])
        for exit_, self._block in entries.items():
            order = zones.order(exit_)
            self._forget(pieces_in(order), kept_beyond=True)
            self._play_in_turn(order)
            Builder(self._block).jump(starts[exit_])

    def _find_passed_values(self, piece: Piece) -> None:
        phis = piece.blocks[0].phis
        uses = [operand for each in piece.instructions if each not in phis for operand in each.operands]
        for phi, value in self._phis_after(piece):
            self._setters.setdefault(phi, set()).add(piece)
            uses.append(value)
        for value in uses:
            if value.kind == ValueKind.INSTRUCTION and value.op != Op.ALLOCA:
                home = self._zones.piece_of[value.block]
                if value.op == Op.PHI and value.block == home.blocks[0]:
                    self._users.setdefault(value, set()).add(piece)
                elif home is not piece:
                    self._setters[value] = {home}
                    self._users.setdefault(value, set()).add(piece)

    def _phis_after(self, piece: Piece) -> list[tuple[Value, Value]]:
        """Those of the next piece, each with the value that this one gives it."""
        last = piece.blocks[-1]
        phis = [phi for target in last.successors for phi in target.phis]
        return [(phi, value) for phi in phis for value, source in phi.incoming if source == last]

    def _forget(self, pieces: Collection[Piece], *, kept_beyond: bool) -> None:
        """Since a store has a condition, an old value would seem to be needed still."""
        builder, inside = Builder(self._block), set(pieces)
        for value, setters in self._setters.items():
            if setters <= inside and (kept_beyond or self._users.get(value, inside) <= inside):
                for variable in self._variables[value]:
                    builder.store(Value(api.GetPoison(value.type)), variable)

    def _play_in_turn(self, order: Order) -> None:
        flow, chain = self._zones.flow, list[Piece]()
        for each, following in zip(order, [*order[1:], None], strict=True):
            if isinstance(each, list):
                self._play_loop(each)
                continue
            chain.append(each)
            if flow[each] != [following] or self._zones.sources[flow[each][0]] != [each]:
                self._play_chain(chain)
                chain = []

    def _play_loop(self, order: Order) -> None:
        pieces, head = pieces_in(order), self._block.add_after()
        Builder(self._block).jump(head)
        self._block = head
        self._forget(pieces, kept_beyond=False)
        self._play_in_turn(order)
        again, after = self._any_in_warp(self._flags_of(pieces[0])), self._block.add_after()
        Builder(self._block).branch(again, head, after)
        self._block = after

    def _play_chain(self, chain: Sequence[Piece]) -> None:
        """The same copies run all of these pieces."""
        flags = self._flags_of(chain[0])
        for flag in self._flags[chain[0]]:
            Builder(self._block).store(self._false, flag)
        exchanges = any(piece.in_spine and piece.blocks[0].first.op == Op.CALL for piece in chain)
        with self._only_if(self._any_in_warp(flags) if exchanges else self._true):
            for piece in chain:
                self._play(piece, flags)
        self._hand_on(chain[-1], flags)

    def _hand_on(self, piece: Piece, flags: Sequence[Value]) -> None:
        """Raises the flags of the pieces that come next."""
        following, last = self._zones.flow[piece], piece.blocks[-1].terminator
        builder = Builder(self._block, like=last)
        for target, truth in zip(following, (self._true, self._false), strict=False):
            for copy, variable in enumerate(self._flags.get(target, ())):
                goes = (
                    builder.compare(self._read(last.operand(0), copy), "==", truth)
                    if following[1:]
                    else truth
                )
                goes = builder.select(flags[copy], goes, self._false)
                builder.store(builder.binary(Op.OR, builder.load(goes.type, variable), goes), variable)

    def _play(self, piece: Piece, flags: Sequence[Value]) -> None:
        if not piece.in_spine:
            # Arithmetic is done in all copies, which saves a branch for each.
            freely = _is_free(piece)
            for copy in self._copies:
                with self._only_if(self._true if freely else flags[copy]):
                    self._copy_region(piece, copy, flags[copy] if freely else self._true)
        elif (stop := piece.blocks[0].first).op == Op.CALL:
            results = self._exchange(stop, flags)
            for copy, result in enumerate(results if stop in self._variables else ()):
                self._write(stop, copy, result, flags[copy])

    def _exchange(self, stop: Value, flags: Sequence[Value]) -> list[Value]:
        builder, warp = Builder(self._block, like=stop), self._warp
        if is_call(stop, BARRIER):
            return [builder.copy(stop)]
        warp.gather(builder)
        if is_call(stop, NATIVE_MEET):
            return [warp.order_accesses(builder)]
        values, *sources = ([self._read(each, copy) for copy in self._copies] for each in stop.arguments)
        if is_call(stop, NATIVE_BALLOT):
            return warp.ballot(builder, values, flags)
        if stop in self._shuffles:
            return warp.shuffle(builder, values, self._shuffles[stop])
        return warp.post(builder, values, *sources)

    def _copy_region(self, piece: Piece, copy: int, flag: Value) -> None:
        outer_phis, handed = piece.blocks[0].phis, self._phis_after(piece)
        body = [each for each in piece.instructions[:-1] if each not in outer_phis and each.op != Op.ALLOCA]
        used = [*(operand for each in body for operand in each.operands), *(value for _, value in handed)]
        own = set(body)
        new = {each: self._read(each, copy) for each in dict.fromkeys(used) if each not in own}

        before = self._block
        for block in piece.blocks:
            new[block] = self._block = self._block.add_after()
        Builder(before).jump(Block(new[piece.blocks[0]]))
        for each in body:
            builder = Builder(Block(new[each.block]), like=each)
            if each.op == Op.PHI:
                new[each] = builder.phi(each.type)
            else:
                new[each] = self._warp.own_id(builder, each, copy) or builder.copy(each)
        for each in body:
            if each.op == Op.PHI:
                for value, source in each.incoming:
                    new[each].add_incoming(new[value], Block(new[source]))
            elif new[each].op == each.op:
                for position, operand in enumerate(each.operands):
                    new[each].set_operand(position, new[operand])
        for value, source in [*((each, each) for each in body if each in self._variables), *handed]:
            self._write(value, copy, new[source], flag)

    def _read(self, value: Value, copy: int) -> Value:
        if value in self._variables:
            return Builder(self._block).load(value.type, self._variables[value][copy])
        return self._allocas[copy].get(value, value)

    def _write(self, value: Value, copy: int, new: Value, flag: Value) -> None:
        builder = Builder(self._block)
        if flag != self._true:
            new = builder.select(flag, new, self._read(value, copy))
        builder.store(new, self._variables[value][copy])

    def _flags_of(self, piece: Piece) -> list[Value]:
        return [Builder(self._block).load(self._true.type, flag) for flag in self._flags[piece]]

    def _any_in_warp(self, flags: Sequence[Value]) -> Value:
        return self._warp.any(Builder(self._block), flags)

    @contextmanager
    def _only_if(self, condition: Value) -> Iterator[None]:
        if condition == self._true:
            yield
            return
        before, self._block = self._block, self._block.add_after()
        after = self._block.add_after()
        Builder(before).branch(condition, self._block, after)
        yield
        Builder(self._block).jump(after)
        self._block = after


def _is_free(piece: Piece) -> bool:
    """Whether a region does nothing but compute, and has no branch."""
    straight = all(len(block.successors) == 1 for block in piece.blocks)
    return straight and all(each.op == Op.BRANCH or is_harmless(each) for each in piece.instructions)
