"""Rewrites the parts of docs/performance.md that lie between `<!-- name -->` and `<!-- end -->`."""

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

from vortex_hdl.bench import report, suite
from vortex_hdl.bench.report import Record
from vortex_hdl.files import write_bytes
from vortex_hdl.tools.toolsets import VERILATOR

from .chart import bar_chart

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"


def rewrite(rows: Sequence[Record], switches: Sequence[Record], speeds: Sequence[Record]) -> None:
    compared = [row for row in rows if row["speedup_default"]]
    summary = report.summary_of(rows)
    headline, *twins = report.conclusion(summary)
    parts = {
        "summary": f"**{headline}**",
        "compared": _compared(compared),
        "others": _others(rows),
        "twins": "\n".join(f"- {line}" for line in twins),
        "switches": _switches(switches),
        "speed": _speeds(speeds),
    }
    text = re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
        lambda part: f"{part[1]}{parts[part[2]]}\n{part[3]}",
        PAGE.read_text(),
        flags=re.DOTALL,
    )
    write_bytes(PAGE, text.encode())
    write_bytes(PAGE.with_suffix(".svg"), _chart(compared))


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _compared(rows: Sequence[Record]) -> str:
    def cells(row: Record) -> list[str]:
        ours = [row["kernel"], row["shape"], row["latency"], f"{row['cycles']:,}"]
        ours.append(f"{row['warp_instructions'] / row['cycles']:.2f}")
        speedups = (f"{row[f'speedup_{build}']:.2f}x" for build in report.BUILDS)
        return [*ours, f"{row['vortex_default_cycles']:,}", *speedups]

    headings = ["kernel", "shape", "latency", "cycles", "IPC", "default Vortex's cycles"]
    headings += (f"over {name}" for name in report.BUILDS.values())
    return _table(headings, map(cells, rows))


def _others(rows: Sequence[Record]) -> str:
    by_kernel = {kernel: [row for row in rows if row["kernel"] == kernel] for kernel in suite.KERNELS}

    def condition(row: Record) -> str:
        narrow = row["bandwidth"] != suite.MEMORIES[0].bandwidth
        return f"{row['shape']}, " + (
            f"{row['bandwidth']} B/cycle" if narrow else f"latency {row['latency']}"
        )

    def cells(kernel: str) -> list[str]:
        counts = ("" if row["speedup_default"] else f"{row['cycles']:,}" for row in by_kernel[kernel])
        return [kernel, *counts, f"{by_kernel[kernel][-1]['lane_occupancy']:.0%}"]

    first = next(iter(by_kernel.values()))
    return _table(
        ["kernel", *map(condition, first), f"lanes active, {first[-1]['shape']}"], map(cells, by_kernel)
    )


def _switches(switches: Sequence[Record]) -> str:
    rows = (
        [f"`{row['change']}`", f"{float(row['mean']):.2f}x", row["kernel"], f"{float(row['worst']):.2f}x"]
        for row in switches
    )
    return _table(["change", "cycles, geometric mean", "kernel that loses most", "its cycles"], rows)


def _speeds(speeds: Sequence[Record]) -> str:
    rows = ([speed["shape"], speed["kernel"], f"{round(speed['speed'], -3):,.0f}"] for speed in speeds)
    machine = f"{_processor()}, {platform.system()}, Verilator {VERILATOR.found_version()}"
    return f"{_table(['shape', 'kernel', 'cycles a second'], rows)}\n\nMeasured on: {machine}."


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    name = described.exists() and re.search(r"model name\s*: (.*)", described.read_text())
    return name[1] if name else platform.processor() or platform.machine()


def _chart(rows: Sequence[Record]) -> bytes:
    groups = {kernel: [row for row in rows if row["kernel"] == kernel] for kernel in suite.COMPARED}
    bars = {
        name: [geometric_mean(row[f"speedup_{build}"] for row in group) for build in report.BUILDS]
        for name, group in (groups | {"all": rows}).items()
    }
    series = [f"over {name}" for name in report.BUILDS.values()]
    return bar_chart("Speed-up in cycles (geometric means)", series, bars)
