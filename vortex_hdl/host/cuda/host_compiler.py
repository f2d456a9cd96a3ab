"""The compiler that builds a CUDA program's plain C and C++, and links it. Clang borrows its headers."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ...errors import CompileError, InputError, ToolError
from ...tools.host_compiler import host_compiler
from ...tools.toolsets import LLVM, VERILATOR

_SEARCH_LIST = re.compile(r"#include <\.\.\.> search starts here:\n(.*?)End of search list", re.DOTALL)


class HostCompiler:
    """The one that the user names; else the system's, whose libraries programs expect; else Verilator's."""

    def __init__(self, name: str | None = None) -> None:
        if name and os.path.isdir(name):
            name = os.path.join(name, "g++")
        found = shutil.which(name or "c++")
        if name and not found:
            raise InputError(f"Cannot find the host compiler {name}")
        self._command = [found] if found else host_compiler().split()
        self._environment = dict(os.environ) if found else VERILATOR.environment()

    def run(self, arguments: Sequence[str | Path]) -> None:
        done = self._run(arguments, self._environment)
        if done.returncode:
            raise CompileError(f"{Path(self._command[0]).name} failed:\n{done.stderr}".rstrip())
        sys.stderr.write(done.stderr)

    @property
    def identity(self) -> str:
        return "".join(re.findall(r"^(?:Target: |.* version ).*", self._report, re.MULTILINE))

    @cached_property
    def clang_flags(self) -> list[str]:
        """Its target, and its directories of headers with clang's own in place of its own."""
        target, listed = (
            re.search(r"^Target: (\S+)", self._report, re.MULTILINE),
            _SEARCH_LIST.search(self._report),
        )
        if not (target and listed):
            raise ToolError(f"{self._command[0]} does not say where its headers are:\n{self._report}")
        own = Path(LLVM.run("clang", ["-print-resource-dir"]).stdout.strip(), "include")
        theirs = [Path(os.path.normpath(line.strip())) for line in listed[1].splitlines()]
        directories = [
            own / "cuda_wrappers",
            *(own if (each / "stdarg.h").exists() else each for each in theirs),
        ]
        return [f"--target={target[1]}", "-nostdinc", *(f"-isystem{directory}" for directory in directories)]

    @cached_property
    def _report(self) -> str:
        plain = {
            name: value for name, value in self._environment.items() if not re.fullmatch(r"C\w*PATH", name)
        }
        return self._run(["-v", "-E", "-x", "c++", os.devnull], plain | {"LC_ALL": "C"}).stderr

    def _run(
        self, arguments: Sequence[str | Path], environment: dict[str, str]
    ) -> "subprocess.CompletedProcess[str]":
        try:
            return subprocess.run(
                [*self._command, *arguments], env=environment, stdin=subprocess.DEVNULL, capture_output=True,
                text=True, errors="replace",
            )  # fmt: skip
        except OSError as error:
            raise ToolError(f"Cannot run {self._command[0]}: {error.strerror}") from None
