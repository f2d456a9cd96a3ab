"""Turns users' sources into device programs, with stock clang and LLVM."""
