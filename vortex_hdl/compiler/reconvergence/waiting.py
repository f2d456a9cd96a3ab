"""Finds the loops that wait on memory: those that only another thread's store may end.

To miss one could hang a warp, and to find too many costs only time, so every doubt counts as waiting.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from ...isa.instructions import BY_NAME
from ..graphs import closure, cycles, loops, within
from ..headers import instruction_text
from ..llvm import Block, Op, Value, ValueKind
from ..llvm.api import api
from ..llvm.edits import funnel
from .program import Program

YIELD = instruction_text(BY_NAME["yield"])
ATOMICS = (Op.RMW, Op.CMPXCHG)
WRITES = (Op.STORE, *ATOMICS)

_ADD, _SUBTRACT = 1, 2


@dataclass(frozen=True)
class Loop:
    header: Block
    blocks: list[Block]
    #: The accesses through which it learns that its wait is over. A loop that does not wait has none.
    polls: list[Value]

    @property
    def latches(self) -> list[Block]:
        return [block for block in self.blocks if self.header in block.successors]

    def exits(self) -> list[Value]:
        """The first instruction of each block that it leads to."""
        leaving = [each for block in self.blocks for each in block.successors if each not in self.blocks]
        return [block.first for block in leaving]

    def passes_each_trip(self, instructions: Container[Value]) -> bool:
        """Whether no trip avoids all of them."""
        others = [
            block for block in self.blocks if not any(each in instructions for each in block.instructions)
        ]
        return not any(self.header in cycle for cycle in cycles(within(self.header.function.flow(), others)))

    def add_latch(self) -> list[Value]:
        """Places that every trip but the last passes at its end, and nothing else does."""
        return [funnel([block], self.header).terminator for block in self.latches]


def find_loops(program: Program, skipped: Container[Value] = ()) -> Iterator[Loop]:
    for function in program.functions:
        for header, blocks in () if function in skipped else loops(function.flow()):
            yield Loop(header, blocks, _Trip(program, header, blocks).polls())


def _copies(value: Value) -> bool:
    """Whether it copies a structure. Its operands are target, source, size, and `volatile`."""
    return bool(value.callee and value.callee.name.startswith("llvm.memcpy."))


class _Trip:
    """One trip of a loop, with the functions that it calls."""

    def __init__(self, program: Program, header: Block, blocks: Sequence[Block]) -> None:
        self._program, self._header, self._blocks = program, header, dict.fromkeys(blocks)
        self._inside = dict.fromkeys(program.reached(each for block in blocks for each in block.instructions))
        self._writes = [each for each in self._inside if each.op in WRITES or _copies(each)]

    def polls(self) -> list[Value]:
        exits = [block for block in self._blocks if not all(map(self._blocks.__contains__, block.successors))]
        own = [each for block in self._blocks for each in block.instructions]
        if any(each.assembly == YIELD for each in own) or any(map(self._ends_a_retry, exits)):
            return []
        # A loop with no exit is left by a call that never returns.
        ends = [block.terminator for block in exits or self._blocks]
        causes = closure(ends, self._causes)
        polls = [each for each in causes if self._is_poll(each)]
        if polls or not exits or self._changes_by_itself(ends):
            return polls
        return [each for each in causes if each.op == Op.LOAD and not self._program.is_private(each.address)]

    def _is_poll(self, value: Value) -> bool:
        if value.op == Op.LOAD:
            return value.is_volatile and not self._program.is_private(value.address)
        if value.assembly:
            addresses = any(argument.type.space is not None for argument in value.arguments)
            return value.is_volatile and (addresses or value.clobbers_memory)
        if _copies(value):
            return bool(value.operand(3).number)
        if value.callee and not value.callee.is_intrinsic and not self._program.calls[value]:
            return any(argument.type.space is not None for argument in value.arguments)
        return value.op in ATOMICS and not self._counts(value)

    def _counts(self, atomic: Value) -> bool:
        """Whether it draws tickets. It then reads another value each time, with nobody's help."""
        steps = atomic.op == Op.RMW and api.GetAtomicRMWBinOp(atomic) in (_ADD, _SUBTRACT)
        return steps and bool(atomic.operand(1).number) and self._writes_to(atomic.address) == [atomic]

    def _writes_to(self, address: Value) -> list[Value]:
        program = self._program
        private, origins = program.is_private(address), program.origins(address)
        return [
            write for write in self._writes
            if program.is_private(write.address) == private and origins & program.origins(write.address)
        ]  # fmt: skip

    def _inputs(self, value: Value) -> list[Value]:
        """What a value is computed from, within the trip."""
        if value.kind == ValueKind.ARGUMENT:
            found = self._program.passed(value, value.owner)
        else:
            found = value.operands
            found += [
                each
                for target in self._program.calls.get(value, ())
                for each in self._program.returns(target)
            ]
            if value.op == Op.LOAD:
                found += [write for write in self._writes_to(value.address) if write.op not in ATOMICS]
        return [each for each in found if each in self._inside or self._is_called(each)]

    def _is_called(self, value: Value) -> bool:
        return (
            value.kind == ValueKind.ARGUMENT
            and self._program.instructions[value.owner][0] in self._inside
            and (value.owner != self._header.function)
        )

    def _causes(self, value: Value) -> list[Value]:
        """Its inputs, and the branches that decide which of them count."""
        blocks = []
        if value.op == Op.PHI:
            blocks = [block for _, block in value.incoming]
        elif value.op in (Op.STORE, Op.BRANCH, Op.SWITCH, Op.RETURN):
            blocks = [value.block]
        branches = [block.terminator for block in blocks if value.op == Op.PHI]
        for block in blocks:
            branches += [each.terminator for each in self._program.deciders(block.function)[block]]
        return self._inputs(value) + [branch for branch in branches if branch in self._inside]

    def _changes_by_itself(self, ends: list[Value]) -> bool:
        """Whether its end depends on something that one trip hands to the next, such as a counter."""
        inputs = closure(ends, self._inputs)
        if any(
            value.op in ATOMICS or value in self._program.calls
            for value in inputs
            if not self._program.calls.get(value)
        ):
            return True
        return bool(cycles({value: self._inputs(value) for value in inputs}))

    def _ends_a_retry(self, exit_: Block) -> bool:
        """Whether every trip ends here if its compare-and-swap succeeds, and a failure learns the new value.

        A trip then fails only because another thread's succeeded, and no thread waits.
        """
        branch = exit_.terminator
        if branch.op != Op.BRANCH or exit_.successors[0] in self._blocks:
            return False
        success = branch.operand(0)
        if success.op != Op.EXTRACT_VALUE or (swap := success.operand(0)).op != Op.CMPXCHG:
            return False

        def earlier(value: Value) -> list[Value]:
            if value.op == Op.PHI:
                return [choice for choice, block in value.incoming if block in self._blocks]
            return value.operands[:1] if value.op in (Op.BITCAST, Op.FREEZE, Op.EXTRACT_VALUE) else []

        def is_fresh(value: Value) -> bool:
            return value == swap or (value.op == Op.LOAD and value.address == swap.address)

        expected = [value for value in closure([swap.operand(1)], earlier) if not earlier(value)]
        fresh = all(value in self._inside and is_fresh(value) for value in expected)
        return fresh and Loop(self._header, list(self._blocks), []).passes_each_trip([branch])
