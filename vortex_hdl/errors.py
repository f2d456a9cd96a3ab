"""The failures that a user can meet. The command line prints each as one message, with no traceback."""


class VortexError(Exception):
    """The base of every error that this package raises on purpose."""

    exit_status = 2


class InputError(VortexError, ValueError):
    """A bad option, configuration, argument or file."""


class CompileError(VortexError):
    """A device program did not compile or link. The message holds the compiler's diagnostics."""


class ToolError(VortexError):
    """An outside tool or a simulator is missing, or failed."""
