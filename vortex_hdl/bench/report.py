"""Measurements as plain records, and those as text."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import geometric_mean
from typing import Any

from .opencl_kernels import OPENCL
from .suite import Measurement

Record = dict[str, Any]

_COLUMNS = {
    "kernel": -12, "shape": 6, "latency": 7, "B/cycle": 7, "cycles": 9, "IPC": 4, "lanes": 5,
    "Vortex": 9, "speed-up": 8, "tuned": 9, "speed-up ": 9, "result": -6,
}  # fmt: skip


def record_of(measurement: Measurement) -> Record:
    row, result, vortex = measurement.row, measurement.result, measurement.vortex
    compared = vortex if measurement.failure is None else None
    return {
        "kernel": row.kernel,
        "shape": row.shape,
        "cores": row.config.cores,
        "warps": row.config.warps,
        "threads": row.config.threads,
        "latency": row.memory.latency,
        "bandwidth": row.memory.bandwidth,
        "correct": measurement.failure is None,
        "cycles": result.cycles,
        "warp_instructions": result.warp_instructions,
        "thread_instructions": result.thread_instructions,
        "lane_occupancy": result.lane_occupancy,
        "vortex_default_cycles": vortex and vortex.default,
        "vortex_tuned_cycles": vortex and vortex.tuned,
        "speedup_default": compared and compared.default / result.cycles,
        "speedup_tuned": compared and compared.tuned / result.cycles,
        "seconds": result.seconds,
        "counters": result.counters,
        "config": asdict(row.config),
    }


def summary_of(records: Sequence[Record]) -> Record:
    """Geometric means over the rows that Vortex ran too, and each OpenCL kernel's worst ratio to C."""
    compared = [record for record in records if record["speedup_default"]]
    summary: Record = {"compared_rows": len(compared)}
    for key in "speedup_default", "speedup_tuned":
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
    cells = [record["kernel"], record["shape"], str(record["latency"]), str(record["bandwidth"])]
    cells += f"{record['cycles']:,}", f"{record['warp_instructions'] / max(record['cycles'], 1):.2f}"
    cells.append(f"{record['lane_occupancy']:.0%}")
    for build in "default", "tuned":
        cycles, speedup = record[f"vortex_{build}_cycles"], record[f"speedup_{build}"]
        cells += f"{cycles:,}" if cycles else "", f"{speedup:.2f}x" if speedup else ""
    return _aligned([*cells, "ok" if record["correct"] else "WRONG"])


def conclusion(summary: Record) -> list[str]:
    lines = []
    if summary["compared_rows"]:
        lines.append(
            f"Geometric mean of {summary['compared_rows']} rows: {summary['speedup_default']:.2f}x as fast "
            f"as default Vortex, {summary['speedup_tuned']:.2f}x as fast as tuned Vortex."
        )
    for kernel, ratio in summary["opencl_over_c"].items():
        lines.append(f"{kernel} takes at most {ratio:.2f}x the cycles of {OPENCL[kernel].twin}.")
    return lines


def _aligned(cells: Sequence[str]) -> str:
    pairs = zip(cells, _COLUMNS.values(), strict=True)
    padded = (cell.strip().ljust(-width) if width < 0 else cell.strip().rjust(width) for cell, width in pairs)
    return " ".join(padded).rstrip()
