"""What follows from a thread's lane alone: the source of a shuffle, and whether its result matters there.

After a sum by `__shfl_down_sync`, as a rule only lane 0 uses the result. Then most copies need no shuffle.
"""

import operator
from collections.abc import Callable

from ...graphs import closure, postorder
from ...llvm import Block, Function, Op, TypeKind, Value, ValueKind
from ...llvm.api import api
from ...lowering.large_groups.uniformity import has_effect, is_cheap
from ..names import BLOCK_IDS, LANE, LOCAL_ID, NATIVE_SHUFFLE, THREAD_IDS, is_call

WARP_SIZE = 32

_ALL = frozenset(range(WARP_SIZE))
#: The values of `threadIdx.x`.
_THREADS = range(1024)
_HARMLESS = (
    Op.FADD, Op.FSUB, Op.FMUL, Op.FDIV, Op.FNEG, Op.FCMP, Op.FP_TO_UI, Op.FP_TO_SI, Op.UI_TO_FP, Op.SI_TO_FP,
    Op.FP_TRUNC, Op.FP_EXT, Op.FREEZE, Op.EXTRACT_VALUE, Op.INSERT_VALUE, Op.PHI,
)  # fmt: skip
_DIVISIONS = (Op.UDIV, Op.SDIV, Op.UREM, Op.SREM)
#: For operands that are not negative, so that it does not matter whether they have a sign.
_OPERATIONS: dict[int, Callable[..., int]] = {
    Op.ADD: operator.add, Op.SUB: operator.sub, Op.MUL: operator.mul, Op.AND: operator.and_,
    Op.OR: operator.or_, Op.XOR: operator.xor, Op.SHL: lambda value, by: value << min(by, 64),
    Op.LSHR: operator.rshift, Op.UDIV: operator.floordiv, Op.UREM: operator.mod, Op.TRUNC: int, Op.ZEXT: int,
    Op.SELECT: lambda choice, first, second: first if choice else second,
}  # fmt: skip
_SIGNED = {Op.ASHR.value: Op.LSHR, Op.SDIV.value: Op.UDIV, Op.SREM.value: Op.UREM, Op.SEXT.value: Op.ZEXT}
#: By LLVM's numbers for the predicates. From the seventh on they have signs.
_COMPARISONS = dict(
    enumerate([operator.eq, operator.ne, *[operator.gt, operator.ge, operator.lt, operator.le] * 2], 32)
)
_FIRST_SIGNED = 38


def is_harmless(instruction: Value) -> bool:
    """Whether a thread may run it needlessly, on any operands."""
    if instruction.op == Op.CALL:
        return not has_effect(instruction) or is_call(instruction, *THREAD_IDS, *BLOCK_IDS)
    if instruction.op in _DIVISIONS:
        return 0 < (instruction.operand(1).number or 0) < 1 << 7
    return is_cheap(instruction) or instruction.op in _HARMLESS


def constant_shuffles(kernel: Function) -> dict[Value, dict[int, int]]:
    """For each shuffle that has constant sources, those of the lanes that need its result."""
    flow = kernel.flow()
    order = postorder(flow, kernel.blocks[:1])
    edges = {(block, target): _lanes_that_jump(block, target) for block in order for target in flow[block]}
    present: dict[Block, set[int]] = {block: set() for block in flow}
    for lane in _ALL:
        for block in closure(
            kernel.blocks[:1], lambda at, lane=lane: [to for to in flow[at] if lane in edges[at, to]]
        ):
            present[block].add(lane)

    # Users come first, but for the phis of a loop's header.
    needed: dict[Value, frozenset[int]] = {}
    shuffles: dict[Value, dict[int, int]] = {}

    def needed_by(user: Value, value: Value) -> frozenset[int]:
        if is_call(user, NATIVE_SHUFFLE):
            return (
                frozenset(shuffles[user].values()) if user in shuffles and user.operand(1) != value else _ALL
            )
        return needed.get(user, _ALL) if is_harmless(user) else frozenset(present[user.block])

    for value in (each for block in order for each in reversed(block.instructions)):
        wanted = frozenset[int]().union(*(needed_by(user, value) for user in value.users))
        needed[value] = wanted.intersection(present[value.block])
        sources = is_call(value, NATIVE_SHUFFLE) and _in_each_thread(value.operand(1))
        if sources and sources[WARP_SIZE:] == sources[:-WARP_SIZE]:
            shuffles[value] = {lane: sources[lane] % WARP_SIZE for lane in sorted(needed[value])}
    return shuffles


def _lanes_that_jump(block: Block, target: Block) -> frozenset[int]:
    targets = block.successors
    if len(set(targets)) == 1:
        return _ALL
    condition, truth = block.terminator.operand(0), target == targets[0]

    def implied(value: Value) -> list[Value]:
        """Both sides of an `and` that is true have that value too, and both of an `or` that is false."""
        if value.op == Op.SELECT and value.operand(2 if truth else 1).number == (not truth):
            return [value.operand(0), value.operand(1 if truth else 2)]
        return value.operands if value.op == (Op.AND if truth else Op.OR) else []

    known = [found for each in closure([condition], implied) if (found := _in_each_thread(each))]
    return frozenset(x % WARP_SIZE for x in _THREADS if all(each[x] == truth for each in known))


def _in_each_thread(value: Value) -> list[int] | None:
    """An integer's value by `threadIdx.x`, if it depends on nothing else."""

    def inputs(each: Value) -> list[Value]:
        return each.operands if each.op in _OPERATIONS or each.op in _SIGNED or each.op == Op.ICMP else []

    graph = {each: inputs(each) for each in closure([value], inputs)}
    if any(each.type.kind is not TypeKind.INTEGER or each.type.bits > 64 for each in graph):
        return None
    known: dict[Value, list[int]] = {}
    for each in sorted(postorder(graph, [value]), key=lambda each: bool(graph[each])):
        found = _computed(each, [known[operand] for operand in graph[each]]) if graph[each] else _given(each)
        if found is None:
            return None
        known[each] = found
    return known[value]


def _given(value: Value) -> list[int] | None:
    if value.number is not None:
        return [value.number] * len(_THREADS)
    if value.kind == ValueKind.INSTRUCTION and is_call(value, LANE):
        return [x % WARP_SIZE for x in _THREADS]
    is_x = value.kind == ValueKind.INSTRUCTION and is_call(value, LOCAL_ID) and value.operand(0).number == 0
    return list(_THREADS) if is_x else None


def _computed(value: Value, operands: list[list[int]]) -> list[int] | None:
    predicate = api.GetICmpPredicate(value) if value.op == Op.ICMP else 0
    is_signed = value.op in _SIGNED or predicate >= _FIRST_SIGNED
    if is_signed and max(map(max, operands)) >> (value.operand(0).type.bits - 1):
        return None
    if value.op in _DIVISIONS and 0 in operands[1]:
        return None
    operation = _COMPARISONS.get(predicate) or _OPERATIONS[_SIGNED.get(value.op, value.op)]
    modulus = 1 << value.type.bits
    return [each % modulus for each in map(operation, *operands)]
