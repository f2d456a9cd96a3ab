"""The failures that a user can meet. The command line prints each as one message, with no traceback."""

from typing import Any


class VortexError(Exception):
    """The base of every error that this package raises on purpose."""

    exit_status = 2


class InputError(VortexError, ValueError):
    """A bad option, configuration, argument or file."""


class CompileError(VortexError):
    """A device program did not compile or link. The message holds the compiler's diagnostics."""


class ToolError(VortexError):
    """An outside tool or a simulator is missing, or failed."""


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


class SanitizerError(CheckError):
    """The sanitizer found a mistake in the program. The message says where."""


class OutOfBounds(CheckError):
    """A kernel accessed memory outside every buffer and local window."""
