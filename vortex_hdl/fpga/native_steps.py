"""Builds and runs the programs in `native/`, which do the steps of the flow that decide the clock."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..tools.cache import cached, digest, digest_sources
from ..tools.host_compiler import host_compiler
from ..tools.jobs import run_jobs
from ..tools.toolsets import VERILATOR
from .steps import run_step

_SOURCES = Path(__file__).resolve().with_name("native")
_FLAGS = ["-std=c++17", "-O2", "-ffp-contract=off", "-Wall", "-Wextra"]

#: The lines of a program's input file.
Rows = Iterable[Iterable[int | str]]


def run_native(
    activity: str, program: str, arguments: Sequence[str], inputs: Mapping[str, Rows], log: Path | None
) -> Path:
    """The directory that holds what `program` wrote."""
    sources = digest_sources(_SOURCES / program, _SOURCES / "timing.h")

    def build(directory: Path) -> None:
        command = [*host_compiler().split(), *_FLAGS, _SOURCES / program / "main.cpp", "-o", program]
        run_jobs([command], cwd=directory, environment=VERILATOR.environment())

    def command() -> list[str | Path]:
        return [cached(program, digest(sources, VERILATOR.found_version()), build) / program, *arguments]

    texts = {name: "\n".join(" ".join(map(str, row)) for row in rows) for name, rows in inputs.items()}
    return run_step(activity, command, identity=[sources, *arguments], inputs=texts, log=log)
