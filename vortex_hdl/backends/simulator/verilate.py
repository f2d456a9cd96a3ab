"""Turns Verilog and C++ into a cached executable.

Verilator's makefiles compile its run-time library again for every design, parse its headers again for
every file, and refuse paths with spaces. So the compiler is run from here, with the flags that they use.
"""

import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...tools.cache import cached, digest, is_cached
from ...tools.host_compiler import Compiler
from ...tools.jobs import job_count, run_jobs
from ...tools.progress import progress
from ...tools.toolsets import VERILATOR

_VERILATOR_FLAGS = (
    "--cc", "-O3", "--x-assign", "fast", "--x-initial", "unique", "--no-assert", "--no-timing",
    "--timescale", "1ns/1ns", "-Wno-fatal", "-Wno-lint", "-Wno-style", "--quiet",
    "--output-split", "20000", "--output-split-cfuncs", "2000",
)  # fmt: skip
#: For the logic, for the code that runs once or lists the waves, and for what all designs share.
_FAST_FLAGS = ("-O1", "-fno-asynchronous-unwind-tables")
_SLOW_FLAGS = ("-O0",)
_SHARED_FLAGS = ("-O1",)
#: The most generated C++ that one run of the compiler takes, which bounds its memory.
_UNIT_BYTES = 8 << 20
#: Below this, the headers take longer than a second processor saves.
_SMALLEST_UNIT_BYTES = 1 << 20

#: The part of the cache for simulators that were built from a profile of their own runs.
TUNED = "tuned-simulators"

