"""`--check`: runs the RTL in lock-step with the reference model. `docs/verification.md` has the rules."""
