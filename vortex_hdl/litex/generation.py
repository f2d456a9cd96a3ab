"""Runs LiteX's own builder, which writes an SoC's sources and compiles its BIOS."""

import logging
import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from litex.soc.integration.builder import Builder
from litex.soc.integration.soc import SoCError

from ..errors import InputError, ToolError

LOG = "litex.log"
#: The lines of comment that differ from run to run: dates, and a tree of the modules in no fixed order.
_FICKLE_COMMENT = re.compile(r"^(//.*\d{4}-\d\d-\d\d \d\d:\d\d|[│ ]*└───).*$", re.MULTILINE)


def check_directory(directory: Path) -> None:
    if not re.fullmatch(r"[\w./+@~-]+", str(directory.absolute()), re.ASCII):
        raise InputError(
            f"LiteX's makefiles cannot work in {directory.absolute()}: "
            "its path may hold only ASCII letters, digits and . / + @ ~ - _"
        )


def generate(soc: Any, directory: Path, **options: Any) -> None:
    """Fills `gateware` and `software` in `directory`. `options` are for the toolchain's `build`."""
    check_directory(directory)
    log, stderr = directory / LOG, sys.stderr
    # The same SoC must give the same sources, or no step of its build would be found in the cache.
    soc.add_config("BIOS_NO_BUILD_TIME", check_duplicate=False)
    try:
        # LiteX changes the working directory, and does not go back if it fails.
        with _output_to(log), _tools_environment(), chdir(os.curdir):
            Builder(soc, output_dir=str(directory)).build(run=False, **options)
    except ValueError as error:
        if "No PLL config" not in str(error):
            raise
        mhz = soc.sys_clk_freq / 1e6
        raise InputError(f"The board's PLL cannot make {mhz:g} MHz beside its other clocks") from None
    except (SoCError, OSError, subprocess.CalledProcessError) as error:
        # A SoCError sets sys.stderr to None.
        sys.stderr = stderr
        if "cross compilation toolchains" in str(error):
            raise ToolError(
                "LiteX's BIOS needs GCC for the SoC's CPU on PATH. For RISC-V, Debian's package is "
                "gcc-riscv64-unknown-elf."
            ) from None
        lines = log.read_text(errors="replace").splitlines() if log.is_file() else []
        raise ToolError("\n".join([f"LiteX failed; its log is {log}:", *lines[-10:], str(error)])) from None


def sources_of(soc: Any, directory: Path) -> dict[str, str]:
    """The generated SoC's Verilog and the contents of its memories, by name."""
    gateware = directory / "gateware"
    paths = [gateware / name for name, *_ in soc.platform.sources]
    if others := [path.name for path in paths if path.suffix != ".v"]:
        raise InputError(f"Only Verilog can be built here, not {others[0]}; use LiteX's own Builder")
    sources = {path.name: _FICKLE_COMMENT.sub("", path.read_text("utf-8")) for path in paths}
    contents = re.findall(r'\$readmemh\("([^"]+)"', sources[f"{soc.get_build_name()}.v"])
    return sources | {name: (gateware / name).read_text() for name in contents}


@contextmanager
def quiet() -> Iterator[None]:
    """LiteX logs a line for each part that an SoC is given."""
    before = logging.root.manager.disable
    logging.disable(logging.INFO)
    try:
        yield
    finally:
        logging.disable(before)


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Takes what this process and its children print."""
    streams, saved = (sys.stdout, sys.stderr), {number: os.dup(number) for number in (1, 2)}

    def point(targets: dict[int, int]) -> None:
        for stream in streams:
            stream.flush()
        for number, target in targets.items():
            os.dup2(target, number)

    try:
        with log.open("wb") as file:
            point(dict.fromkeys(saved, file.fileno()))
            yield
    finally:
        point(saved)
        for copy in saved.values():
            os.close(copy)


@contextmanager
def _tools_environment() -> Iterator[None]:
    saved = dict(os.environ)
    # The makefiles call python3, meson and ninja, which must be those that were installed with LiteX.
    os.environ["PATH"] = f"{sysconfig.get_path('scripts')}{os.pathsep}{saved.get('PATH', os.defpath)}"
    # The BIOS holds LiteX's revision, for which git would give that of any checkout around the packages.
    os.environ["GIT_CEILING_DIRECTORIES"] = sysconfig.get_path("purelib")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)
