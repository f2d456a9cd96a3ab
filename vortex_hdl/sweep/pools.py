"""Where the points run: on this machine, or on a Dask cluster. Each yields points as they finish."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from ..errors import InputError, ToolError
from .grid import Point
from .worker import Job, measure

Finished = Generator[tuple[Point, dict[str, Any]], None, None]

_SECONDS_TO_CONNECT = 15


def run_locally(jobs: Sequence[Job], processes: int) -> Finished:
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(processes)
    try:
        futures = {pool.submit(measure, job, cancelled): job.point for job in jobs}
        for future in as_completed(futures):
            yield futures[future], _figures(future)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        cancelled.set()
        pool.shutdown()


def run_on_cluster(jobs: Sequence[Job], address: str) -> Finished:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'vortex-hdl[dask]'") from None
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ToolError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        futures = {client.submit(_measure, *job, pure=False): job.point for job in jobs}
        for future in distributed.as_completed(futures, loop=client.loop):
            yield futures[future], _figures(future)  # pyright: ignore[reportArgumentType]


def _measure(*fields: Any) -> dict[str, Any]:
    return measure(Job(*fields))


def _figures(future: Any) -> dict[str, Any]:
    try:
        return future.result()
    except Exception as error:  # A worker that dies, or lacks this package, costs only its point.
        return {"error": f"{type(error).__name__}: {error}"}
