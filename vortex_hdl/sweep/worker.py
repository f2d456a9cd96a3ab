"""Measures one point in a process of its own, so that no crash or leak reaches another.

The job comes pickled on stdin and the figures leave as JSON on stdout. The process ends when stdin closes,
and so never outlives the sweep.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import IO, Any, NamedTuple

from ..errors import VortexError
from ..files import PACKAGE
from .extras import Extras
from .grid import Point
from .workloads import HostFailure, Workload

_QUOTED_LINES = 5


class Job(NamedTuple):
    point: Point
    workload: Workload
    extras: Extras


def measure(job: Job, cancelled: threading.Event | None = None) -> dict[str, Any]:
    """The point's figures. If it failed, `error` says why."""
    if job.point.problem:
        return {"error": job.point.problem}
    # The child must find this package as we did, but a host command should see the user's own PYTHONPATH.
    start = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import main; main()"
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", start, PACKAGE.parent], stdin=subprocess.PIPE, stdout=output,
            stderr=log, start_new_session=True,
        )  # fmt: skip
        assert child.stdin is not None
        with suppress(BrokenPipeError), child.stdin:
            pickle.dump(job, child.stdin)
            child.stdin.flush()
            while child.poll() is None and not (cancelled and cancelled.is_set()):
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.1)
        if status := child.wait():
            return {"error": f"The point's process ended with status {status}{_quotation(log)}"}
        output.seek(0)
        figures = json.load(output)
        if figures.pop("quote", False):
            figures["error"] += _quotation(log)
        return figures


def _quotation(log: IO[bytes]) -> str:
    log.seek(max(log.seek(0, os.SEEK_END) - 2000, 0))
    return "".join(f"\n{line}" for line in log.read().decode(errors="replace").splitlines()[-_QUOTED_LINES:])


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    # A user's policy may print.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, _unwind)
    threading.Thread(target=_end_with_stdin, daemon=True).start()
    figures: dict[str, Any] = {}
    try:
        config = job.point.config
        assert config is not None
        figures |= job.workload.run(config, job.point.options, job.extras.energy)
        figures |= job.extras.areas(config) | job.extras.digests
    except (VortexError, OSError) as error:
        figures |= {"error": str(error), "quote": isinstance(error, HostFailure)}
    except MemoryError:
        figures |= {"error": "The host is out of memory"}
    with output:
        json.dump(figures, output)


def _end_with_stdin() -> None:
    os.read(0, 1)
    # The group holds whatever a host command has started.
    os.killpg(os.getpid(), signal.SIGTERM)


def _unwind(number: int, _: object) -> None:
    sys.exit(128 + number)
