"""`vortex-hdl run`"""

import argparse
import json
import os
import sys
from dataclasses import asdict
from typing import NamedTuple

from ..backends.interface import CHUNK_BYTES
from ..backends.options import MEMORY_OPTIONS, Options, memory_options
from ..backends.program import ADDRESS_SPACE, LARGEST_PROGRAM
from ..errors import InputError
from ..files import read_bytes, write_bytes, write_chunks
from ..runtime.device import Device, check_range
from ..runtime.environment import Settings
from ..runtime.loaders import load_program
from ..runtime.result import Result, RunError
from ..runtime.versions import versions
from . import cuda, options, recording

HELP = "Run an ELF, .vxbin, Intel hex, raw .bin or source file on the GPU"


class Load(NamedTuple):
    address: int
    path: str


class Dump(NamedTuple):
    address: int
    size: int
    path: str


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", metavar="FILE", help="the program; a source file is compiled first")
    options.add_hardware(parser)
    simulation = options.add_simulation(parser)
    simulation.add_argument(
        "--jitter-seed", type=options.number, metavar="N", help="add random latency and back-pressure"
    )
    simulation.add_argument(
        "--state-seed", type=options.number, metavar="N", help="power up with random registers and RAMs"
    )
    options.add_debugging(parser)
    files = parser.add_argument_group("files")
    add_load(files)
    files.add_argument(
        "--dump", type=_dump, action="append", default=[], metavar="ADDRESS:BYTES=FILE",
        help="copy memory to a file after the run; repeatable",
    )  # fmt: skip
    files.add_argument("--stats", metavar="FILE.json", help="write the exit code, cycles and counters")
    files.add_argument("--waves", metavar="FILE.fst", help="record every signal, for GTKWave or Surfer")
    recording.add_recording(parser)
    options.add_compiler(parser)


def add_load(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--load", type=_load, action="append", default=[], metavar="ADDRESS=FILE",
        help="copy a file to memory before the run; repeatable",
    )  # fmt: skip


def execute(arguments: argparse.Namespace) -> int:
    if cuda.is_source(arguments.program):
        return cuda.run_source(arguments)
    config = options.device_config(arguments)
    reports = [arguments.stats, arguments.waves, arguments.trace, arguments.profile]
    options.check_outputs(reports, [load.path for load in arguments.load])
    # A dump may replace a file that was loaded, as a kernel that works in place suggests.
    outputs = [*reports, *(dump.path for dump in arguments.dump)]
    inputs = arguments.program, arguments.config, arguments.memory, arguments.energy_table
    options.check_outputs(outputs, inputs)
    loads = [(load.address, contents(load)) for load in arguments.load]
    chosen, recorded = options.device_options(arguments), recording.recording_options(arguments)
    memory = Options(**memory_options(chosen))
    hints = Settings(config, chosen, recorded).hints
    program = load_program(arguments.program, **options.compiler_options(arguments), hints=hints)

    with Device(
        config, **chosen, waves=arguments.waves, console=_print,
        jitter_seed=arguments.jitter_seed, state_seed=arguments.state_seed, **recorded,
    ) as device:  # fmt: skip
        device.load(program)
        for address, data in loads:
            device.write(address, data)
        for dump in arguments.dump:
            device.check_reach(dump.address)
            device.backend.reserve(dump.address, dump.size)
        try:
            result = device.run()
        except RunError as error:
            _write_outputs(arguments, device, error.result, memory)
            raise
        _write_outputs(arguments, device, result, memory)
    print(result, file=sys.stderr)
    if result.profile:
        print(result.profile.headline, result.profile.roofline.verdict, sep="\n", file=sys.stderr)
    if result.energy:
        print(result.energy, file=sys.stderr)
    return result.exit_status


def _print(text: bytes) -> None:
    sys.stdout.buffer.write(text)
    sys.stdout.buffer.flush()


def _write_outputs(arguments: argparse.Namespace, device: Device, result: Result, memory: Options) -> None:
    loaded = {os.path.realpath(load.path) for load in arguments.load if os.path.isfile(load.path)}
    for address, size, path in arguments.dump:
        if result.exit_code and os.path.realpath(path) in loaded:
            print(f"vortex-hdl: The run failed, so its input {path} is left as it was", file=sys.stderr)
            continue
        starts = range(address, address + size, CHUNK_BYTES)
        write_chunks(path, (device.read(start, min(CHUNK_BYTES, starts.stop - start)) for start in starts))
    if arguments.stats is not None:
        settings = {"backend": options.device_options(arguments)["backend"]}
        settings |= {name: getattr(memory, name) for name in MEMORY_OPTIONS}
        if memory.dram:
            settings |= {"memory_latency": None, "memory_bandwidth": None, "dram": asdict(memory.dram)}
        stats = result.stats() | settings | {"versions": versions()}
        write_bytes(arguments.stats, (json.dumps(stats, indent=2) + "\n").encode())


def contents(load: Load) -> bytes:
    data = read_bytes(load.path, limit=LARGEST_PROGRAM)
    try:
        check_range(load.address, len(data))
    except InputError as error:
        raise InputError(f"{load.path}: {error}") from None
    return data


def _load(text: str) -> Load:
    address, _, path = text.partition("=")
    if not path:
        raise argparse.ArgumentTypeError(f"expected ADDRESS=FILE, not {text!r}")
    return Load(_address(address), path)


def _dump(text: str) -> Dump:
    extent, _, path = text.partition("=")
    address, colon, size = extent.partition(":")
    if not (colon and path):
        raise argparse.ArgumentTypeError(f"expected ADDRESS:BYTES=FILE, not {text!r}")
    try:
        return Dump(*check_range(_address(address), options.number(size)), path)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _address(text: str) -> int:
    if not 0 <= (address := options.number(text)) < ADDRESS_SPACE:
        raise argparse.ArgumentTypeError(f"an address must be from 0 to 0xffffffff, not {text}")
    return address
