"""Derives the default table of energy costs from a cell library. Start at `derive.py`."""
