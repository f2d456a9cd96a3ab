"""Seeded random programs, run on the RTL in lock-step with the model. `python -m tests.random --help`."""
