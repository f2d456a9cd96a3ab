"""A sweep as a picture: time or energy against area, or a bar for each point."""

import itertools
import math
import os
from collections.abc import Callable
from xml.etree import ElementTree

from ..files import PathLike
from ..tools.cache import digest
from .grid import MEMORY_KEYS, Point, text_of
from .measures import Measure, number
from .ranking import Ranking
from .results import Results

_COLOURS = ("#2a6fbb", "#d9662b", "#2f9e6e", "#8a5fc4", "#b8433f", "#8c6d3f")
_INK, _RULE = "#1c2430", "#dfe3e8"
STYLE = f"font: 12px sans-serif; fill: {_INK}"
#: In pixels. Text is laid out by an average width of its characters.
_WIDTH, _HEIGHT, _MARGIN, _LINE, _CHARACTER = 640, 400, 20, 20, 7
_TOP = 3 * _LINE


def signature(table: PathLike) -> bytes:
    """Is in the plot of a table of this name, and in no other file."""
    return f"sweep-{digest(os.path.basename(table))}".encode()


class _Drawing:
    def __init__(self, table: PathLike) -> None:
        self._root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
        self._root.set("id", signature(table).decode())
        self._root.set("style", STYLE)
        self.add("rect", width="100%", height="100%", fill="white")
        self._right = self._bottom = 0.0

    def add(self, tag: str, tip: str = "", /, **attributes: object) -> ElementTree.Element:
        texts = {
            name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
            for name, value in attributes.items()
        }
        element = ElementTree.SubElement(self._root, tag, texts)
        if tip:
            ElementTree.SubElement(element, "title").text = _printable(tip)
        return element

    def text(self, x: float, y: float, text: str, anchor: str = "start", **attributes: object) -> None:
        self.add("text", x=x, y=y + 4, text_anchor=anchor, **attributes).text = _printable(text)
        reach = {"start": 1.1, "middle": 0.5, "end": 0}[anchor] * len(text) * _CHARACTER
        self._right, self._bottom = max(self._right, x + reach), max(self._bottom, y)

    def finish(self) -> bytes:
        width, height = round(self._right) + _MARGIN, round(self._bottom) + _MARGIN
        self._root.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        return ElementTree.tostring(self._root, encoding="utf-8", xml_declaration=True)


def plot(results: Results, title: str) -> bytes:
    """An SVG file of the good points, of which there must be one."""
    drawing, ranking = _Drawing(results.path), results.ranking()
    drawing.text(_MARGIN, _MARGIN, title, font_weight="bold")
    if ranking.area and not ranking.baseline:
        _scatter(drawing, ranking, ranking.area)
    else:
        _bars(drawing, ranking)
    return drawing.finish()


