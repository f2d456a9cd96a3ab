"""Builds the native simulator with profile-guided optimisation: once to count its branches, and again."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...config import Config
from ...errors import ToolError
from ...tools.cache import cached
from ...tools.toolsets import LLVM, VERILATOR
from ..options import Options
from .backend import SimulatorBackend
from .build import native_recipe
from .verilate import TUNED, compile_simulator
from .verilog import shape_of, verilog_file


class _CountingBackend(SimulatorBackend):
    """Its simulator writes `counts` when it ends."""

    def __init__(self, config: Config, program: Path, counts: Path) -> None:
        self._program, self._counts = program, counts
        super().__init__(config, Options())

    def command(self, waves: Path | None) -> tuple[list[str | Path], dict[str, str]]:
        return [self._program], {"LLVM_PROFILE_FILE": str(self._counts)}


def tune_simulator(config: Config, train: Callable[[SimulatorBackend], None]) -> Path:
    """`train` runs typical programs on a backend, and closes it. Later runs of `config` find the result."""
    counting_flags = "-u__llvm_profile_runtime", str(_counting_library())
    recipe, verilog, gpu = native_recipe(), verilog_file(config).read_text(), f"a {shape_of(config)} GPU"

    def build(entry: Path) -> None:
        with tempfile.TemporaryDirectory(dir=entry) as name:
            counts, profile = Path(name, "counts"), Path(name, "profile")
            program = compile_simulator(
                replace(recipe, link_flags=counting_flags), verilog, Path(name),
                f"Building a simulator of {gpu} that counts its branches", ["-fprofile-generate"],
            )  # fmt: skip
            train(_CountingBackend(config, program, counts))
            LLVM.run("llvm-profdata", ["merge", "-o", profile, counts])
            flags = "-O2", f"-fprofile-use={profile}"
            compile_simulator(recipe, verilog, entry, f"Building the tuned simulator of {gpu}", flags)

    return cached(TUNED, recipe.key(verilog), build) / recipe.top


def _counting_library() -> Path:
    found = sorted(LLVM.directory().parent.glob("lib/clang/*/lib/linux/libclang_rt.profile-*.a"))
    if not (found and LLVM.is_ours and VERILATOR.is_ours):
        raise ToolError(
            f"Tuning needs Linux and our own tools, with no {LLVM.setting} or {VERILATOR.setting}"
        )
    return found[0]
