"""Runs one slow tool of the flow: with progress, with its log kept, and once for the same input."""

import itertools
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..errors import ToolError
from ..tools.cache import cached, digest
from ..tools.progress import progress

_LOG = "tool.log"
_REPORT_SECONDS = 60
#: Lines of the tools' logs that tell how far they are.
_MILESTONES = (
    (re.compile(r"[\d.]+ Executing (\w+) "), "in the pass {}"),
    (re.compile(r"Info: +iter=(\d+) steplen"), "placing, round {}"),
    (re.compile(r"Info: +at iteration #(\d+): temp"), "refining the placement, round {}"),
    (re.compile(r"Round (\d+ of \d+)"), "round {}"),
    (re.compile(r"Round \d+: (\d+) wires in conflict"), "{} wires are still in conflict"),
    (re.compile(r"Info: +\d+ \|[\d ]+\|[\d ]+\| *(\d+)\|"), "routing, {} connections to go"),
)


def run_step(
    activity: str,
    command: Callable[[], Sequence[str | Path]],
    *,
    identity: Sequence[str],
    inputs: Mapping[str, str | Path],
    log: Path | None,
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
        live_log = log or directory / _LOG
        with progress(activity):
            status = _run(arguments, directory, live_log)
        if status:
            lines = live_log.read_text(errors="replace").splitlines()
            reasons = [line for line in lines if "ERROR" in line][-5:] or lines[-10:]
            where = f"; its log is {log}" if log else ""
            raise ToolError("\n".join([f"{activity} failed with status {status}{where}:", *reasons]))
        if log:
            shutil.copyfile(log, directory / _LOG)
        for name in contents:
            (directory / name).unlink()

    key = digest(*identity, *(part for item in sorted(contents.items()) for part in item))
    directory = cached("fpga", key, build)
    if log:
        shutil.copyfile(directory / _LOG, log)
    return directory


def milestone(log: str) -> str:
    for line in reversed(log.splitlines()):
        for pattern, phrase in _MILESTONES:
            if match := pattern.match(line):
                return phrase.format(match[1])
    return "still working"


def _run(arguments: Sequence[str | Path], directory: Path, log: Path) -> int:
    with log.open("wb") as output:
        process = subprocess.Popen(
            arguments, cwd=directory, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        minutes = itertools.count(1)
        while True:
            try:
                return process.wait(_REPORT_SECONDS)
            except subprocess.TimeoutExpired:
                print(f"  {next(minutes)} min: {milestone(log.read_text(errors='replace'))}", file=sys.stderr)
    finally:
        process.kill()
        process.wait()
