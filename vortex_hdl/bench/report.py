"""Measurements as plain records, and those as text."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import geometric_mean
from typing import Any

from ..backends.dram.part import find_dram
from .opencl_kernels import OPENCL
from .suite import Measurement

Record = dict[str, Any]

#: The builds of Vortex that a row is compared with, by their names in a record.
BUILDS = {"default": "default Vortex", "v3": "Vortex 3.0", "best": "the best Vortex"}

_COLUMNS = {
    "kernel": -17, "shape": 6, "latency": 7, "B/cycle": 7, "cycles": 10, "IPC": 4, "lanes": 5,
    "Vortex": 9, "speed-up": 8, "over 3.0": 8, "over best": 9, "result": -6,
}  # fmt: skip


def record_of(measurement: Measurement) -> Record:
    row, result, vortex = measurement.row, measurement.result, measurement.vortex
    compared = vortex if measurement.failure is None else None
    dram = find_dram(row.memory.name)
    return {
        "kernel": row.kernel,
        "shape": row.shape,
        "cores": row.config.cores,
        "warps": row.config.warps,
        "threads": row.config.threads,
        "memory": row.memory.name,
        "latency": None if dram else row.memory.latency,
        "bandwidth": dram.peak_bandwidth if dram else row.memory.bandwidth,
        "mean_memory_latency": result.mean_memory_latency,
        "correct": measurement.failure is None,
        "cycles": result.cycles,
        "warp_instructions": result.warp_instructions,
        "thread_instructions": result.thread_instructions,
        "lane_occupancy": result.lane_occupancy,
        **{f"vortex_{build}_cycles": vortex and getattr(vortex, build) for build in BUILDS},
        **{f"speedup_{build}": compared and getattr(compared, build) / result.cycles for build in BUILDS},
        "seconds": result.seconds,
        "counters": result.counters,
        "config": asdict(row.config),
    }


def summary_of(records: Sequence[Record]) -> Record:
    """Geometric means over the rows that Vortex ran too, and each OpenCL kernel's worst ratio to C."""
    compared = [record for record in records if record["speedup_default"]]
    summary: Record = {"compared_rows": len(compared)}
    for key in (f"speedup_{build}" for build in BUILDS):
        summary[key] = geometric_mean(record[key] for record in compared) if compared else None

    def conditions(record: Record) -> tuple[Any, ...]:
        return record["shape"], record["latency"], record["bandwidth"]

    cycles = {
        (record["kernel"], conditions(record)): record["cycles"] for record in records if record["correct"]
    }
    ratios: dict[str, float] = {}
    for (kernel, where), count in cycles.items():
        if kernel in OPENCL and (twin := cycles.get((OPENCL[kernel].twin, where))):
            ratios[kernel] = max(ratios.get(kernel, 0), count / twin)
    return summary | {"opencl_over_c": ratios}


def heading() -> str:
    return _aligned(list(_COLUMNS))


def line_of(record: Record) -> str:
    latency = record["latency"] or record["mean_memory_latency"]
    cells = [
        record["kernel"],
        record["shape"],
        f"{latency:.0f}" if latency else "",
        f"{record['bandwidth']:g}",
    ]
    cells += f"{record['cycles']:,}", f"{record['warp_instructions'] / max(record['cycles'], 1):.2f}"
    cells.append(f"{record['lane_occupancy']:.0%}")
    cells.append(f"{cycles:,}" if (cycles := record["vortex_default_cycles"]) else "")
    cells += (f"{speedup:.2f}x" if (speedup := record[f"speedup_{build}"]) else "" for build in BUILDS)
    return _aligned([*cells, "ok" if record["correct"] else "WRONG"])


def conclusion(summary: Record) -> list[str]:
    lines = []
    if summary["compared_rows"]:
        ratios = (f"{summary[f'speedup_{build}']:.2f}x as fast as {name}" for build, name in BUILDS.items())
        lines.append(f"Geometric mean of {summary['compared_rows']} rows: {', '.join(ratios)}.")
    for kernel, ratio in summary["opencl_over_c"].items():
        lines.append(f"{kernel} takes at most {ratio:.2f}x the cycles of {OPENCL[kernel].twin}.")
    return lines


def _aligned(cells: Sequence[str]) -> str:
    pairs = zip(cells, _COLUMNS.values(), strict=True)
    padded = (cell.strip().ljust(-width) if width < 0 else cell.strip().rjust(width) for cell, width in pairs)
    return " ".join(padded).rstrip()
