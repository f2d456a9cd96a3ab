"""`--check`: runs the RTL in lock-step with the reference model. `docs/verification.md` has the rules."""

from .backend import CheckedBackend
from .errors import CheckError, Mismatch, OutOfBounds

__all__ = ["CheckError", "CheckedBackend", "Mismatch", "OutOfBounds"]
