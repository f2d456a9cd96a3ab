"""A sweep as a picture: cycles against area, or without areas a bar for each point."""

import itertools
import math
import os
from collections.abc import Callable
from xml.etree import ElementTree

from ..files import PathLike
from ..tools.cache import digest
from .grid import MEMORY_KEYS, Point, text_of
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
    drawing, good = _Drawing(results.path), results.good()
    drawing.text(_MARGIN, _MARGIN, title, font_weight="bold")
    measure = "cycles (geometric mean)" if "geomean_cycles" in results.figures[good[0].key] else "cycles"
    has_area = all(results.score(point)[1] is not None for point in good)
    (_scatter if has_area else _bars)(drawing, results, measure)
    return drawing.finish()


def _bars(drawing: _Drawing, results: Results, measure: str) -> None:
    best, good = results.best(), results.good()
    drawing.text(_MARGIN, 2 * _LINE, f"{measure}; \N{BLACK STAR} marks the fastest")
    left = _MARGIN + 10 + _CHARACTER * max(len(_label(point)) for point in good)
    longest, y = max(1, *(results.score(point)[0] for point in good)), _TOP
    for group, colour in zip(results.groups().values(), itertools.cycle(_COLOURS)):
        for point in sorted(group, key=lambda point: results.score(point)[0]):
            cycles, is_best = results.score(point)[0], point.key in best
            length, y = 0.7 * _WIDTH * cycles / longest, y + _LINE
            drawing.text(left - 10, y, _label(point), "end")
            drawing.add(
                "rect", x=left, y=y - 7, width=length, height=14, fill=colour, opacity=is_best * 1 or 0.45
            )
            drawing.text(left + length + 6, y, f"{cycles:,}" + " \N{BLACK STAR}" * is_best)
        y += _LINE // 2


def _scatter(drawing: _Drawing, results: Results, measure: str) -> None:
    best, left, bottom = results.best(), 4 * _MARGIN + 10, _TOP + _HEIGHT
    scores = {point.key: results.score(point) for point in results.good()}
    x_ticks, x_of = _axis(max(luts or 0 for _, luts in scores.values()), left, left + _WIDTH)
    y_ticks, y_of = _axis(max(cycles for cycles, _ in scores.values()), bottom, _TOP)
    for tick in x_ticks:
        drawing.add("path", d=f"M{x_of(tick):.1f} {_TOP}V{bottom}", stroke=_RULE)
        drawing.text(x_of(tick), bottom + 14, f"{tick:,}", "middle")
    for tick in y_ticks:
        drawing.add("path", d=f"M{left} {y_of(tick):.1f}h{_WIDTH}", stroke=_RULE)
        drawing.text(left - 8, y_of(tick), f"{tick:,}", "end")
    drawing.text(_MARGIN, 2 * _LINE, measure)
    drawing.text(left + _WIDTH / 2, bottom + 34, "LUTs on an ECP5", "middle")

    key_x, key_y, numbers = left + _WIDTH + 2 * _MARGIN, _TOP, itertools.count(1)
    drawing.text(key_x, key_y, "Best designs: none is both smaller and faster", font_weight="bold")
    for (memory, group), colour in zip(results.groups().items(), itertools.cycle(_COLOURS)):
        if memory:
            drawing.text(key_x, key_y := key_y + 1.5 * _LINE, memory, fill=colour, font_weight="bold")
        places = {point.key: (x_of(scores[point.key][1] or 0), y_of(scores[point.key][0])) for point in group}
        front = " ".join(
            "{:.1f},{:.1f}".format(*place) for place in sorted(map(places.__getitem__, best & places.keys()))
        )
        drawing.add("polyline", points=front, fill="none", stroke=colour)
        for point in sorted(group, key=lambda point: (point.key in best, places[point.key])):
            (x, y), (cycles, luts), is_best = places[point.key], scores[point.key], point.key in best
            tip = f"{point}: {cycles:,} cycles, {luts:,} LUTs"
            fill, radius = (colour, 8) if is_best else ("white", 4)
            drawing.add("circle", tip, cx=x, cy=y, r=radius, fill=fill, stroke=colour)
            if is_best:
                number = str(next(numbers))
                drawing.text(x, y, number, "middle", fill="white", pointer_events="none")
                label = _label(point, *MEMORY_KEYS * bool(memory))
                drawing.text(key_x, key_y := key_y + _LINE, f"{number}: {label}", fill=colour)


def _axis(largest: int, start: float, end: float) -> tuple[range, Callable[[int], float]]:
    """Round numbers from 0 to beyond `largest`, and the place of a value."""
    power = 10 ** int(math.log10(max(largest // 8, 1)))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if largest < 8 * factor * power)
    top = (largest // step + 1) * step
    return range(0, top + 1, step), lambda value: start + (end - start) * value / top


def _label(point: Point, *without: str) -> str:
    """Short: a policy goes without its directory."""
    values = {key: os.path.basename(text_of(value)) or "default" for key, value in point.values.items()}
    return " ".join(f"{key}={value}" for key, value in values.items() if key not in without) or str(point)


def _printable(text: str) -> str:
    """XML has no way to write control characters."""
    return "".join(
        character if character.isprintable() else "\N{REPLACEMENT CHARACTER}" for character in text
    )
