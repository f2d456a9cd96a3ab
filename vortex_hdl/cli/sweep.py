"""`vortex-hdl sweep`"""

import argparse
import os
import shlex
import sys
import time
from contextlib import closing
from typing import TYPE_CHECKING, Any

from ..config import Config
from ..errors import InputError
from ..files import write_bytes
from . import chip, options, recording, run

if TYPE_CHECKING:
    from ..sweep.extras import Extras
    from ..sweep.pools import Finished
    from ..sweep.results import Results
    from ..sweep.worker import Job
    from ..sweep.workloads import Workload

HELP = "Run a program, the benchmark or a host command on a grid of configurations"

_MOST_JOBS = 256
#: Of the sweep's time, writing a large table again and again may take this share.
_WRITING_SHARE = 0.1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Example: vortex-hdl sweep kernel.c --vary warps=2,4,8 --vary memory_latency=20,100 -o out.csv"
    )
    work = parser.add_mutually_exclusive_group(required=True)
    work.add_argument("program", nargs="?", metavar="FILE", help="a program, as for `run`")
    work.add_argument(
        "--bench", nargs="*", metavar="KERNEL", help="benchmarks, as for `bench` (default: vortex)"
    )
    work.add_argument("--host", metavar="COMMAND", help="a host program and its arguments, in one word")
    parser.add_argument(
        "--vary", type=_axis, action="append", default=[], metavar="KEY=VALUE,...",
        help="values of a field of Config, or of memory, memory_latency and the like; repeatable",
    )  # fmt: skip
    parser.add_argument(
        "--one-at-a-time", action="store_true",
        help="run the base design and each single change to it, instead of every combination",
    )  # fmt: skip
    parser.add_argument(
        "--rank", choices=("time", "area", "energy"), default="time",
        help="orders the designs (default: time)",
    )  # fmt: skip
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE.csv", help="the table; resumed if present"
    )
    parser.add_argument("--plot", metavar="FILE.svg", help="the plot (default: beside the table)")
    parser.add_argument(
        "--area", action="store_true", help="synthesise each design for an ECP5: minutes each"
    )
    chip.add_library(parser, "estimate each design's area and clock as a chip of this cell library")
    recording.add_energy(parser)
    parser.add_argument("--restart", action="store_true", help="replace the table instead of resuming it")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-j", "--jobs", type=options.number, metavar="N", help="points at once (default: up to 4)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="run the points on this Dask cluster")
    run.add_load(parser)
    options.add_hardware(parser)
    options.add_stray_stores(options.add_simulation(parser))
    options.add_compiler(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..runtime.environment import Settings
    from ..sweep.grid import points_of
    from ..sweep.plot import STYLE, plot, signature
    from ..sweep.results import Results
    from ..sweep.worker import Job

    picture = arguments.plot or os.path.splitext(arguments.output)[0] + ".svg"
    _check(arguments, picture)
    base = options.config_of(arguments, preset="default" if arguments.bench is None else "vortex")
    device_options = options.device_options(arguments)
    Settings(base, device_options, {}).check()
    extras = _extras(arguments, base)
    workload, title = _workload(arguments)
    singly = arguments.one_at_a_time
    points = points_of(dict(arguments.vary), base, device_options, workload, one_at_a_time=singly)
    results = Results(
        arguments.output, points, extras=extras, rank=arguments.rank, baseline=points[0] if singly else None
    )
    if not arguments.restart:
        results.resume()
    # Any sweep's plot that lies beside the table is the table's.
    if arguments.plot is None:
        mark = STYLE.encode() if os.path.isfile(arguments.output) else signature(arguments.output)
        options.check_implied(picture, mark, "name the plot with --plot")
    if workload.has_hidden_inputs and results.figures:
        _check_unchanged(arguments, workload, results)

    jobs = [Job(point, workload, extras) for point in results.missing()]
    try:
        _follow(results, _start(arguments, jobs))
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("The same command resumes the sweep.")
        raise
    if results.good():
        write_bytes(picture, plot(results, title + _memory_remark(arguments)))
    ranking = results.ranking()
    for group in ranking.groups.values():
        for point in (point for point in group if point.key in ranking.best):
            print(f"Best: {point}: {_summary(results.figures[point.key])}", file=sys.stderr)
    if failed := len(points) - len(results.good()):
        print(f"{failed:,} of {len(points):,} points failed; {arguments.output} says why", file=sys.stderr)
    return int(failed > 0)


def _check(arguments: argparse.Namespace, picture: str) -> None:
    if not picture.lower().endswith(".svg"):
        raise InputError(f"The plot is an SVG file, and {picture} does not end in .svg")
    inputs = [arguments.program, arguments.config, arguments.liberty, arguments.energy_table]
    inputs += [arguments.memory, *map(str, dict(arguments.vary).get("memory", ()))]
    inputs += [*(load.path for load in arguments.load), *_host_command(arguments)]
    options.check_outputs([arguments.output, picture], inputs)
    if os.path.exists(arguments.output) and not os.path.isfile(arguments.output):
        raise InputError(
            f"Cannot write {arguments.output}: the table is rewritten as it grows, so needs a file"
        )
    keys = [key for key, _ in arguments.vary]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"--vary names {repeated[0]} twice; give its values together, with commas")
    if arguments.backend == "board":
        raise InputError("A board has one configuration, so a sweep needs a simulator")
    if arguments.load and arguments.program is None:
        raise InputError("--load is for a program, not for --bench or --host")
    if arguments.jobs is not None and not 1 <= arguments.jobs <= _MOST_JOBS:
        raise InputError(f"--jobs must be from 1 to {_MOST_JOBS}, not {arguments.jobs}")


