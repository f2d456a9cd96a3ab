"""Tells the user, on stderr, what a slow step is doing."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


@contextmanager
def progress(activity: str) -> Iterator[Callable[[str], None]]:
    """Shows a spinner and a clock on a terminal, and one line anywhere else.

    Gives a function that tells how far the step is: beside the spinner, or else in a line a minute.
    """
    if not sys.stderr.isatty():
        print(f"{activity} ...", file=sys.stderr, flush=True)
        start, told = monotonic(), 0

        def tell(status: str) -> None:
            nonlocal told
            if (minutes := int(monotonic() - start) // 60) > told:
                told = minutes
                print(f"  {minutes} min: {status}", file=sys.stderr, flush=True)

        yield tell
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(activity)
        yield lambda status: display.update(task, description=f"{activity}: {status}")
