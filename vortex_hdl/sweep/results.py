"""The table of a sweep, which is also what it resumes from."""

import csv
import io
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from ..config import Config
from ..errors import InputError
from ..files import PathLike, read_bytes, write_bytes
from ..fpga.area import Area
from .grid import MEMORY_KEYS, Point, key_prefix, text_of

AREA_COLUMNS = tuple(field.name for field in fields(Area))

_LARGEST_TABLE = 1 << 26
_LONGEST_ERROR = 1000
#: A spreadsheet would take these for the start of a formula, also after a separator of another locale.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_NOT_FIGURES = ("status", "best", "error", "key")
_TEXT_FIGURES = ("programs", "warnings")
REMEDY = "name another file, or replace it with --restart"


class Results:
    """`figures` has the points that are over, by key. Those of a failed one include `error`."""

    def __init__(self, path: PathLike, points: Sequence[Point], *, area: bool) -> None:
        self.path, self.points, self.area = path, points, area
        self.figures: dict[str, dict[str, Any]] = {}

    def resume(self) -> None:
        """Takes over the good rows of the file. Failed points run again."""
        if not os.path.isfile(self.path) or not (data := read_bytes(self.path, limit=_LARGEST_TABLE)):
            return
        try:
            rows = _good_rows(data)
        except (ValueError, csv.Error) as error:
            raise InputError(f"{self.path} is not the table of a sweep: {error}; {REMEDY}") from None
        if older := [key for key in rows if not key.startswith(key_prefix())]:
            raise InputError(
                f"{self.path} has {len(older):,} results from another version of vortex-hdl or of its RTL. "
                f"Their cycles are another GPU's, so it cannot be resumed; {REMEDY}"
            )
        if foreign := rows.keys() - {point.key for point in self.points}:
            raise InputError(
                f"{self.path} has {len(foreign):,} results for points outside this grid, or for another "
                f"version of the workload or a policy; {REMEDY}"
            )
        self.figures = rows

    def missing(self) -> list[Point]:
        wanted = AREA_COLUMNS[0] if self.area else "cycles"
        return [point for point in self.points if wanted not in self.figures.get(point.key, ())]

    def good(self) -> list[Point]:
        return [point for point in self.points if "error" not in self.figures.get(point.key, ("error",))]

    def score(self, point: Point) -> tuple[int, int | None]:
        """Its cycles and LUTs. Of several benchmarks the mean counts, so that none outweighs the rest."""
        figures = self.figures[point.key]
        return figures.get("geomean_cycles", figures["cycles"]), figures.get("luts")

    def groups(self) -> dict[str, list[Point]]:
        """The good points by their memory, since designs compete only on the same one."""
        groups: dict[str, list[Point]] = {}
        for point in self.good():
            memory = " ".join(f"{key}={point.values[key]}" for key in MEMORY_KEYS if key in point.values)
            groups.setdefault(memory, []).append(point)
        # Where nothing else varies, it is the memories that are compared.
        only_memory = self.points[0].values.keys() <= set(MEMORY_KEYS)
        return {"": self.good()} if only_memory else groups

    def best(self) -> set[str]:
        """The keys of the points that none of their group beats in cycles or LUTs but at a cost."""
        best = set()
        for group in self.groups().values():
            scores = {point.key: self.score(point) for point in group}
            if any(luts is None for _, luts in scores.values()):
                scores = {key: (cycles, 0) for key, (cycles, _) in scores.items()}
            front: list[tuple[int, Any]] = []
            for score in sorted(set(scores.values())):
                if not front or score[1] < front[-1][1]:
                    front.append(score)
            best |= {key for key, score in scores.items() if score in front}
        return best

    def write(self) -> None:
        best = self.best()
        rows = [self._row(point, point.key in best) for point in self.points if point.key in self.figures]
        sized = [name for name in AREA_COLUMNS if self.area or any(name in row for row in rows)]
        first = [*self.points[0].values, "status", "best", "cycles", *sized]
        rest = [name for row in rows for name in row if name not in _NOT_FIGURES]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys([*first, *rest, "error", "key"])))
        writer.writeheader()
        writer.writerows(rows)
        write_bytes(self.path, text.getvalue().encode(errors="replace"))

    def _row(self, point: Point, best: bool) -> Mapping[str, Any]:
        figures = self.figures[point.key]
        error = " ".join(figures.get("error", "").split())[:_LONGEST_ERROR]
        status = "failed" if "error" in figures else "ok"
        texts = point.values | {"status": status, "best": best, "error": error, "key": point.key}
        texts |= {name: figures[name] for name in _TEXT_FIGURES if name in figures}
        return figures | {name: inert(text_of(value)) for name, value in texts.items()}


def _good_rows(data: bytes) -> dict[str, dict[str, Any]]:
    """The figures by key. Raises ValueError for whatever rewriting the table would lose."""
    try:
        reader = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""), restval="")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    columns = reader.fieldnames = [name.strip() for name in reader.fieldnames or ()]
    if not {"status", "cycles", "key"} <= set(columns):
        raise ValueError("its first line must name the columns status, cycles and key, with commas between")
    varied = {*MEMORY_KEYS, *(field.name for field in fields(Config))}
    columns = [name for name in columns if name not in varied and name not in _NOT_FIGURES]
    rows = {}
    for cells in reader:
        row = {name: cell.strip() for name, cell in cells.items() if name is not None}
        if row["status"] == "failed" or not any(row.values()):
            continue
        if row["status"] != "ok" or not row["key"] or not row["cycles"] or any(cells.get(None, ())):
            raise ValueError(f"line {reader.line_num} is not a row that a sweep wrote")
        figures = rows[row["key"]] = {name: row[name] for name in columns if row[name]}
        for name in figures.keys() - _TEXT_FIGURES:
            if not figures[name].isdecimal():
                raise ValueError(f"on line {reader.line_num}, {name} is {row[name]!r} and no whole number")
            figures[name] = int(figures[name])
    return rows


def inert(text: str) -> str:
    """The text as a cell that no spreadsheet evaluates."""
    return _FORMULA.sub(r"\1'", text)
