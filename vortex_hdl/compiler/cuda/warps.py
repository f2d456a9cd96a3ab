"""Chooses how each kernel has its warps of 32 threads, and keeps a warp in step around volatile accesses."""

from ..graphs import closure, loops
from ..llvm import Builder, Function, Module, Op, Type, Value
from ..lowering.large_groups.cutting import joins_of
from ..lowering.local_memory import LOCAL_SPACE
from ..lowering.pipeline import kernels_of
from ..reconvergence.program import Program
from ..reconvergence.waiting import find_loops
from . import folding
from .names import IS_NATIVE, MEET, NATIVE_MEET, declared, is_call
from .refusals import refuse_outside_kernels

_ANCHOR = "__cuda_anchor"


def anchor_loops(module: Module) -> None:
    """Before optimising for 32 lanes, keeps each loop in which a warp meets from merging with one inside it.

    Lanes that left the inner loop would otherwise come to the meeting without the others.
    """
    program = Program([module])
    every = (each for instructions in program.instructions.values() for each in instructions)
    sites = program.leading_to(each for each in every if is_call(each, IS_NATIVE) or each.is_volatile)
    for function in dict.fromkeys(site.block.function for site in sites):
        for header, blocks in loops(function.flow()):
            if any(each in sites for block in blocks for each in block.instructions):
                Builder(header.first).call(declared(module, _ANCHOR, Type.void()))


def choose_exchange(module: Module, lanes: int) -> None:
    """Gives a kernel the hardware's instructions on 32 `lanes`, and on fewer a twin that has them.

    They see only the lanes that are at the same place. So they are not for a kernel that waits on memory, or
    in which the arms of a branch may exchange with each other. With 0 `lanes` they are for none.
    """
    program = Program([module])
    accesses = {function: _in_step(program, function) for function in program.functions}
    shared = [each for found in accesses.values() for each in found if _is_shared(program, each)]
    asked = declared(module, IS_NATIVE, Type.integer(1))
    refuse_outside_kernels(module, asked.calls, "a warp function")
    refuse_outside_kernels(module, shared, "volatile shared memory")

    waiting = waiting_kernels(module) if lanes else []
    for kernel in kernels_of(module):
        for access in accesses[kernel]:
            Builder(access).call(declared(module, NATIVE_MEET, Type.void()))
    for kernel in kernels_of(module):
        exchanges = any(is_call(each, IS_NATIVE, NATIVE_MEET) for each in kernel.instructions)
        native = exchanges and lanes > 0 and kernel not in waiting and not _meets_across_arms(kernel)
        if native and lanes < folding.WARP_SIZE:
            _answer(module, folding.add_twin(module, kernel), native=True)
        elif native:
            # The lowering puts a loop over blocks around it all.
            anchors = [each for each in kernel.instructions if is_call(each, _ANCHOR)]
            for place in kernel.blocks[0].first, *anchors:
                Builder(place).assembly("", "")
        _answer(module, kernel, native=native and lanes == folding.WARP_SIZE)
    for anchor in declared(module, _ANCHOR, Type.void()).calls:
        anchor.erase()


def _answer(module: Module, kernel: Function, *, native: bool) -> None:
    for each in kernel.instructions:
        if is_call(each, IS_NATIVE):
            each.replace(Value.integer(native, 1))
        elif is_call(each, NATIVE_MEET) and not native:
            Builder(each).call(declared(module, MEET, Type.integer(), Type.integer()), Value.integer(0))
            each.erase()


def waiting_kernels(module: Module) -> list[Function]:
    program = Program([module])
    leading = program.leading_to(loop.header.terminator for loop in find_loops(program) if loop.polls)
    return [kernel for kernel in kernels_of(module) if any(each.block.function == kernel for each in leading)]


def _is_shared(program: Program, access: Value) -> bool:
    return any(origin.type.space == LOCAL_SPACE for origin in program.origins(access.address))


def _in_step(program: Program, function: Function) -> list[Value]:
    """The accesses before which a warp must meet. Older programs count on its running in lock-step."""
    accesses = [
        each for each in program.instructions[function]
        if each.op in (Op.LOAD, Op.STORE) and each.is_volatile
        and any(origin.op != Op.ALLOCA for origin in program.origins(each.address))
    ]  # fmt: skip
    if len({each.op for each in accesses}) < 2:
        accesses = [each for each in accesses if _is_shared(program, each)]
    needed, candidates = [], set(accesses)
    for block in dict.fromkeys(each.block for each in accesses):
        only_loaded = False
        for each in block.instructions:
            if each in candidates and not (only_loaded and each.op == Op.LOAD):
                needed.append(each)
            if each in candidates or each.op in (Op.STORE, Op.RMW, Op.CMPXCHG, Op.CALL):
                only_loaded = each.op == Op.LOAD
    return needed


def _meets_across_arms(kernel: Function) -> bool:
    named = {
        each.block for each in kernel.instructions if is_call(each, MEET) and each.operand(0).number != 0
    }
    if not named:
        return False
    flow = kernel.flow()
    for block, join in joins_of(kernel).items():
        if len(flow[block]) < 2:
            continue
        before_join = flow | ({join: ()} if join else {})
        arms = [
            named.intersection(closure([first], before_join.__getitem__)) - {join} for first in flow[block]
        ]
        if len({frozenset(arm) for arm in arms if arm}) > 1:
            return True
    return False
