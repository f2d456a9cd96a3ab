"""`vortex-hdl bench`"""

import argparse
import json
import sys
from typing import TYPE_CHECKING

from ..backends.options import Options, memory_options
from ..config import Config
from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from ..bench.suite import Row

HELP = "Run the benchmarks, check their results, and print the cycles beside Vortex's"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "By default every kernel runs on the presets vortex (4x4) and default (8x8), with memory latencies "
        "of 20 and 100, and at 2 bytes a cycle. Naming a shape or a memory keeps to that one. The groups "
        "matrix and polybench run only when they are named. The first has a matrix unit unless you name a "
        "shape or set matrix_unit."
    )
    parser.add_argument(
        "kernels", nargs="*", metavar="KERNEL",
        help="names, wildcards such as 'sgemm*', or the groups vortex, patterns, opencl, apps, matrix, "
        "polybench and polybench-large",
    )  # fmt: skip
    parser.add_argument("--json", action="store_true", help="print JSON, with the counters of every row")
    options.add_hardware(parser)
    simulation = options.add_backend(parser)
    options.add_memory(simulation)
    simulation.add_argument("--memory-latency", type=options.number, metavar="CYCLES", help="use only this")
    simulation.add_argument("--memory-bandwidth", type=options.number, metavar="BYTES", help="use only this")
    simulation.add_argument("--max-cycles", type=options.number, metavar="N", help="give up on a row after N")


def execute(arguments: argparse.Namespace) -> int:
    from ..bench import report, suite
    from ..runtime.versions import versions

    names = "backend", "port", "check", "max_cycles", "warm_caches"
    device_options = {name: getattr(arguments, name) for name in names}
    # With --json the table goes to stderr, as progress.
    table = sys.stderr if arguments.json else sys.stdout
    records = []
    for row in _rows(arguments):
        measurement = suite.measure(row, **device_options)
        if not records:
            print(report.heading(), file=table)
        records.append(report.record_of(measurement))
        print(report.line_of(records[-1]), file=table, flush=True)
        if measurement.failure:
            print(f"{row.kernel} at {row.shape}: {measurement.failure}", file=sys.stderr)
    summary = report.summary_of(records)
    print("", *report.conclusion(summary), sep="\n", file=table)
    if arguments.json:
        settings = {"warm_caches": arguments.warm_caches, "versions": versions()}
        print(json.dumps({**summary, "rows": records, **settings}, indent=2))
    return int(not all(record["correct"] for record in records))


def _rows(arguments: argparse.Namespace) -> "list[Row]":
    from ..bench import suite

    kernels = suite.select_kernels(arguments.kernels)
    named, memories = memory_options(vars(arguments) | {"warm_caches": None}), suite.MEMORIES
    if named or arguments.backend in ("model", "board"):
        memory = Options(**named)
        memories = [suite.MemoryTiming(memory.memory_latency, memory.memory_bandwidth, str(memory.memory))]
    rows = []
    for is_matrix, defaults in (False, {}), (True, {"matrix_unit": True}):
        if chosen := [kernel for kernel in kernels if (kernel in suite.MATRIX) == is_matrix]:
            rows += suite.rows_of(chosen, _configs(arguments, defaults), memories)
    if not rows:
        raise InputError(
            "The kernels in C run on one core; on several, choose from a group but vortex and patterns"
        )
    return rows


def _configs(arguments: argparse.Namespace, defaults: dict[str, bool]) -> list[Config]:
    from ..bench.suite import standard_configs
    from ..runtime.device import Device

    if arguments.backend == "board":
        with Device(options.device_config(arguments), "board", port=arguments.port) as device:
            return [device.config]
    config = options.config_of(arguments, preset="vortex")
    settings = options.settings_of(arguments)
    shaped = arguments.preset is not None or {"warps", "threads"} & settings.keys()
    return [config] if shaped else standard_configs(**defaults | settings)
