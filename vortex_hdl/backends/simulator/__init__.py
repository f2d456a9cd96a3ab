"""Builds simulators of the RTL, and talks to them as child processes."""
