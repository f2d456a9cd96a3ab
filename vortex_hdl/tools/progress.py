"""Tells the user, on stderr, what a slow step is doing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def progress(activity: str) -> Iterator[None]:
    """Shows a spinner and a clock on a terminal, and one line anywhere else."""
    if not sys.stderr.isatty():
        print(f"{activity} ...", file=sys.stderr, flush=True)
        yield
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        display.add_task(activity)
        yield
