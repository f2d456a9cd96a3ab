"""Brings the whole block to the barriers and meetings that stand in a branch, which is much the cheaper way.

    if (i >= n) return;                     if (any thread has i < n)
    for (k = 0; k < m; k++) {                   for (k = 0; k < m; k++) {
        tile[me] = in[i + k];                       if (i < n) tile[me] = in[i + k];
        __syncthreads();                            __syncthreads();
    }                                           }

Barriers and meetings are *stops*. A *guard* is a branch that differs between threads, and has stops in just
one *arm*. The threads that would have avoided the arm are *idle* in it: they run its stops, and the uniform
code that decides on those, and skip the rest. A kernel with stops under another varying branch stays as is.
"""

from dataclasses import dataclass
from itertools import groupby

from .. import target
from ..graphs import closure, cycles, deciders, postorder, reverse, within
from ..llvm import Block, Builder, Function, Linkage, Module, Op, Type, Value, ValueKind
from ..llvm.api import api
from ..llvm.edits import funnel, split_before
from ..lowering.large_groups.cutting import joins_of
from ..lowering.large_groups.uniformity import is_cheap
from ..lowering.local_memory import LOCAL_SPACE
from .names import BARRIER, BLOCK_IDS, MEET, THREAD_IDS, declared, is_call
from .uniformity import Uniformity

_DIVISIONS = (Op.UDIV, Op.SDIV, Op.UREM, Op.SREM)


def lift_stops(module: Module, kernel: Function) -> None:
    """The kernel must not wait on memory: a thread that a new stop holds up may be the one it waits for."""
    plan = _Plan(kernel)
    if plan.is_possible():
        _Rewriter(module, kernel, plan).rewrite()


class _Plan:
    def __init__(self, kernel: Function) -> None:
        self._kernel, self._uniformity = kernel, Uniformity(kernel)
        self._flow, self._joins = self._uniformity.flow, self._uniformity.joins
        self._deciders = deciders(self._flow, self._joins)
        self.stops = [each for each in kernel.instructions if is_call(each, BARRIER, MEET)]
        #: By the block that ends in each guard, the first block of its arm. Outer ones come first.
        self.guards: dict[Block, Block] = {}
        #: What idle threads must run.
        self.needed: dict[Value, None] = {}

    def is_possible(self) -> bool:
        if not self.stops or self._joins.keys() != self._flow.keys():
            return False
        stopping = {stop.block for stop in self.stops}
        spine = closure(
            (each for block in stopping for each in self._deciders[block]), self._deciders.__getitem__
        )
        order, arms = postorder(self._flow, self._kernel.blocks[:1])[::-1], set[Block]()
        while True:
            varying = self._uniformity.varying(self.guards, arms)
            found = [
                each
                for each in order
                if each in spine and each.terminator in varying and each not in self.guards
            ]
            if not found:
                break
            # What depends on the first may prove uniform, once that is a guard.
            if (first := self._arm_of(found[0], stopping)) is None:
                return False
            self.guards[found[0]] = first
            arms.update(self._uniformity.until_join(found[0], first))
        self.guards = {block: self.guards[block] for block in order if block in self.guards}
        guards, inside = (
            {block.terminator for block in self.guards},
            [each for each in self.stops if each.block in arms],
        )

        def causes(value: Value) -> list[Value]:
            blocks = self._deciders[value.block] + (
                [block for _, block in value.incoming] if value.op == Op.PHI else []
            )
            found = [block.terminator for block in blocks] + ([] if value in inside else value.operands)
            return [
                each
                for each in found
                if each.kind == ValueKind.INSTRUCTION and each.block in arms and each not in guards
            ]

        self.needed = closure(inside, causes)
        # A meeting that tells who came would count the idle threads.
        return bool(guards) and not any(
            each.users if each in inside else each in varying for each in self.needed
        )

    def _arm_of(self, branch: Block, stopping: set[Block]) -> Block | None:
        """None unless the two ways are apart until they join, and can be entered only from the branch."""
        if branch.terminator.op != Op.BRANCH or self._joins[branch] is None:
            return None
        ways, sources = (
            {first: self._uniformity.until_join(branch, first) for first in self._flow[branch]},
            reverse(self._flow),
        )
        for first, way in ways.items():
            entries = {(source, block) for block in way for source in sources[block] if source not in way}
            if branch in way or entries - {(branch, first)}:
                return None
        arms = [first for first, way in ways.items() if stopping.intersection(way)]
        return arms[0] if len(arms) == 1 and len(ways) == 2 else None


@dataclass(eq=False)
class _Guard:
    """The blocks around an arm. All that come to `branch` go on to `start`, by way of `other_end` if idle."""

    branch: Block
    other_end: Block
    start: Block
    end: Block
    #: Only the arm's own threads pass this, so only they give their values to the phis of `after`.
    own_end: Block
    after: Block
    #: Whether some thread must be active, since the uniform code might otherwise never end.
    needs_any: bool = False


