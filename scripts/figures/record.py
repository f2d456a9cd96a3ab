"""Records the cycle counts that the tests hold the GPU to, and rewrites docs/performance.md from them.

Run it from the checkout as `python -m scripts.figures.record`.
"""

import argparse
import os
import sys
from dataclasses import asdict
from statistics import geometric_mean

from vortex_hdl import Config
from vortex_hdl.bench import report, suite
from vortex_hdl.bench.report import Record

from . import page, records

_SPEED_KERNEL = "sgemm64"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.figures.record", description=__doc__)
    parser.add_argument(
        "--keep-switches", action="store_true", help="do not measure the switches again: each takes a build"
    )
    arguments = parser.parse_args()
    rows = [measured(row) for row in suite.rows_of(list(suite.KERNELS), suite.standard_configs())]
    speeds = [simulation_speed(config) for config in suite.standard_configs()]
    if not arguments.keep_switches:
        records.write(records.SWITCHES, switches())
    records.write(records.CYCLES, [{key: row[key] for key in records.CYCLES_COLUMNS} for row in rows])
    page.rewrite(rows, records.read(records.SWITCHES), speeds)
    print(*report.conclusion(report.summary_of(rows)), sep="\n")


def measured(row: suite.Row) -> Record:
    measurement = suite.measure(row)
    record = report.record_of(measurement)
    print(report.line_of(record), file=sys.stderr)
    if measurement.failure:
        sys.exit(f"{measurement.failure}\nNothing was recorded.")
    return record


def simulation_speed(config: Config) -> Record:
    """Cycles in a second of the simulator's processor time, which a busy machine hardly changes."""
    row = suite.Row(_SPEED_KERNEL, config, suite.MEMORIES[0])
    before = os.times()
    cycles = sum(measured(row)["cycles"] for _ in range(3))
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return {"shape": row.shape, "kernel": row.kernel, "speed": cycles / seconds}


def switches() -> list[Record]:
    """What each field in which `simple` differs from `vortex` is worth, and what all are together."""
    base, simple = Config.preset("vortex"), Config.preset("simple")
    changes = {key: value for key, value in asdict(simple).items() if value != getattr(base, key)}
    variants = {f"{key}={str(value).lower()}": base.replace(**{key: value}) for key, value in changes.items()}

    def cycles(config: Config) -> dict[str, float]:
        return {
            kernel: geometric_mean(
                measured(row)["cycles"] for row in suite.rows_of([kernel], [config], suite.MEMORIES[:2])
            )
            for kernel in suite.COMPARED | suite.PATTERNS
        }

    baseline, results = cycles(base), []
    for name, config in (variants | {"preset simple": simple}).items():
        ratios = {kernel: count / baseline[kernel] for kernel, count in cycles(config).items()}
        worst = max(ratios, key=lambda kernel: ratios[kernel])
        mean = geometric_mean(ratios.values())
        results.append(
            {"change": name, "mean": f"{mean:.3f}", "kernel": worst, "worst": f"{ratios[worst]:.3f}"}
        )
    return results


if __name__ == "__main__":
    main()
