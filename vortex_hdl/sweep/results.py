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
from .extras import CHIP_COLUMNS, FPGA_COLUMNS, SOURCE_COLUMNS, Extras
from .grid import MEMORY_KEYS, Point, key_prefix, text_of
from .ranking import Ranking

_LARGEST_TABLE = 1 << 26
_LONGEST_ERROR = 1000
#: A spreadsheet would take these for the start of a formula, also after a separator of another locale.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_NOT_FIGURES = ("status", "rank", "best", "vs_baseline", "error", "key")
_TEXT_FIGURES = ("programs", "warnings", *SOURCE_COLUMNS)
REMEDY = "name another file, or replace it with --restart"


class Results:
    """`figures` has the points that are over, by key. Those of a failed one include `error`.

    `rank` names the measure that orders them.
    """

    def __init__(
        self, path: PathLike, points: Sequence[Point], *, extras: Extras, rank: str = "time",
        baseline: Point | None = None,
    ) -> None:  # fmt: skip
        self.path, self.points, self._extras = path, points, extras
        self._rank, self._baseline = rank, baseline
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
                f"version of the workload, a policy or a memory; {REMEDY}"
            )
        for column, ours in self._extras.digests.items():
            if any(figures.get(column, ours) != ours for figures in rows.values()):
                raise InputError(f"{self.path} has results from another {SOURCE_COLUMNS[column]}; {REMEDY}")
        self.figures = rows

    def add(self, point: Point, figures: dict[str, Any]) -> None:
        """A point that ran again for a further measure keeps those that it had."""
        self.figures[point.key] = self.figures.get(point.key, {}) | figures

    def missing(self) -> list[Point]:
        wanted = self._extras.columns
        return [point for point in self.points if not wanted <= self.figures.get(point.key, {}).keys()]

    def good(self) -> list[Point]:
        return [point for point in self.points if "error" not in self.figures.get(point.key, ("error",))]

    def ranking(self) -> Ranking:
        return Ranking(self.good(), self.figures, by=self._rank, baseline=self._baseline)

    def write(self) -> None:
        ranking = self.ranking()
        rows = [self._row(point, ranking) for point in self.points if point.key in self.figures]
        present = self._extras.columns.union(*rows)
        sized = [name for name in ("energy_pj", *CHIP_COLUMNS, *FPGA_COLUMNS) if name in present]
        compared = ["vs_baseline"] if self._baseline else []
        first = [*self.points[0].values, "status", "rank", "best", *compared, "cycles", *sized]
        rest = [name for row in rows for name in row if name not in _NOT_FIGURES]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys([*first, *rest, "error", "key"])))
        writer.writeheader()
        writer.writerows(rows)
        write_bytes(self.path, text.getvalue().encode(errors="replace"))

    def _row(self, point: Point, ranking: Ranking) -> Mapping[str, Any]:
        figures = self.figures[point.key]
        error = " ".join(figures.get("error", "").split())[:_LONGEST_ERROR]
        status = "failed" if "error" in figures else "ok"
        texts = point.values | {"status": status, "error": error, "key": point.key}
        texts |= {"rank": ranking.places.get(point.key, ""), "best": point.key in ranking.best}
        if status == "ok" and (ratio := ranking.ratio(point)) is not None:
            texts["vs_baseline"] = f"{ratio:.4f}"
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
            kind, pattern = (
                ("number", r"\d{1,30}(\.\d+)?") if name in CHIP_COLUMNS else ("whole number", r"\d+")
            )
            if not re.fullmatch(pattern, figures[name]):
                raise ValueError(f"on line {reader.line_num}, {name} is {row[name]!r} and no {kind}")
            figures[name] = (float if name in CHIP_COLUMNS else int)(figures[name])
    return rows


def inert(text: str) -> str:
    """The text as a cell that no spreadsheet evaluates."""
    return _FORMULA.sub(r"\1'", text)
