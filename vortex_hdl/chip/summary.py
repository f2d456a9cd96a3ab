"""A report as text."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import fill
from typing import Any

#: Units with less than this share of the area are only in the JSON.
_LEAST_SHARE = 0.01


def summary(report: dict[str, Any]) -> str:
    assumed = report["assumed"]
    totals = (
        f"On {report['library']}: {report['area_mm2']:.3f} mm2 in {report['cells']:,} cells, at up to "
        f"{report['fmax_mhz']:g} MHz.\nThe RAM macros are apart: {report['ram_bits']:,} bits, taken to need "
        f"{assumed['ram_area_mm2']:.3f} mm2 and to answer in {assumed['ram_access_ns']:.2f} ns."
    )
    tables = "\n\n".join("\n".join(table(report)) for table in (_units, _rams, _critical_path))
    return f"{tables}\n\n{totals}\n{fill(report['caveat'], 100)}"


def _units(report: dict[str, Any]) -> Iterator[str]:
    yield f"{'unit':<36}{'mm2':>9}{'share':>8}{'flip-flops':>12}{'RAM bits':>12}"
    for unit in report["units"]:
        if (share := unit["area_mm2"] / report["area_mm2"]) >= _LEAST_SHARE:
            *outer, name = unit["unit"].split(".")
            label = "  " * len(outer) + name + f" x{unit['copies']}" * (unit["copies"] > 1)
            counts = f"{unit['flip_flops']:>12,}{unit['ram_bits']:>12,}"
            yield f"{label:<36}{unit['area_mm2']:>9.4f}{share:>8.1%}{counts}"


def _rams(report: dict[str, Any]) -> Iterator[str]:
    yield f"{'RAM macro':<36}{'copies':>9}{'bits':>12}  first in"
    for ram in report["rams"]:
        yield f"{ram['module']:<36}{len(ram['instances']):>9,}{ram['bits']:>12,}  {ram['instances'][0]}"


def _critical_path(report: dict[str, Any]) -> Iterator[str]:
    yield f"The critical path takes {report['period_ns']:.2f} ns, with its set-up time:"
    for unit, group in groupby(report["critical_path"], lambda step: step["unit"]):
        steps = list(group)
        signals = "".join(f", {step['signal']}" for step in steps if step["signal"])
        yield f"  until {steps[-1]['arrival_ns']:6.2f} ns in {unit}: {len(steps)} of its cells{signals}"
