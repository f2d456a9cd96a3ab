"""Loads programs and runs them on a backend."""