class _Rewriter:
    def __init__(self, module: Module, kernel: Function, plan: _Plan) -> None:
        self._module, self._kernel, self._plan = module, kernel, plan
        # A change of the flow replaces phis, so only their blocks are kept.
        self._needed = {each for each in plan.needed if each.op != Op.PHI}
        self._needed_blocks = dict.fromkeys(each.block for each in plan.needed)

    def rewrite(self) -> None:
        branches = {
            block.terminator: first == block.successors[0] for block, first in self._plan.guards.items()
        }
        guards = [self._framed(branch, if_true) for branch, if_true in branches.items()]
        common = {block for guard in guards for block in (guard.start, guard.end, guard.after)}
        common.update(self._set_apart())
        owners = {block: guard for guard in guards for block in self._arm(guard)}

        # Each jump out of the common blocks gets a gate, at which idle threads go to the next common block.
        joins, starts = joins_of(self._kernel), {guard.branch: guard.start for guard in guards}
        gates = []
        for block in [each for each in owners if each in common and each != owners[each].end]:
            for following in [each for each in dict.fromkeys(block.successors) if each not in common]:
                onward = following
                while onward not in common:
                    onward = starts.get(onward) or joins[onward]
                    assert onward is not None
                gates.append((funnel([block], following), onward, owners[block]))

        # With every value in memory, the flow can change freely.
        self._module.optimise("reg2mem", target.FEATURES, only=self._kernel)
        entry = Builder(self._kernel.blocks[0].first)
        flags = {guard: entry.alloca(Type.integer(1)) for guard in guards}
        for guard, if_true in zip(guards, branches.values(), strict=True):
            entry.store(Value.integer(0, 1), flags[guard])
            self._reroute(guard, flags[guard], if_true)
        for gate, onward, guard in gates:
            _leave_unless(gate, Builder(gate.terminator).load(Type.integer(1), flags[guard]), onward)
        for stop in self._plan.stops:
            if is_call(stop, MEET):
                stop.set_operand(0, Value.integer(0))

    def _framed(self, branch: Value, if_true: bool) -> _Guard:
        block = split_before(branch)
        first, other = block.successors[:: 1 if if_true else -1]
        join = joins_of(self._kernel)[block]
        assert join is not None
        start, other = funnel([block], first), funnel([block], other)

        def ending(way: Block) -> Block:
            blocks = closure([way], lambda each: [target for target in each.successors if target != join])
            return funnel([each for each in blocks if join in each.successors], join)

        end, other_end = ending(start), ending(other)
        own_end = funnel([end], join)
        guard = _Guard(block, other_end, start, end, own_end, funnel([own_end, other_end], join))
        arm = self._arm(guard)
        looping = {each for cycle in cycles(within(self._kernel.flow(), arm)) for each in cycle}
        guard.needs_any = any(
            each.block in looping or (each.op in _DIVISIONS and each.block in arm) for each in self._needed
        )
        return guard

    def _arm(self, guard: _Guard) -> dict[Block, None]:
        return closure([guard.start], lambda block: () if block == guard.end else block.successors)

    def _set_apart(self) -> list[Block]:
        """Gives what idle threads run blocks of its own. Cheap values join it, and so stay cheap."""
        needed, common = self._needed, []
        for block in self._needed_blocks:
            last, skipped = block.terminator, dict[Value, None]()
            body = [each for each in block.instructions if each.op != Op.PHI]
            since_stop: list[Value] = []
            for each in body[:-1]:
                is_free = is_cheap(each) or is_call(each, *THREAD_IDS, *BLOCK_IDS)
                if each in self._plan.stops:
                    since_stop = []
                elif each in needed or (is_free and not any(operand in skipped for operand in each.operands)):
                    if since_stop:
                        Builder(since_stop[0]).move(each)
                else:
                    skipped[each] = None
                    since_stop.append(each)
            if last not in needed:
                skipped[last] = None
            common.append(block)
            runs = groupby([each for each in block.instructions if each.op != Op.PHI], skipped.__contains__)
            for is_skipped, first in [(is_skipped, next(run)) for is_skipped, run in runs]:
                piece = split_before(first)
                common += [] if is_skipped else [piece]
        return common

    def _reroute(self, guard: _Guard, flag: Value, if_true: bool) -> None:
        truth, branch = Type.integer(1), guard.branch.terminator
        builder = Builder(branch)
        builder.store(builder.compare(branch.operand(0), "==", Value.integer(if_true, 1)), flag)
        guard.other_end.terminator.replace_operand(guard.after, guard.start)
        _leave_unless(guard.end, Builder(guard.end.terminator).load(truth, flag), guard.after)
        Builder(guard.own_end.terminator).store(Value.integer(0, 1), flag)
        if guard.needs_any:
            self._leave_if_all_idle(guard, flag)

    def _leave_if_all_idle(self, guard: _Guard, flag: Value) -> None:
        word, module = Type.integer(), self._module
        barrier = declared(module, BARRIER, Type.void(), word)
        vote = module.add_variable("any_active", word, LOCAL_SPACE)
        api.SetInitializer(vote, Value.undefined(word))
        vote.set_linkage(Linkage.INTERNAL)
        voting = split_before(guard.start.terminator)
        counting = split_before(voting.terminator)
        builder = Builder(guard.start.terminator)
        builder.call(barrier, Value.integer(0))
        builder.store(Value.integer(0), vote)
        builder.call(barrier, Value.integer(0))
        _leave_unless(guard.start, builder.load(Type.integer(1), flag), counting)
        Builder(voting.terminator).store(Value.integer(1), vote)
        builder = Builder(counting.terminator)
        builder.call(barrier, Value.integer(0))
        _leave_unless(
            counting, builder.compare(builder.load(word, vote), "!=", Value.integer(0)), guard.after
        )


def _leave_unless(block: Block, condition: Value, otherwise: Block) -> None:
    jump = block.terminator
    Builder(jump).branch(condition, block.successors[0], otherwise)
    jump.erase()
