"""Which values of a kernel may differ between the threads of a block."""

from collections.abc import Collection, Mapping

from ..graphs import closure
from ..llvm import Block, Function, Op, Value, ValueKind
from ..llvm.api import api
from ..lowering.large_groups.cutting import joins_of
from ..lowering.large_groups.uniformity import has_effect
from ..lowering.signature import copied_type
from .names import BLOCK_IDS, THREAD_IDS, is_call


def changed_copies(kernel: Function) -> list[Value]:
    """The structures that came as arguments, and that a thread may write to."""

    def is_only_read(copy: Value) -> bool:
        places = closure(
            [copy], lambda place: [use for use in place.users if use.op in (Op.GEP, Op.SPACE_CAST)]
        )
        return all(user in places or user.op == Op.LOAD for place in places for user in place.users)

    return [
        each
        for index, each in enumerate(kernel.parameters)
        if copied_type(kernel, index) and not is_only_read(each)
    ]


class Uniformity:
    def __init__(self, kernel: Function) -> None:
        self._kernel, self._changed = kernel, changed_copies(kernel)
        self.flow, self.joins = kernel.flow(), joins_of(kernel)

    def until_join(self, branch: Block, first: Block) -> list[Block]:
        join = self.joins.get(branch)
        blocks = closure([first], lambda block: () if block == join else self.flow[block])
        return [each for each in blocks if each != join]

    def varying(self, guards: Mapping[Block, Block], arms: Collection[Block]) -> dict[Value, None]:
        """All threads run the `arms` of the `guards`, as guarding.py has them.

        A load varies there, since an idle thread has not made the stores that the others have.
        """

        def is_source(each: Value) -> bool:
            if each.op == Op.LOAD and each.block in arms and not self._is_constant(each.address):
                return True
            if each.op == Op.ALLOCA or is_call(each, *THREAD_IDS):
                return True
            return has_effect(each) and bool(each.users) and not is_call(each, *BLOCK_IDS)

        def affected(value: Value) -> list[Value]:
            if value.kind != ValueKind.INSTRUCTION or value.op not in (Op.BRANCH, Op.SWITCH):
                return value.users
            branch, join = value.block, self.joins.get(value.block)
            firsts = [first for first in self.flow[branch] if first != guards.get(branch)]
            apart = [block for first in firsts for block in self.until_join(branch, first)]
            return [each for block in apart for each in block.instructions] + (join.phis if join else [])

        return closure([*filter(is_source, self._kernel.instructions), *self._changed], affected)

    def _is_constant(self, address: Value) -> bool:
        """It lies in a `__constant__`, or in a structure that came as an argument and is only read."""
        while address.op in (Op.GEP, Op.SPACE_CAST):
            address = address.operand(0)
        if address.kind == ValueKind.VARIABLE:
            return bool(api.IsGlobalConstant(address))
        if address.kind != ValueKind.ARGUMENT or address in self._changed:
            return False
        return copied_type(self._kernel, self._kernel.parameters.index(address)) is not None
