"""Keeps a C program's lanes together for its votes and shuffles.

When a waiting loop yields, other lanes run ahead of it. A *meeting* holds them back while any lane that
comes earlier in the order has yielded. One goes before each vote or shuffle that lanes can reach after a
waiting loop, and before the calls and back edges that lead to one, past which the order would be lost.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise

from ...isa.csrs import Csr
from ..graphs import closure, loops
from ..llvm import Builder, Module, Op, Value
from .program import Program
from .waiting import ATOMICS, WRITES, YIELD, Loop, find_loops

#: How the headers mark the inline assembly whose result depends on which lanes are together.
TOGETHER = "# vx.together"
#: The yields after which a meeting gives up, if the lanes there may hold what the others wait for.
PATIENCE = 1 << 16

#: How a meeting is marked, for the pass that orders blocks.
MEETING = "# vx.meeting"

# A jump that links is no back edge, so the hardware never makes it yield.
_MEETING = f"{MEETING}\n1: csrr t1, {Csr.YIELDED:#x}\nbeqz t1, 2f\n{YIELD}\n{{}}\njal t1, 1b\n2:"
_LOSE_PATIENCE = "addi $0, $0, -1\nbeqz $0, 2f"
#: The one function of the library that returns while other lanes of its call still wait.
_GUARD = "__cxa_guard_acquire"


def has_collectives(program: Program) -> bool:
    return bool(_collectives(program))


def anchor_loops(modules: Sequence[Module]) -> None:
    """Before optimising, keeps each loop around a vote or a shuffle from merging with a loop inside it."""
    program = Program(modules)
    sites = _collectives(program)
    for function in dict.fromkeys(site.block.function for site in sites):
        for header, blocks in loops(function.flow()):
            if any(each in sites for block in blocks for each in block.instructions):
                Builder(header.first).assembly("", "")


def direct_program(modules: Sequence[Module], *, directed: bool) -> None:
    """Unless the warps will be `directed`, any loop may yield, and so may any function in assembly."""
    program = Program(modules)
    all_loops = list(find_loops(program))
    waits = [loop for loop in all_loops if loop.polls]
    sites = _collectives(program)
    around = [
        loop
        for loop in all_loops
        if any(each in sites for block in loop.blocks for each in block.instructions)
    ]
    unknown = [
        call for call, targets in program.calls.items()
        if call.callee and not targets and not call.callee.is_intrinsic
        and (not directed or call.callee.name == _GUARD)
    ]  # fmt: skip
    if not waits and not unknown and directed:
        return
    exits = {loop.header: loop.exits() for loop in around}
    ends = {loop.header: loop.add_latch() for loop in all_loops if loop in waits or loop in around}
    # A kernel's next call is a back edge too, in the library.
    kernels = {site.block.function for site in sites}.intersection(program.exposed)
    places = [*sites, *(end for loop in around for end in ends[loop.header])]
    places += [each for kernel in program.exposed if kernel in kernels for each in program.returns(kernel)]

    if places:
        past = {end: exits[loop.header] for loop in around for end in ends[loop.header]}
        planner = _Planner(Program(modules), places, past)
        for loop in waits:
            planner.after_wait(loop, ends[loop.header])
        planner.after_unknown([*unknown, *([] if directed else (loop.header.first for loop in all_loops))])
        for place, patient in planner.meetings.items():
            _meet(place, patient=patient)
    for loop in waits:
        _give_way(ends[loop.header])


def direct_library(module: Module) -> None:
    """The lanes of a function that waits meet before they return, so that its callers need not know."""
    waits = [loop for loop in find_loops(Program([module])) if loop.polls]
    for loop in waits:
        _give_way(loop.add_latch())
    for function in dict.fromkeys(loop.header.function for loop in waits):
        for instruction in function.instructions:
            if instruction.op == Op.RETURN:
                _meet(instruction, patient=False)


def _give_way(ends: Iterable[Value]) -> None:
    for end in ends:
        Builder(end).assembly(YIELD)


def _meet(place: Value, *, patient: bool) -> None:
    builder, lost = Builder(place), "~{x6},~{memory}"
    if patient:
        count = Value.integer(PATIENCE)
        builder.assembly(_MEETING.format(_LOSE_PATIENCE), f"=r,0,{lost}", count, result=count.type)
    else:
        builder.assembly(_MEETING.format(""), lost)


def _collectives(program: Program) -> dict[Value, None]:
    """Votes and shuffles, and the calls that lead to them."""
    every = (each for instructions in program.instructions.values() for each in instructions)
    return program.leading_to(each for each in every if TOGETHER in (each.assembly or ""))


class _Planner:
    """Chooses among `places`. `meetings` says for each chosen one whether it must be patient.

    `past` has, for the places that are back edges, where their loops lead.
    """

    def __init__(self, program: Program, places: Iterable[Value], past: Mapping[Value, list[Value]]) -> None:
        self._program, self._places, self._past = program, set(places), past
        self._next = {
            first: second
            for instructions in program.instructions.values()
            for first, second in pairwise(instructions)
        }
        self._following = cache(self._successors)
        self.meetings: dict[Value, bool] = {}

    def after_unknown(self, starts: list[Value]) -> None:
        for place in self._reached(starts, set()):
            if place in self._places:
                self.meetings[place] = True

    def after_wait(self, loop: Loop, ends: list[Value]) -> None:
        program = self._program
        origins = {
            each for poll in loop.polls if poll.op != Op.CALL for each in program.origins(poll.address)
        }
        writes = [
            each for instructions in program.instructions.values() for each in instructions
            if each.op in WRITES and not program.is_private(each.address)
            and (origins & program.origins(each.address) or not origins)
        ]  # fmt: skip
        tries = {each for each in writes if each.op in ATOMICS and each.users} | set(loop.polls)
        releases = {each for each in writes if each not in loop.polls}
        # Lanes that have left the loop, and have yet to store what it polls, may hold up those still in it.
        held = self._reached(ends, releases)
        entries = [
            program.instructions[each][0]
            for each in program.functions
            if each in program.exposed or not program.callers[each]
        ]
        free = self._reached(
            [*entries, *(after for each in releases - tries for after in self._following(each))], tries
        )
        is_lock = any(poll.op in ATOMICS for poll in loop.polls)

        # No lane gets into the next trip of a loop before the others, but some may be past the loop already.
        for place in closure(
            ends, lambda each: self._past[each] if each in self._past else self._following(each)
        ):
            if place not in self._places:
                continue
            if place not in held or releases.isdisjoint(self._reached([place], set(loop.polls))):
                self.meetings.setdefault(place, False)
            # Within a critical section, the lanes that want the lock can never come.
            elif place in free or not is_lock:
                self.meetings[place] = True

    def _reached(self, starts: Iterable[Value], stops: set[Value]) -> dict[Value, None]:
        return closure(starts, lambda each: [] if each in stops else self._following(each))

    def _successors(self, instruction: Value) -> list[Value]:
        program = self._program
        if targets := program.calls.get(instruction):
            return [program.instructions[target][0] for target in targets]
        if instruction.op == Op.RETURN:
            return [self._next[call] for call in program.callers[instruction.block.function]]
        if instruction == instruction.block.terminator:
            return [block.first for block in instruction.block.successors]
        return [self._next[instruction]]
