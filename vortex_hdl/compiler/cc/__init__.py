"""Compiles C, C++ and assembly to device programs, with stock clang and lld."""

from .clang import APIS, OPTIMIZATIONS
from .libraries import support_library
from .program import NeedsHost, compile_program
from .sources import SOURCE_SUFFIXES

__all__ = ["APIS", "OPTIMIZATIONS", "SOURCE_SUFFIXES", "NeedsHost", "compile_program", "support_library"]
