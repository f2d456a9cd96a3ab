"""Checks a board from its link upward, and says what to try. `docs/first-power-up.md` is its manual."""

from .sequence import STAGES, Verdict, check_board
from .stage import FULL, QUICK, Failure

__all__ = ["FULL", "QUICK", "STAGES", "Failure", "Verdict", "check_board"]