def _bars(drawing: _Drawing, ranking: Ranking) -> None:
    """In groups: by the memory, or by the factor that differs from the baseline."""
    baseline = ranking.baseline
    if baseline:
        drawing.text(_MARGIN, 2 * _LINE, f"{ranking.by.title}, and the change from the baseline")
        drawing.text(_MARGIN, 3 * _LINE, f"The baseline has {_label(baseline)}")
        labels, factors = {}, {}
        for point in ranking.points:
            same = [key for key, value in point.values.items() if value == baseline.values[key]]
            labels[point.key] = "baseline" if point is baseline else _label(point, *same)
            factors.setdefault(tuple(same), []).append(point)
        groups = factors.values()
    else:
        drawing.text(_MARGIN, 2 * _LINE, f"{ranking.by.title}; \N{BLACK STAR} marks the least")
        labels, groups = {point.key: _label(point) for point in ranking.points}, ranking.groups.values()

    left = _MARGIN + 10 + _CHARACTER * max(map(len, labels.values()))
    longest, y = max(map(ranking.value, ranking.points)) or 1, _TOP + (_LINE // 2 if baseline else 0)
    for group, colour in zip(groups, itertools.cycle(_COLOURS)):
        for point in group:
            value, ratio = ranking.value(point), ranking.ratio(point)
            length, y = 0.7 * _WIDTH * value / longest, y + _LINE
            if baseline:
                strong = point is baseline
                remark = "" if strong or ratio is None else f" ({ratio - 1:+.1%})"
            else:
                strong = ranking.places[point.key] == 1
                remark = " \N{BLACK STAR}" * strong
            drawing.text(left - 10, y, labels[point.key], "end")
            drawing.add(
                "rect", x=left, y=y - 7, width=length, height=14, fill=colour, opacity=1 if strong else 0.45
            )
            drawing.text(left + length + 6, y, number(value) + remark)
        y += _LINE // 2


def _scatter(drawing: _Drawing, ranking: Ranking, area: Measure) -> None:
    best, left, bottom = ranking.best, 4 * _MARGIN + 10, _TOP + _HEIGHT
    scores = {point.key: ranking.score(point) for point in ranking.points}
    x_ticks, x_of = _axis(max(size for _, size in scores.values()), left, left + _WIDTH)
    y_ticks, y_of = _axis(max(cost for cost, _ in scores.values()), bottom, _TOP)
    for tick in x_ticks:
        drawing.add("path", d=f"M{x_of(tick):.1f} {_TOP}V{bottom}", stroke=_RULE)
        drawing.text(x_of(tick), bottom + 14, number(tick), "middle")
    for tick in y_ticks:
        drawing.add("path", d=f"M{left} {y_of(tick):.1f}h{_WIDTH}", stroke=_RULE)
        drawing.text(left - 8, y_of(tick), number(tick), "end")
    drawing.text(_MARGIN, 2 * _LINE, ranking.cost.title)
    drawing.text(left + _WIDTH / 2, bottom + 34, area.title, "middle")

    key_x, key_y, numbers = left + _WIDTH + 2 * _MARGIN, _TOP, itertools.count(1)
    drawing.text(key_x, key_y, "Best designs: no other is lower on both axes", font_weight="bold")
    for (memory, group), colour in zip(ranking.groups.items(), itertools.cycle(_COLOURS)):
        if memory:
            drawing.text(key_x, key_y := key_y + 1.5 * _LINE, memory, fill=colour, font_weight="bold")
        places = {point.key: (x_of(scores[point.key][1]), y_of(scores[point.key][0])) for point in group}
        front = " ".join(
            "{:.1f},{:.1f}".format(*place) for place in sorted(map(places.__getitem__, best & places.keys()))
        )
        drawing.add("polyline", points=front, fill="none", stroke=colour)
        for point in sorted(group, key=lambda point: point.key in best):
            (x, y), figures, is_best = places[point.key], ranking.figures[point.key], point.key in best
            tip = f"{point}: {ranking.cost.text(figures)}, {area.text(figures)}"
            fill, radius = (colour, 8) if is_best else ("white", 4)
            drawing.add("circle", tip, cx=x, cy=y, r=radius, fill=fill, stroke=colour)
            if is_best:
                mark = str(next(numbers))
                drawing.text(x, y, mark, "middle", fill="white", pointer_events="none")
                label = _label(point, *MEMORY_KEYS * bool(memory))
                drawing.text(key_x, key_y := key_y + _LINE, f"{mark}: {label}", fill=colour)


def _axis(largest: float, start: float, end: float) -> tuple[list[float], Callable[[float], float]]:
    """Round numbers from 0 to beyond `largest`, and the place of a value."""
    power = 10.0 ** math.floor(math.log10(largest / 8 or 1))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if largest < 8 * factor * power)
    ticks = [index * step for index in range(int(largest / step) + 2)]
    return ticks, lambda value: start + (end - start) * value / ticks[-1]


def _label(point: Point, *without: str) -> str:
    """Short: a policy goes without its directory."""
    values = {key: os.path.basename(text_of(value)) or "default" for key, value in point.values.items()}
    return " ".join(f"{key}={value}" for key, value in values.items() if key not in without) or str(point)


def _printable(text: str) -> str:
    """XML has no way to write control characters."""
    return "".join(
        character if character.isprintable() else "\N{REPLACEMENT CHARACTER}" for character in text
    )
