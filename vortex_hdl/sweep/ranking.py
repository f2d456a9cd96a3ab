"""Which designs of a sweep are better."""

from bisect import bisect_left

from .grid import MEMORY_KEYS, Point, text_of
from .measures import measures_of
from .workloads import Figures


class Ranking:
    """Orders the good `points` by the measure `by`. A design trades its `cost` against its `area`."""

    def __init__(
        self, points: list[Point], figures: dict[str, Figures], *, by: str, baseline: Point | None
    ) -> None:
        self.points, self.figures = points, figures
        self.measures = measures = measures_of([figures[point.key] for point in points])
        # While a table is being resumed for a further measure, some rows still lack it.
        self.by = measures.get(by, measures["time"])
        self.area = measures.get("area")
        self.cost = measures["time"] if self.by is self.area else self.by
        self.baseline = baseline if baseline in points else None

        #: The points of each memory, from the first in rank, since designs compete only on the same one.
        self.groups: dict[str, list[Point]] = {}
        for point in points:
            self.groups.setdefault(_memory_of(point), []).append(point)
        #: By key. Equal designs share a place.
        self.places: dict[str, int] = {}
        #: The keys of the points that none of their group beats in cost or area but by losing in the other.
        self.best: set[str] = set()
        for group in self.groups.values():
            group.sort(key=self._order)
            orders = list(map(self._order, group))
            self.places |= {point.key: 1 + bisect_left(orders, self._order(point)) for point in group}
            front = _front({self.score(point) for point in group})
            self.best |= {point.key for point in group if self.score(point) in front}

    def value(self, point: Point) -> float:
        return self.by.of(self.figures[point.key])

    def score(self, point: Point) -> tuple[float, float]:
        """Its cost and its area, which is 0 if that is not known."""
        figures = self.figures[point.key]
        return self.cost.of(figures), self.area.of(figures) if self.area else 0

    def ratio(self, point: Point) -> float | None:
        """To the baseline, in the measure of the ranking."""
        base = self.baseline and self.value(self.baseline)
        return self.value(point) / base if base else None

    def _order(self, point: Point) -> tuple[float, ...]:
        return self.value(point), *self.score(point)


def _memory_of(point: Point) -> str:
    # Where nothing else varies, it is the memories that are compared.
    if point.values.keys() <= set(MEMORY_KEYS):
        return ""
    return " ".join(f"{key}={text_of(point.values[key])}" for key in MEMORY_KEYS if key in point.values)


def _front(scores: set[tuple[float, float]]) -> set[tuple[float, float]]:
    front: list[tuple[float, float]] = []
    for score in sorted(scores):
        if not front or score[1] < front[-1][1]:
            front.append(score)
    return set(front)
