"""`--check`: runs the RTL in lock-step with the reference model. `docs/verification.md` has the rules.

`backend.CheckedBackend` is left out here, so that a run without the check does not import the model.
"""

from .errors import CheckError, Mismatch, OutOfBounds

__all__ = ["CheckError", "Mismatch", "OutOfBounds"]
