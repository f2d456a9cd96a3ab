"""Faults planted in a copy of the RTL, to show that the tests notice them: `python -m tests.mutants`."""
