"""A chart of ratios, as SVG."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

_COLOURS = "#1f6fb2", "#e8913a", "#2f9e6e"
_WIDTH, _LEFT, _RIGHT, _TOP, _BAR, _GAP = 720, 90, 60, 62, 14, 10


def bar_chart(title: str, series: Sequence[str], groups: Mapping[str, Sequence[float]]) -> bytes:
    """A horizontal bar for each series in each group, and a line at 1."""
    pitch = len(series) * _BAR + _GAP
    height = _TOP + len(groups) * pitch + 20
    scale = (_WIDTH - _LEFT - _RIGHT) / max(1, *(max(values) for values in groups.values()))
    chart = Element(
        "svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {height}", width=str(_WIDTH)
    )
    chart.attrib |= {"font-family": "sans-serif", "font-size": "12"}

    def add(tag: str, text: str | None = None, **attributes: float | str) -> None:
        texts = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for name, value in attributes.items()
        }
        SubElement(chart, tag, texts).text = text

    add("rect", width=_WIDTH, height=height, fill="white")
    add("text", title, x=_LEFT, y=22, font_size=15, font_weight="bold")
    for index, name in enumerate(series):
        add("rect", x=_LEFT + 170 * index, y=35, width=12, height=12, fill=_COLOURS[index])
        add("text", name, x=_LEFT + 170 * index + 18, y=45)
    add("line", x1=_LEFT + scale, x2=_LEFT + scale, y1=_TOP - 4, y2=height - 22, stroke="#888")
    add("text", "as fast as Vortex", x=_LEFT + scale, y=height - 8, text_anchor="middle")
    for row, (name, values) in enumerate(groups.items()):
        top = _TOP + row * pitch
        add("text", name, x=_LEFT - 8, y=top + len(series) * _BAR / 2 + 4, text_anchor="end")
        for index, value in enumerate(values):
            y = top + index * _BAR
            add("rect", x=_LEFT, y=y, width=value * scale, height=_BAR - 1, fill=_COLOURS[index])
            add("text", f"{value:.2f}x", x=_LEFT + value * scale + 5, y=y + 11)
    indent(chart)
    return tostring(chart) + b"\n"
