"""How far a build is, and how long the rest of it will take."""

import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto
from typing import NamedTuple


class Stage(Enum):
    SYNTHESIS = auto()
    SPREADING = auto()
    REFINING = auto()
    ANNEALING = auto()
    ROUTING = auto()
    CHECKING = auto()
    STOCK_ROUTING = auto()
    PACKING = auto()


#: For 1,000 LUTs, as the ULX3S's GPU takes on one core of a server. The pace of a build corrects them.
_SECONDS = {
    Stage.SYNTHESIS: 2, Stage.SPREADING: 4.5, Stage.REFINING: 5, Stage.ANNEALING: 2.7, Stage.ROUTING: 0.9,
    Stage.CHECKING: 2.2, Stage.STOCK_ROUTING: 35, Stage.PACKING: 0.5,
}  # fmt: skip
#: The pace starts as if this many seconds had gone to plan.
_TRUST = 20


class Milestone(NamedTuple):
    """A pattern for a line of a log. From its groups, `share` gives the part of `stage` that is done."""

    line: str
    phrase: str
    stage: Stage
    share: Callable[..., float]


#: Yosys's passes that run once, by the share of its time that has gone when they begin.
_PASSES = {"FSM": 0.15, "ALUMACC": 0.3, "MEMORY_LIBMAP": 0.4, "DFFLEGALIZE": 0.6, "ABC": 0.7, "JSON": 0.95}


def _dwindled(conflicts: str) -> float:
    """A router's conflicts fall by about the same factor in equal times."""
    return 1 - math.log1p(int(conflicts)) / math.log(100_000)


#: From nextpnr's router: how many connections it has laid, some of them again, and how many are left.
STOCK_ROUTER_LINE = re.compile(r"Info: +(\d+) \|[ \d]+\|[ \d]+\| +(\d+)\|")


def _laid(done: str, left: str) -> float:
    """Each connection pushes others aside, and the last ones take longest."""
    return (int(done) / (int(done) + 3 * int(left) + 1)) ** 2


_MILESTONES = [
    Milestone(r"[\d.]+ Executing (\w+) ", "in the pass {}", Stage.SYNTHESIS,
              lambda name: _PASSES.get(name, 0)),
    Milestone(r"Info: +iter=(\d+) steplen", "placing, round {}", Stage.SPREADING, lambda n: int(n) / 580),
    Milestone(r"Info: +at iteration #(\d+): temp = \S+, timing cost = \d+, wirelen = \d+$",
              "refining the placement, round {}", Stage.REFINING, lambda n: int(n) / 35),
    Milestone(r"Round (\d+) of (\d+)", "round {} of {}", Stage.ANNEALING, lambda n, last: int(n) / int(last)),
    Milestone(r"Round \d+: (\d+) wires in conflict", "{} wires are in conflict", Stage.ROUTING, _dwindled),
    Milestone(STOCK_ROUTER_LINE.pattern, "routing, {1} connections are left", Stage.STOCK_ROUTING, _laid),
]  # fmt: skip


class Forecast:
    """Of a build that goes through `stages`. `luts` may be corrected on the way."""

    def __init__(
        self, stages: Sequence[Stage], luts: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.luts = luts
        self._stages, self._clock = list(stages), clock
        self._stage, self._share, self._since = stages[0], 0.0, clock()
        self._planned = self._taken = float(_TRUST)

    def reach(self, stage: Stage, share: float = 0) -> None:
        """A build never goes back. Only progress within a stage sets the pace, as one may be cached."""
        share, order = min(max(share, 0), 0.98), self._stages.index
        if stage not in self._stages or (order(stage), share) <= (order(self._stage), self._share):
            return
        if stage is self._stage:
            self._planned += (share - self._share) * self._seconds(stage)
            self._taken += self._clock() - self._since
        self._stage, self._share, self._since = stage, share, self._clock()

    def is_past(self, stage: Stage) -> bool:
        return stage in self._stages[: self._stages.index(self._stage)]

    def seconds_left(self) -> float:
        pace = self._taken / self._planned
        current = (1 - self._share) * self._seconds(self._stage) * pace
        later = self._stages[self._stages.index(self._stage) + 1 :]
        return max(current - (self._clock() - self._since), 0) + pace * sum(map(self._seconds, later))

    def _seconds(self, stage: Stage) -> float:
        return _SECONDS[stage] * self.luts / 1000


_current = ContextVar[Forecast | None]("forecast", default=None)


@contextmanager
def forecasting(forecast: Forecast) -> Iterator[Forecast]:
    """Within this, the steps' reports end with the time that is left."""
    token = _current.set(forecast)
    try:
        yield forecast
    finally:
        _current.reset(token)


def begin(stage: Stage) -> None:
    """For a stage of which no log tells."""
    if forecast := _current.get():
        forecast.reach(stage)


class Status:
    """What to tell the user of one running tool, which follows from the lines of its log."""

    def __init__(self) -> None:
        self._phrase, self._forecast = "working", _current.get()

    def read(self, line: str) -> None:
        for milestone in _MILESTONES:
            match = re.match(milestone.line, line)
            # nextpnr's check of a placement is logged as if it refined one.
            if match and not (self._forecast and self._forecast.is_past(milestone.stage)):
                self._phrase = milestone.phrase.format(*match.groups())
                if self._forecast:
                    self._forecast.reach(milestone.stage, milestone.share(*match.groups()))

    def __str__(self) -> str:
        if not self._forecast:
            return self._phrase
        return f"{self._phrase}; about {max(round(self._forecast.seconds_left() / 60), 1)} min left"
