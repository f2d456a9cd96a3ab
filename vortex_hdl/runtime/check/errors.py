"""What a checked run raises."""

from typing import Any

from ...errors import VortexError


class CheckError(VortexError):
    """`core`, `warp` and `pc` name the instruction, and are None if no single one is to blame."""

    exit_status = 125

    def __init__(
        self, message: str, core: int | None = None, warp: int | None = None, pc: int | None = None
    ) -> None:
        super().__init__(message)
        self.core, self.warp, self.pc = core, warp, pc

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, self.__dict__


class Mismatch(CheckError):
    """The RTL and the model differ."""


class OutOfBounds(CheckError):
    """An OpenCL kernel accessed memory outside every buffer and local window."""
