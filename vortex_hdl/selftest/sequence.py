"""The stages in order. Each relies on as little as it can that those before it have not shown to work."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ..errors import ToolError
from ..runtime.result import RunError
from . import address_lines, data_lines, kernel, lanes, link, retention, whole_memory
from .stage import OTHER_LEAD, POWER, Effort, Failure, Subject

#: Each says what it has checked, or raises Failure.
STAGES: dict[str, Callable[[Subject], str]] = {
    "link": link.check,
    "data lines": data_lines.check,
    "address lines": address_lines.check,
    "retention": retention.check,
    "whole memory": whole_memory.check,
    "lanes": lanes.check,
    "kernel": kernel.check,
}


class Verdict(NamedTuple):
    stage: str
    #: What was checked, or what is wrong.
    outcome: str | Failure


def check_board(port: str | None, effort: Effort) -> Iterator[Verdict]:
    """A verdict as each stage ends, up to the first that fails."""
    name = next(iter(STAGES))
    try:
        with closing(Subject(partial(link.connect, port), effort)) as subject:
            for name, check in STAGES.items():
                yield Verdict(name, _run(check, subject))
    except Failure as failure:
        yield Verdict(name, failure)


def _run(check: Callable[[Subject], str], subject: Subject) -> str:
    try:
        return check(subject)
    except RunError as error:
        finding = f"a sound program did not reach its end: {str(error).splitlines()[0]}"
        raise Failure(finding, subject.slower_clock, POWER, *[OTHER_LEAD] * subject.has_sdram) from None
    except ToolError as error:
        # A missing compiler is no fault of the board's.
        if link.answers(subject):
            raise
        raise Failure(str(error), POWER, *link.remedies_for_losses(subject)) from None
