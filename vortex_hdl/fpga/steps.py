"""Runs one slow tool of the flow: with progress, with its log kept, and once for the same input."""

import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..errors import ToolError
from ..tools.cache import cached, digest
from ..tools.progress import progress
from .forecast import Status

#: In the directory of a step's results.
LOG = "tool.log"
_POLL_SECONDS = 1

#: Gets the lines of a running tool's log, and stops the tool by raising an error.
Watcher = Callable[[str], None]


def run_step(
    activity: str,
    command: Callable[[], Sequence[str | Path]],
    *,
    identity: Sequence[str],
    inputs: Mapping[str, str | Path],
    log: Path | None,
    watch: Watcher | None = None,
) -> Path:
    """The directory that holds what `command` makes of `inputs`, which are texts or files, by name.

    `identity` is whatever else decides the result: the tool's version and its options. The tool writes
    to `log` as it goes, and a cached result brings its log along.
    """
    contents = {
        name: source.read_bytes() if isinstance(source, Path) else source.encode()
        for name, source in inputs.items()
    }

    def build(directory: Path) -> None:
        arguments = command()
        for name, data in contents.items():
            (directory / name).write_bytes(data)
        live_log = log or directory / LOG
        with progress(activity) as tell:
            status = _run(arguments, directory, live_log, tell, watch)
        if status:
            lines = live_log.read_text(errors="replace").splitlines()
            reasons = [line for line in lines if "ERROR" in line][-5:] or lines[-10:]
            where = f"; its log is {log}" if log else ""
            raise ToolError("\n".join([f"{activity} failed with status {status}{where}:", *reasons]))
        if log:
            shutil.copyfile(log, directory / LOG)
        for name in contents:
            (directory / name).unlink()

    key = digest(*identity, *(part for item in sorted(contents.items()) for part in item))
    directory = cached("fpga", key, build)
    if log:
        shutil.copyfile(directory / LOG, log)
    return directory


def _run(
    arguments: Sequence[str | Path],
    directory: Path,
    log: Path,
    tell: Callable[[str], None],
    watch: Watcher | None,
) -> int:
    with log.open("wb") as output:
        process = subprocess.Popen(
            arguments, cwd=directory, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        status, unfinished = Status(), ""
        with log.open(errors="replace") as written:
            while True:
                try:
                    return process.wait(_POLL_SECONDS)
                except subprocess.TimeoutExpired:
                    *lines, unfinished = (unfinished + written.read()).split("\n")
                    for line in lines:
                        status.read(line)
                        if watch:
                            watch(line)
                    tell(str(status))
    finally:
        process.kill()
        process.wait()
