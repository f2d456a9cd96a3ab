"""Builds in which a program tells its observers what it is doing, by the no-ops of `isa/hints.py`."""

from enum import IntFlag

#: An absolute symbol of each OpenCL program that has hints. Its value says which.
SYMBOL = "__vx_hints"
#: The variables that a CUDA program has for GDB alone, and their symbols.
COORDINATES = {name: f"__cuda_{name}" for name in ("threadIdx", "blockIdx", "blockDim", "gridDim")}


class Hints(IntFlag):
    NONE = 0
    #: Which work-item each lane plays.
    ITEMS = 1
    #: What the sanitizer needs besides: variables, barriers, atomics and copies.
    SANITIZER = 2
    #: No hint, but code that a debugger can follow line by line.
    DEBUGGER = 4

    @property
    def opencl_options(self) -> str:
        """The names of variables come from debug information."""
        return " -g" * (Hints.SANITIZER in self) + " -g -cl-opt-disable" * (Hints.DEBUGGER in self)
