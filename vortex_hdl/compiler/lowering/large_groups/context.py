"""The layout of a context: what one item keeps while the thread plays the others."""

from collections.abc import Callable, Hashable

from ....config import align
from ...graphs import closure
from ...llvm import Block, Builder, Function, Module, Op, Type, Value
from .share import Share

WORD_BYTES = 4


class Context:
    def __init__(self, module: Module) -> None:
        self._module, self._end, self._alignment = module, 0, WORD_BYTES
        #: Whether it holds private variables whose address is taken, which must stay in private memory.
        self.has_arrays = False
        #: Whether it also says where its item stands, which makes every turn dearer.
        self.has_label = True

    @property
    def size(self) -> int:
        """An odd number of words spreads the lanes' contexts over all banks of local memory."""
        if self.has_arrays or not self._end:
            return align(self._end, self._alignment)
        return align(self._end, WORD_BYTES) | WORD_BYTES

    def allocate(self, type_: Type, alignment: int = WORD_BYTES) -> int:
        offset = align(self._end, alignment)
        self._end, self._alignment = offset + self._module.size_of(type_), max(self._alignment, alignment)
        return offset

    def take_variables(self, player: Function, piece_of: Callable[[Block], Hashable]) -> list[Value]:
        """Moves the player's allocas here. Returns those that stay, since they live and die in one piece."""
        share, kept = Share(*player.parameters), []
        for variable in [each for each in player.instructions if each.op == Op.ALLOCA]:
            users = closure(variable.users, lambda user: user.users if user.type.space is not None else ())
            marks = [user for user in users if user.callee and user.callee.name.startswith("llvm.lifetime.")]
            if len(marks) > 1 and len({piece_of(user.block) for user in users}) == 1:
                kept.append(variable)
                continue
            for mark in marks:
                if mark.operand(0) == variable:
                    mark.erase()
            offset = self.allocate(
                variable.contents.times(variable.operand(0).number or 1), variable.alignment
            )
            variable.replace(Builder(variable).offset(share.context, offset))
            self.has_arrays = True
        return kept
