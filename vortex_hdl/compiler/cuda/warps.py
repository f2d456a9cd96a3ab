"""Chooses how each kernel has its warps of 32 threads, and keeps a warp in step around volatile accesses."""

from ..graphs import closure
from ..llvm import Builder, Function, Module, Op, Type, Value
from ..lowering.large_groups.cutting import joins_of
from ..lowering.local_memory import LOCAL_SPACE
from ..lowering.pipeline import kernels_of
from ..reconvergence.program import Program
from ..reconvergence.waiting import find_loops
from .refusals import refuse_outside_kernels

#: The functions of vortex/threads.h and vortex/warps.h.
BARRIER = "_Z7barrierj"
IS_NATIVE, MEET, _NATIVE_MEET = "__cuda_is_native", "__cuda_meet", "__cuda_native_meet"


def choose_exchange(module: Module, has_32_lanes: bool) -> None:
    """The hardware's instructions see only the lanes that are at the same place. So even on 32 lanes a kernel
    goes without them if it waits on memory, or if the arms of a branch may exchange with each other."""
    program, word = Program([module]), Type.integer()
    meet = declared(module, MEET, Type.function(word, [word]))
    native_meet = declared(module, _NATIVE_MEET, Type.function(Type.void(), []))
    questions = asked.calls if (asked := module.find(IS_NATIVE)) else []
    accesses = {function: _in_step(program, function) for function in program.functions}
    shared = [each for found in accesses.values() for each in found if _is_shared(program, each)]
    refuse_outside_kernels(module, questions, "a warp function")
    refuse_outside_kernels(module, shared, "volatile shared memory")

    waiting = waiting_kernels(module) if has_32_lanes else []
    for kernel in kernels_of(module):
        native = has_32_lanes and kernel not in waiting and not _meets_across_arms(kernel, meet)
        for access in accesses[kernel]:
            Builder(access).call(native_meet) if native else Builder(access).call(meet, Value.integer(0))
        for question in questions:
            if question.block.function == kernel:
                question.replace_uses(Value.integer(native, 1))
    for question in questions:
        question.erase()


def waiting_kernels(module: Module) -> list[Function]:
    program = Program([module])
    leading = program.leading_to(loop.header.terminator for loop in find_loops(program) if loop.polls)
    return [kernel for kernel in kernels_of(module) if any(each.block.function == kernel for each in leading)]


def declared(module: Module, name: str, type_: Type) -> Function:
    function = module.find(name) or module.add_function(name, type_)
    function.attributes().add("convergent", "nounwind")
    return function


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


def _meets_across_arms(kernel: Function, meet: Function) -> bool:
    named = {
        call.block for call in meet.calls if call.block.function == kernel and call.operand(0).number != 0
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