def _extras(arguments: argparse.Namespace, base: Config) -> "Extras":
    """The measure of `--rank` is taken whether or not it was asked for."""
    from ..chip.timing import opensta
    from ..observe.settings import Recording
    from ..sweep.extras import Extras

    liberty, energy = arguments.liberty, recording.energy_option(arguments) or arguments.rank == "energy"
    Recording(energy=energy).check(arguments.backend, base)
    if liberty is not None and arguments.scheduler is None:
        opensta()
    fpga_area = arguments.area or (arguments.rank == "area" and liberty is None)
    return Extras.checked(
        base, fpga_area=fpga_area, liberty=liberty and os.path.abspath(liberty), energy=energy
    )


def _host_command(arguments: argparse.Namespace) -> list[str]:
    if arguments.host is None:
        return []
    try:
        command = shlex.split(arguments.host)
    except ValueError as error:
        raise InputError(f"--host {arguments.host}: {error}") from None
    if not command:
        raise InputError("--host needs a command")
    return command


def _check_unchanged(arguments: argparse.Namespace, workload: "Workload", results: "Results") -> None:
    """Runs the table's quickest point again. The GPU is deterministic, so only the work can differ."""
    from ..sweep.extras import Extras
    from ..sweep.results import REMEDY
    from ..sweep.worker import Job

    point = min(results.good(), key=lambda point: results.figures[point.key]["cycles"])
    print(f"Checking that the command still does the same work at {point}", file=sys.stderr, flush=True)
    [(_, figures)] = _start(arguments, [Job(point, workload, Extras())])
    if not figures.items() <= results.figures[point.key].items():
        now = _summary(figures) if "error" in figures else "runs other kernels, or gives other figures"
        raise InputError(
            f"{results.path} has results from before a change to what the command reads: at {point} it now "
            f"{now}; {REMEDY}"
        )


def _workload(arguments: argparse.Namespace) -> "tuple[Workload, str]":
    from ..backends.program import Program
    from ..runtime.loaders import load_program
    from ..sweep.workloads import BenchWorkload, HostWorkload, ProgramWorkload

    if arguments.bench is not None:
        from ..bench.suite import select_kernels

        patterns = arguments.bench or ["vortex"]
        return BenchWorkload(select_kernels(patterns)), f"Benchmarks: {' '.join(patterns)}"
    if arguments.host is not None:
        return HostWorkload(_host_command(arguments), os.getcwd()), arguments.host
    loads = [(load.address, run.contents(load)) for load in arguments.load]
    program = load_program(arguments.program, **options.compiler_options(arguments))
    # Without its debug information, which cannot be pickled.
    return ProgramWorkload(Program(program.name, program.entry, program.segments), loads), arguments.program


def _memory_remark(arguments: argparse.Namespace) -> str:
    """What the plot's labels would not say of the memory, since it does not vary."""
    varied, remark = dict(arguments.vary), ""
    if arguments.memory is not None and "memory" not in varied:
        remark = f"; memory={os.path.basename(arguments.memory)}"
    return remark + "; warm caches" * bool(arguments.warm_caches and "warm_caches" not in varied)


def _start(arguments: argparse.Namespace, jobs: "list[Job]") -> "Finished":
    from ..sweep.pools import run_locally, run_on_cluster
    from ..tools.jobs import job_count

    if jobs and arguments.scheduler is not None:
        return run_on_cluster(jobs, arguments.scheduler)
    return run_locally(jobs, arguments.jobs or job_count())


def _follow(results: "Results", finished: "Finished") -> None:
    """Keeps the table up to date, and shows a line for each point, above a bar on a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    total = len(results.points)
    done = total - len(results.missing())
    print(f"Sweeping {total:,} points" + f", of which {done:,} are done" * bool(done), file=sys.stderr)
    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    next_write = 0.0
    try:
        with bar, closing(finished):
            task = bar.add_task("Sweeping", total=total, completed=done)
            for count, (point, figures) in enumerate(finished, done + 1):
                results.add(point, figures)
                if (now := time.monotonic()) >= next_write:
                    spent = time.process_time()
                    results.write()
                    next_write = now + (time.process_time() - spent) / _WRITING_SHARE
                print(f"[{count}/{total}] {point}: {_summary(figures)}", file=sys.stderr, flush=True)
                bar.advance(task)
    finally:
        if results.figures:
            results.write()


def _summary(figures: dict[str, Any]) -> str:
    from ..sweep.measures import measures_of

    if "error" in figures:
        return f"failed: {figures['error']}"
    measures = ", ".join(each.text(figures) for each in measures_of([figures]).values())
    warnings = f". Warning: {figures['warnings']}" if "warnings" in figures else ""
    return measures + warnings


def _axis(text: str) -> tuple[str, list[Any]]:
    key, equals, values = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE,VALUE,..., not {text!r}")
    return key.strip(), [options.setting(f"{key}={value}")[1] for value in values.split(",")]
