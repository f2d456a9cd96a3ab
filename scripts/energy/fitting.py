"""Finds the costs with which the counted events come closest to the gate-level count."""

from statistics import fmean

import numpy as np
from scipy.optimize import nnls

from vortex_hdl import Config
from vortex_hdl.observe.energy.table import Costs
from vortex_hdl.observe.energy.units import UNITS, Contents, access_pj, contents_of

from .sampling import Sample

_PASSES = "dcache_hits dcache_misses dcache_stores local_memory_passes"
_L2 = "l2_hits l2_misses l2_stores"
_DIVISIONS = "divide_instructions float_divide_instructions square_root_instructions"
_ACCESSES = "load_instructions store_instructions atomic_instructions"
#: For each unit, the events that can cost something once, in each lane, and in its RAMs.
_CAUSES = {
    "fetch": ("cycles icache_hits icache_fill_words", "", "cycles icache_hits icache_fill_words"),
    "issue": ("cycles warp_instructions", "", "cycles warp_instructions"),
    "registers": (
        "thread_instructions", "cycles warp_instructions fpu_instructions", "cycles warp_instructions"
    ),
    "pipeline": ("cycles warp_instructions", "cycles warp_instructions fpu_instructions", ""),
    "alu": ("thread_instructions", "cycles warp_instructions fpu_instructions", ""),
    "multiplier": ("multiply_threads", "cycles warp_instructions multiply_instructions fpu_instructions", ""),
    "fpu": ("fpu_threads", "cycles warp_instructions fpu_instructions", ""),
    "dividers": ("", f"cycles warp_instructions {_DIVISIONS}", ""),
    "matrix": ("", "cycles warp_instructions matrix_instructions dot_instructions", ""),
    "local_memory": ("", "local_memory_passes", "cycles local_memory_passes"),
    "dcache": (f"cycles {_PASSES}", f"{_PASSES} dcache_fill_passes", f"cycles {_PASSES} dcache_fill_passes"),
    "load_store": ("cycles", f"cycles warp_instructions {_ACCESSES}", f"cycles {_ACCESSES}"),
    "control": ("cycles warp_instructions control_instructions divergent_branches", "", "cycles"),
    "counters": ("cycles warp_instructions", "", "cycles"),
    "l2": (f"cycles {_L2}", "", f"cycles {_L2}"),
    "memory_port": ("cycles memory_bytes_read memory_bytes_written memory_reads memory_writes", "", "cycles"),
    "other": ("cycles warp_instructions", "", ""),
}  # fmt: skip


def fit(samples: list[Sample], ram_costs: tuple[float, float]) -> dict[str, Costs]:
    designs = {config: contents_of(config) for config in {sample.result.config for sample in samples}}
    return {unit: _fit_unit(unit, samples, designs, ram_costs) for unit in UNITS}


def _fit_unit(
    unit: str,
    samples: list[Sample],
    designs: dict[Config, dict[str, Contents]],
    ram_costs: tuple[float, float],
) -> Costs:
    once, in_lanes, in_rams = (text.split() for text in _CAUSES[unit])
    clocks, logic, rams = [], [], []
    for _, result, units in samples:
        if not (contents := designs[result.config].get(unit)):
            continue
        assert result.energy is not None
        counts = result.counters | result.energy.events | {"cycles": result.cycles * contents.copies}
        if contents.flip_flops:
            clocks.append(units[unit].clock / result.cycles / contents.flip_flops)
        row = [counts[event] for event in once] + [
            counts[event] * result.config.threads for event in in_lanes
        ]
        logic.append((row, units[unit].logic))
        if access := sum(access_pj(ram, *ram_costs) for ram in contents.rams) / contents.copies:
            rams.append(([counts[event] for event in in_rams], units[unit].rams / access))
    prices = _solve(logic, len(once) + len(in_lanes))
    return Costs(
        fmean(clocks) if clocks else 0, _named(once, prices), _named(in_lanes, prices[len(once) :]),
        _named(in_rams, _solve(rams, len(in_rams))),
    )  # fmt: skip


def _solve(equations: list[tuple[list[int], float]], count: int) -> list[float]:
    """No cost is negative. An error weighs by the root of its run's energy, so that no large run decides."""
    if not equations or not count:
        return [0] * count
    rows, totals = (np.array(column, float) for column in zip(*equations, strict=True))
    weights = 1 / np.sqrt(totals + totals.mean() / 10 + 1e-9)
    return nnls(rows * weights[:, None], totals * weights)[0].tolist()


def _named(events: list[str], prices: list[float]) -> dict[str, float]:
    return {event: price for event, price in zip(events, prices, strict=False) if price > 1e-6}
