"""A folded kernel's ids, shuffles and votes, in terms of the hardware's."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce

from ...llvm import Builder, Function, Module, Op, Type, Value
from ...llvm.api import api
from ..names import LANE, LOCAL_ID, LOCAL_SIZE, POSTED_WORDS, RANK, declared, is_call
from .lanes import WARP_SIZE, is_harmless

#: The ways in which a hardware shuffle takes a lane's source from its number and a constant.
_ROTATED, _FLIPPED, _FIXED = range(3)
_MOST_THREADS = 1024
_GATHER = "__cuda_folded_gather"


class Warp:
    """Each list has a value for each copy."""

    def __init__(self, module: Module, lanes: int) -> None:
        self._module, self._lanes, self.copies = module, lanes, range(WARP_SIZE // lanes)
        word = Type.integer()
        self._gather = declared(module, _GATHER, Type.void())
        self._order = declared(module, "__cuda_folded_order", Type.void())
        self._shuffle = declared(module, "__cuda_folded_shuffle", word, word, word)
        self._ballot = declared(module, "__cuda_folded_ballot", word, word)
        self._local_id = declared(module, LOCAL_ID, Type.integer(64), word)
        self._rank = declared(module, RANK, word)

    def own_id(self, builder: Builder, call: Value, copy: int) -> Value | None:
        """What a call gives in a copy, if that is not what it gives the item."""
        if is_call(call, LANE):
            return _with(builder, Op.OR, self._lane(builder), copy * self._lanes)
        if is_call(call, RANK) or (is_call(call, LOCAL_ID) and call.operand(0).number == 0):
            return self._unfolded(builder, builder.copy(call), copy)
        if is_call(call, LOCAL_SIZE) and call.operand(0).number == 0:
            return _with(builder, Op.MUL, builder.copy(call), len(self.copies))
        return None

    def gather(self, builder: Builder) -> None:
        """Waits for the other lanes. The exchanges below need that first."""
        builder.call(self._gather)

    def order_accesses(self, builder: Builder) -> Value:
        """Keeps the optimiser from moving loads and stores past here."""
        return builder.call(self._order)

    def any(self, builder: Builder, flags: Sequence[Value]) -> Value:
        own = builder.cast(Op.ZEXT, reduce(partial(builder.binary, Op.OR), flags), Type.integer())
        self.gather(builder)
        return builder.compare(builder.call(self._ballot, own), "!=", Value.integer(0))

    def ballot(self, builder: Builder, predicates: Sequence[Value], flags: Sequence[Value]) -> list[Value]:
        lanes = zero = Value.integer(0)
        for copy in self.copies:
            votes = builder.call(self._ballot, builder.select(flags[copy], predicates[copy], zero))
            lanes = builder.binary(Op.OR, lanes, _with(builder, Op.SHL, votes, copy * self._lanes))
        return [lanes] * len(self.copies)

    def shuffle(self, builder: Builder, words: Sequence[Value], sources: Mapping[int, int]) -> list[Value]:
        """`sources` are by the lanes that need a result."""
        lane, lanes = self._lane(builder), self._lanes
        # A thread may ask one that is elsewhere for its word, and then do nothing with it.
        words = [builder.freeze(word) for word in words]

        @cache
        def moved(copy: int, way: int, by: int) -> Value:
            if way != _FIXED and not by:
                return words[copy]
            source = Value.integer(by) if way == _FIXED else _with(builder, (Op.ADD, Op.XOR)[way], lane, by)
            control = _with(builder, Op.OR, _with(builder, Op.AND, source, lanes - 1), (lanes - 1) << 6)
            return builder.call(self._shuffle, words[copy], control)

        results = []
        for copy in self.copies:
            own = {
                each % lanes: divmod(source, lanes)
                for each, source in sources.items()
                if each // lanes == copy
            }
            result = None
            for move, takers in min((_moves(own, way, lanes) for way in range(3)), key=len).items():
                takes = _with(builder, Op.AND, builder.binary(Op.LSHR, Value.integer(takers), lane), 1)
                takes = builder.compare(takes, "!=", Value.integer(0))
                result = builder.select(takes, moved(*move), result) if result else moved(*move)
            results.append(result or words[copy])
        return results

    def post(self, builder: Builder, words: Sequence[Value], sources: Sequence[Value]) -> list[Value]:
        """A shuffle from any sources. Through shared memory, that is a store and a load for each copy."""
        word, posts = Type.integer(), Value(api.GetNamedGlobal(self._module, POSTED_WORDS.encode()))
        rank = builder.call(self._rank)
        first = _with(builder, Op.MUL, _with(builder, Op.AND, rank, -self._lanes), len(self.copies))
        posts = builder.index(word, posts, [first])
        own = builder.index(word, posts, [self._lane(builder)])
        self.order_accesses(builder)
        for copy in self.copies:
            builder.store(words[copy], builder.index(word, own, [Value.integer(copy * self._lanes)]))
        self.order_accesses(builder)
        places = [_with(builder, Op.AND, builder.freeze(source), WARP_SIZE - 1) for source in sources]
        return [builder.load(word, builder.index(word, posts, [place])) for place in places]

    def _lane(self, builder: Builder) -> Value:
        x = builder.cast(Op.TRUNC, builder.call(self._local_id, Value.integer(0)), Type.integer())
        return _with(builder, Op.AND, x, self._lanes - 1)

    def _unfolded(self, builder: Builder, index: Value, copy: int) -> Value:
        count = len(self.copies)
        first = _with(
            builder, Op.MUL, _with(builder, Op.AND, index, _MOST_THREADS // count - self._lanes), count
        )
        lane = _with(builder, Op.AND, index, self._lanes - 1)
        return _with(builder, Op.OR, builder.binary(Op.OR, first, lane), copy * self._lanes)


def drop_needless_gathers(kernel: Function) -> None:
    """Lanes part only at a branch, or in a function that has one."""
    for block in kernel.blocks:
        together = False
        for each in block.instructions:
            if is_call(each, _GATHER):
                if together:
                    each.erase()
                together = True
            elif each.op in (Op.CALL, Op.RMW, Op.CMPXCHG) and not is_harmless(each):
                together &= bool(each.callee and each.callee.name.startswith("__cuda_folded_"))


def _moves(sources: Mapping[int, tuple[int, int]], way: int, lanes: int) -> dict[tuple[int, int, int], int]:
    """The shuffles that bring each lane the word of a copy and a lane, each with a mask of its takers."""
    constant: Callable[[int, int], int] = (
        lambda lane, source: (source - lane) % lanes, int.__xor__, lambda _, source: source,
    )[way]  # fmt: skip
    moves: dict[tuple[int, int, int], int] = {}
    for lane, (copy, source) in sources.items():
        move = copy, way, constant(lane, source)
        moves[move] = moves.get(move, 0) | 1 << lane
    return moves


def _with(builder: Builder, op: Op, value: Value, number: int) -> Value:
    return builder.binary(op, value, Value.integer(number, value.type.bits))
