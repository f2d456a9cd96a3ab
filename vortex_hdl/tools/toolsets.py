"""The outside tools: each is named by a setting, or installed from conda-forge into the user's cache."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import ToolError
from ..files import write_bytes
from .cache import cached, digest, home, is_cached
from .mirrors import CHANNEL, conda_forge
from .progress import progress


@dataclass(frozen=True)
class Toolset:
    """Programs that are installed together. Versions are pinned, since cycle counts depend on them."""

    name: str
    version: str
    packages: tuple[str, ...]
    programs: tuple[str, ...]
    #: Whether a user's own must have the same major version.
    strict: bool = False

    @property
    def setting(self) -> str:
        """The environment variable that names a directory of these programs, to use in place of ours."""
        return f"VORTEX_HDL_{self.name.upper()}"

    @property
    def is_ours(self) -> bool:
        """Whether these are the pinned programs, and not the user's own."""
        return not os.environ.get(self.setting)

    @property
    def _key(self) -> str:
        return f"{self.name}-{self.version}-{digest(*self.packages)[:8]}"

    @property
    def entry(self) -> Path:
        """Where the cache has the pinned programs, once they are installed."""
        return home() / "tools" / self._key

    def is_available(self) -> bool:
        """Whether the programs can be used without installing anything."""
        return not self.is_ours or is_cached("tools", self._key)

    def directory(self) -> Path:
        """Where the programs are, after installing them if need be."""
        if chosen := os.environ.get(self.setting):
            if missing := [name for name in self.programs if not Path(chosen, name).is_file()]:
                raise ToolError(f"{self.setting} names {chosen}, which lacks {', '.join(missing)}")
            major = self.version.partition(".")[0]
            if self.strict and f"version {major}." not in (
                found := _version_of(Path(chosen, self.programs[0]))
            ):
                raise ToolError(f"{self.setting} names {found or chosen}; only version {major} is supported")
            return Path(chosen).absolute()
        watch = [f"bin/{name}" for name in self.programs]
        return cached("tools", self._key, self._install, watch=watch) / "bin"

    def found_version(self) -> str:
        """The version in use, for cache keys and reports. Asks the program only if it is the user's own."""
        if self.is_ours:
            return self.version
        return _version_of(self.directory() / self.programs[0])

    def environment(self) -> dict[str, str]:
        """The process environment, with these programs first on PATH."""
        return os.environ | {"PATH": f"{self.directory()}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}

    def run(
        self, program: str, arguments: Sequence[str | Path], *, cwd: Path | None = None, check: bool = True
    ) -> "subprocess.CompletedProcess[str]":
        """Runs a program and captures its output. With `check`, a failure raises ToolError."""
        try:
            result = subprocess.run(
                [program, *arguments], cwd=cwd, env=self.environment(), stdin=subprocess.DEVNULL,
                capture_output=True, text=True, errors="replace",
            )  # fmt: skip
        except OSError as error:
            raise ToolError(f"Cannot run {program}: {error.strerror}") from None
        if check and result.returncode:
            tail = "\n".join((result.stdout + result.stderr).splitlines()[-30:])
            raise ToolError(f"{program} failed with status {result.returncode}:\n{tail}")
        return result

    def _install(self, prefix: Path) -> None:
        import asyncio

        from rattler import Client, Config, Gateway, VirtualPackage, install, solve

        channel = conda_forge()
        # A mirror's URL may hold a password or a token.
        source = CHANNEL if channel == CHANNEL else f"your mirror of {CHANNEL}"

        async def fetch() -> None:
            store = prefix.parent / downloads().name
            # pixi's mirrors and proxies are rattler's own business.
            config = Config.load_from_default_locations("pixi")
            client = Client.from_config(config) if config.loaded_from else None
            records = await solve(
                [channel], self.packages, gateway=Gateway(cache_dir=store / "index", client=client),
                virtual_packages=VirtualPackage.detect(),
            )  # fmt: skip
            await install(records, prefix, cache_dir=store / "packages", show_progress=False, client=client)

        with progress(f"Installing {self.name} {self.version} from {source} into {prefix.parent}"):
            try:
                asyncio.run(fetch())
            except Exception as error:  # rattler's exceptions share no base class
                raise ToolError(
                    f"{self.name} {self.version} is missing, and could not be fetched from {source}: "
                    f"{str(error).strip().partition(chr(10))[0]}\n"
                    f"Either set {self.setting} to a directory that holds {', '.join(self.programs)}; or run "
                    f"`vortex-hdl setup` where there is a network, and copy its cache to {home()}."
                ) from None
        _escape_prefix(prefix)


def downloads() -> Path:
    return home() / "tools" / "downloads"


def _escape_prefix(prefix: Path) -> None:
    """conda writes the prefix into GCC's specs as it is, and there a space would end it."""
    for specs in prefix.glob("lib/gcc/*/*/specs") if " " in str(prefix) else ():
        text = specs.read_bytes().replace(bytes(prefix), bytes(prefix).replace(b" ", b"\\ "))
        write_bytes(specs, text)


@cache
def _version_of(program: Path) -> str:
    try:
        answer = subprocess.run([program, "--version"], capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise ToolError(f"Cannot run {program}: {error.strerror}") from None
    return answer.stdout.partition("\n")[0]


LLVM = Toolset(
    "llvm", "22.1.0", ("clang ==22.1.0", "lld ==22.1.0", "llvm-tools ==22.1.0"),
    ("clang", "ld.lld", "llc", "opt", "llvm-ar", "llvm-link", "llvm-mc", "llvm-objdump"), strict=True,
)  # fmt: skip
VERILATOR = Toolset("verilator", "5.052", ("verilator ==5.052", "make", "zlib", "lz4-c"), ("verilator",))
YOSYS = Toolset("yosys", "0.69", ("yosys ==0.69",), ("yosys",))

TOOLSETS = (LLVM, VERILATOR, YOSYS)
