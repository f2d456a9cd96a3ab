"""Measures the figures of the manual, and records the cycle counts that the tests compare with."""
