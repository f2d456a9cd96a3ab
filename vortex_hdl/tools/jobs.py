"""Runs a build's commands side by side, and leaves none running if it is interrupted."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from ..errors import ToolError

Command = Sequence[str | Path]

#: A compiler may take most of a gigabyte, and a build must fit in four.
_MOST_JOBS = 4


def job_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_JOBS)


def run_jobs(commands: Sequence[Command], *, cwd: Path, environment: Mapping[str, str]) -> None:
    """Raises ToolError with the output of the first command that fails."""
    waiting = list(commands)
    running: dict[subprocess.Popen[bytes], tuple[str, IO[bytes]]] = {}
    with ExitStack() as cleanup:
        while waiting or running:
            while waiting and len(running) < job_count():
                command = waiting.pop(0)
                log = cleanup.enter_context(tempfile.TemporaryFile())
                job = _start(command, cwd, environment, log)
                cleanup.callback(_end, job)
                running[job] = Path(command[0]).name, log
            time.sleep(0.02)
            for job in [job for job in running if job.poll() is not None]:
                name, log = running.pop(job)
                if job.returncode:
                    log.seek(0)
                    lines = log.read().decode(errors="replace").splitlines()
                    # A compiler's first lines tell most, and a traceback's last.
                    lines[20:-20] = ["..."] * (len(lines) > 40)
                    raise ToolError("\n".join([f"{name} failed with status {job.returncode}:", *lines]))


def _start(
    command: Command, cwd: Path, environment: Mapping[str, str], log: IO[bytes]
) -> "subprocess.Popen[bytes]":
    try:
        # A compiler starts processes of its own, which only its group lets us end.
        return subprocess.Popen(
            command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, stdout=log,
            stderr=subprocess.STDOUT, process_group=0,
        )  # fmt: skip
    except OSError as error:
        raise ToolError(f"Cannot run {command[0]}: {error.strerror}") from None


def _end(job: "subprocess.Popen[bytes]") -> None:
    if job.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)
        job.wait()
