"""Compiles and links Verilated C++, with the flags that Verilator's own makefile would use."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import ToolError
from .jobs import Command, run_jobs
from .toolsets import LLVM, VERILATOR


class Compiler:
    """`waves` and `vpi` say which parts of Verilator's library a design uses."""

    def __init__(self, *, waves: bool = False, vpi: bool = False) -> None:
        self.root = _root()
        self.environment = VERILATOR.environment()
        if (self.root / "bin" / "verilator_bin").exists():
            self.environment["VERILATOR_ROOT"] = str(self.root)
        self._settings = _make_settings(self.root)
        self.name = self._words("CXX")[0]
        self._waves, self._vpi = waves, vpi
        self._prefix = VERILATOR.directory().parent
        switches = {"TRACE": waves, "TRACE_FST": waves, "VPI": vpi}
        switches |= dict.fromkeys(["COVERAGE", "SC", "TIMING", "TRACE_VCD", "TRACE_SAIF"], False)
        include = self.root / "include"
        self.flags = [
            *self._words("CFG_CXXFLAGS_STD_NEWEST"), *self._words("CFG_CXXFLAGS_NO_UNUSED"), "-w", "-pipe",
            "-fno-stack-protector", "-I.", f"-I{include}", f"-I{include / 'vltstd'}", "-DVERILATOR=1",
            "-idirafter", str(self._prefix / "include"),
            *(f"-DVM_{name}={int(on)}" for name, on in switches.items()),
        ]  # fmt: skip

    def compile(self, units: Sequence[tuple[Path, Sequence[str]]], directory: Path) -> list[Path]:
        """Compiles each (source, flags) to an object file in `directory`."""
        objects = [directory / f"{source.stem}.o" for source, _ in units]

        def run(compiler: list[str]) -> None:
            commands: list[Command] = [
                [*compiler, *self.flags, *flags, "-c", source, "-o", output]
                for (source, flags), output in zip(units, objects, strict=True)
            ]
            run_jobs(commands, cwd=directory, environment=self.environment | {"TMPDIR": str(directory)})

        # Only Verilator's version is pinned, and the headers of a later GCC may be beyond our clang.
        with suppress(ToolError):
            if clang := self._clang():
                run(clang)
                return objects
        run(self._words("CXX"))
        return objects

    def link(self, objects: Sequence[Path], extra_flags: Sequence[str], output: Path) -> None:
        flags = [*extra_flags, *self._words("CFG_LDLIBS_THREADS")]
        if self._waves:
            libraries = self._prefix / "lib"
            flags += f"-L{libraries}", "-Xlinker", "-rpath", "-Xlinker", str(libraries), "-llz4", "-lz"
        if self._vpi:
            flags += self._words("CFG_LDFLAGS_DYNAMIC") + self._words("CFG_LDLIBS_DYNAMIC")
        if sys.platform == "darwin":
            flags.append("-Wl,-U,__Z15vl_time_stamp64v,-U,__Z13sc_time_stampv,-U,_vlog_startup_routines")
        command = [*self._words("LINK"), *objects, *flags, "-o", output]
        run_jobs([command], cwd=output.parent, environment=self.environment)

    def _clang(self) -> list[str]:
        """Our clang with the headers of GCC: it is quicker, and so is the code that it makes."""
        if sys.platform != "linux" or not (LLVM.is_ours and VERILATOR.is_ours):
            return []
        library, sysroot, target = (
            VERILATOR.run(self.name, [question]).stdout.strip()
            for question in ("-print-libgcc-file-name", "-print-sysroot", "-dumpmachine")
        )
        headers = Path(library).parent / "include" / "c++"
        if not headers.is_dir():
            return []
        return [
            str(LLVM.directory() / "clang"), "--driver-mode=g++", "--no-default-config", f"--target={target}",
            f"--sysroot={sysroot}", "-nostdinc++", f"-isystem{headers}", f"-isystem{headers / target}",
            "-fPIE", "-fbracket-depth=4096",
        ]  # fmt: skip

    def _words(self, setting: str) -> list[str]:
        return self._settings.get(setting, "").split()


def host_compiler() -> str:
    """The C++ compiler that goes with Verilator. Run it in `VERILATOR.environment()`."""
    return Compiler().name


def _root() -> Path:
    """Verilator's own files: beside its program, which still holds once a cache has moved, or as it says."""
    beside = VERILATOR.directory().parent / "share" / "verilator"
    if (beside / "include").is_dir():
        return beside
    return Path(VERILATOR.run("verilator", ["--getenv", "VERILATOR_ROOT"]).stdout.strip())


def _make_settings(root: Path) -> dict[str, str]:
    makefile = root / "include" / "verilated.mk"
    try:
        return dict(re.findall(r"^(\w+) = (.*)$", makefile.read_text(), re.MULTILINE))
    except OSError as error:
        raise ToolError(f"Verilator is incomplete: cannot read {makefile}: {error.strerror}") from None