_PORT = re.compile(r"VL_(?:IN|OUT|INOUT)\w*\(\(?&(\w+)")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to build a simulator, apart from its Verilog."""

    top: str
    #: The name of the model's C++ class.
    prefix: str
    #: C++ files that include the model's header. They may include `ports.inc`, a `PORT(name)` for each port.
    sources: Sequence[Path]
    #: C++ files that do not, and so are compiled once for all designs.
    shared_sources: Sequence[Path] = ()
    #: Headers that those include from other directories than their own.
    included: Sequence[Path] = ()
    #: Verilator's control files, by name.
    control_files: Mapping[str, str] = field(default_factory=dict)
    #: Generated headers that the C++ files include, by name.
    headers: Mapping[str, str] = field(default_factory=dict)
    link_flags: Sequence[str] = ()
    waves: bool = False
    vpi: bool = False

    def key(self, verilog: str) -> str:
        """Of the simulator that this recipe makes of `verilog`."""
        sources = [*self.sources, *self.shared_sources]
        headers = sorted({header for source in sources for header in source.parent.glob("*.h")})
        headers += self.included
        settings = self.top, self.prefix, self.link_flags, self.waves, self.vpi
        files = self.control_files, self.headers
        flags = _VERILATOR_FLAGS, _FAST_FLAGS, _SLOW_FLAGS, _SHARED_FLAGS
        # The libraries that write waves are found where the tools were at the time of the build.
        tools = VERILATOR.found_version(), self.waves and VERILATOR.directory()
        contents = [path.read_bytes() for path in sources + headers]
        return digest(digest(repr((settings, files, flags, tools)), *contents), verilog)


def build_simulator(recipe: Recipe, verilog: str, description: str) -> Path:
    """The executable, which is named after the top module. One that `tuning` has made comes first."""

    def build(entry: Path) -> None:
        compile_simulator(recipe, verilog, entry, f"Building the simulator of {description}")

    key = recipe.key(verilog)
    return cached(TUNED if is_cached(TUNED, key) else "simulators", key, build) / recipe.top


def compile_simulator(
    recipe: Recipe, verilog: str, directory: Path, message: str, logic_flags: Sequence[str] = ()
) -> Path:
    """Leaves the executable in `directory`. `logic_flags` are added for the code that runs in each cycle."""
    compiler = Compiler(waves=recipe.waves, vpi=recipe.vpi)
    shared = _shared_objects(recipe, compiler)
    with progress(message), tempfile.TemporaryDirectory(dir=directory) as name:
        scratch = Path(name)
        _verilate(recipe, verilog, compiler, scratch)
        objects = compiler.compile(_units(recipe, scratch, (*_FAST_FLAGS, *logic_flags)), scratch)
        compiler.link([*objects, *shared], recipe.link_flags, directory / recipe.top)
    return directory / recipe.top


def _shared_objects(recipe: Recipe, compiler: Compiler) -> list[Path]:
    library = ["verilated", "verilated_threads"]
    library += ["verilated_fst_c"] * recipe.waves + ["verilated_vpi", "verilated_dpi"] * recipe.vpi
    objects = [_shared_object([compiler.root / "include" / f"{name}.cpp" for name in library], {}, compiler)]
    if recipe.shared_sources:
        objects.append(_shared_object(recipe.shared_sources, recipe.headers, compiler, recipe.included))
    return objects


def _shared_object(
    sources: Sequence[Path], headers: Mapping[str, str], compiler: Compiler, included: Sequence[Path] = ()
) -> Path:
    def build(entry: Path) -> None:
        _write(headers, entry)
        with progress(f"Compiling {sources[0].name} and its companions, once for all shapes"):
            compiler.compile([(_unit(entry / "shared.cpp", sources), _SHARED_FLAGS)], entry)

    inputs = [*sources, *sorted(sources[0].parent.glob("*.h")), *included]
    key = digest(*compiler.flags, *_SHARED_FLAGS, *headers.values(), *(path.read_bytes() for path in inputs))
    return cached("objects", key, build) / "shared.o"


def _verilate(recipe: Recipe, verilog: str, compiler: Compiler, scratch: Path) -> None:
    files = {**recipe.control_files, f"{recipe.top}.v": verilog}
    _write({**files, **recipe.headers}, scratch)
    # The `verilator` script needs Perl, and only starts this.
    program = shutil.which("verilator_bin", path=VERILATOR.directory()) or "verilator"
    command = [
        program,
        *_VERILATOR_FLAGS,
        "--Mdir",
        ".",
        "--top-module",
        recipe.top,
        "--prefix",
        recipe.prefix,
    ]
    command += ["--trace-fst"] * recipe.waves + ["--vpi"] * recipe.vpi + list(files)
    run_jobs([command], cwd=scratch, environment=compiler.environment)
    ports = _PORT.findall((scratch / f"{recipe.prefix}.h").read_text())
    (scratch / "ports.inc").write_text("".join(f"PORT({name})\n" for name in ports))


def _write(files: Mapping[str, str], directory: Path) -> None:
    for name, text in files.items():
        (directory / name).write_text(text)


def _units(recipe: Recipe, scratch: Path, fast_flags: Sequence[str]) -> list[tuple[Path, Sequence[str]]]:
    """Gathers the many generated files into a few, the slowest to compile first."""
    generated = sorted(scratch.glob("*.cpp"), key=lambda path: (-path.stat().st_size, path))
    slow = [path for path in generated if path.stem.endswith("__Slow") or "__Trace" in path.stem]
    fast = [path for path in generated if path not in slow]
    fast_groups, slow_groups = _balanced(fast, job_count()), _balanced(slow, 1)
    fast_groups[-1] += recipe.sources
    groups = [(group, fast_flags) for group in fast_groups] + [(group, _SLOW_FLAGS) for group in slow_groups]
    return [
        (_unit(scratch / f"unit{index}.cpp", group), flags) for index, (group, flags) in enumerate(groups)
    ]


def _balanced(files: list[Path], jobs: int) -> list[list[Path]]:
    total = sum(path.stat().st_size for path in files)
    count = max(min(jobs, total // _SMALLEST_UNIT_BYTES), total // _UNIT_BYTES + 1)
    groups: list[list[Path]] = [[] for _ in range(count)]
    for path in files:
        min(groups, key=lambda group: sum(member.stat().st_size for member in group)).append(path)
    return groups


def _unit(path: Path, sources: Sequence[Path]) -> Path:
    path.write_text("".join(f'#include "{source}"\n' for source in sources), errors="surrogateescape")
    return path
