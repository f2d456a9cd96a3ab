"""For the CPU of an SoC: the C library that launches kernels, and the files of kernels that it loads."""

from .kernel_file import as_c_array, kernel_file
from .library import library_files

__all__ = ["as_c_array", "kernel_file", "library_files"]
