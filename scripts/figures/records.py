"""The recorded measurements, as CSV files beside this one."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from vortex_hdl.files import write_bytes

CYCLES = Path(__file__).with_name("recorded-cycles.csv")
CYCLES_COLUMNS = "kernel", "shape", "latency", "bandwidth", "cycles"
SWITCHES = Path(__file__).with_name("recorded-switches.csv")


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def write(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_bytes(path, text.getvalue().encode())
