"""LLVM's IR as Python objects, through the C interface of the library that clang brings.

Use it only in a function that `process.run_with_llvm` has called.
"""

from .builder import Builder
from .module import Module
from .types import Type, TypeKind
from .values import Block, Function, Linkage, Op, Value, ValueKind

__all__ = [
    "Block",
    "Builder",
    "Function",
    "Linkage",
    "Module",
    "Op",
    "Type",
    "TypeKind",
    "Value",
    "ValueKind",
]
