"""The groups of options that several commands take."""

import argparse
import os
import re
from collections.abc import Iterable
from typing import Any

from ..backends.control import counter_names
from ..backends.options import Options
from ..config import PRESETS, Config, check_settings, read_settings
from ..errors import InputError
from ..files import PathLike, check_writable
from ..runtime.backend_choice import BACKENDS

_SHAPE = ("cores", "warps", "threads")
_NUMBER = re.compile(
    r"-?(?:(0x[0-9a-f]{1,32}(?:_[0-9a-f]{1,8}){0,4})|[0-9]{1,32}(?:_[0-9]{3}){0,8})", re.IGNORECASE
)


def number(text: str) -> int:
    """A whole number in decimal, or in hex after `0x`."""
    if not (match := _NUMBER.fullmatch(text.strip())):
        raise argparse.ArgumentTypeError(f"expected a whole number, in decimal or with 0x, not {text!r}")
    return int(match[0], 16 if match[1] else 10)


def setting(text: str) -> tuple[str, int | bool | str]:
    """KEY=VALUE. A value of no known type stays text, for Config to refuse in its own words."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    if value.lower() in ("true", "false"):
        return key, value.lower() == "true"
    return key, number(value) if _NUMBER.fullmatch(value) else value


def add_hardware(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("hardware", "Flags override the file, and the file the preset.")
    group.add_argument("--preset", metavar="NAME", help=f"one of {', '.join(PRESETS)}")
    group.add_argument("--config", metavar="FILE.toml", help="a file of Config's fields")
    group.add_argument("--cores", type=number, metavar="N", help="cores: 1 to 32")
    group.add_argument("--warps", type=number, metavar="N", help="warps in a core: 1 to 64")
    group.add_argument("--threads", type=number, metavar="N", help="lanes in a warp: 1 to 32")
    group.add_argument(
        "--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="any field of Config"
    )


def names_hardware(arguments: argparse.Namespace) -> bool:
    """Whether any hardware option was given."""
    given = (getattr(arguments, name) is not None for name in ("preset", "config", *_SHAPE))
    return any(given) or bool(arguments.set)


def settings_of(arguments: argparse.Namespace) -> dict[str, Any]:
    """The fields that the file and the flags set."""
    flags = dict(arguments.set)
    for name in _SHAPE:
        if (value := getattr(arguments, name)) is not None and flags.setdefault(name, value) != value:
            raise InputError(f"--{name} {value} contradicts --set {name}={flags[name]}")
    check_settings(flags)
    return ({} if arguments.config is None else read_settings(arguments.config)) | flags


def config_of(arguments: argparse.Namespace, *, preset: str = "default") -> Config:
    base = Config.preset(preset if arguments.preset is None else arguments.preset)
    settings = settings_of(arguments)
    try:
        config = base.replace(**settings)
    except InputError as error:
        raise InputError(f"{arguments.config}: {error}" if arguments.config else str(error)) from None
    # This loads the user's policies, so that a bad one is refused before any slow work.
    counter_names(config)
    return config


def device_config(arguments: argparse.Namespace) -> Config | None:
    """As `config_of`, but None for a board of which nothing is asked, since it knows what it is."""
    return None if arguments.backend == "board" and not names_hardware(arguments) else config_of(arguments)


def add_backend(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("simulation")
    group.add_argument("--backend", choices=BACKENDS, default=BACKENDS[0], help="default: %(default)s")
    group.add_argument("--port", metavar="DEVICE", help="the serial port of --backend board")
    group.add_argument("--check", action="store_true", help="compare every instruction with the model's")
    return group


def add_simulation(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = add_backend(parser)
    group.add_argument(
        "--memory-latency", type=number, default=Options.memory_latency, metavar="CYCLES",
        help="from a read to its answer (default: %(default)s)",
    )  # fmt: skip
    group.add_argument(
        "--memory-bandwidth", type=number, default=Options.memory_bandwidth, metavar="BYTES",
        help="bytes in a cycle (default: %(default)s)",
    )  # fmt: skip
    group.add_argument("--max-cycles", type=number, metavar="N", help="stop with status 124 after N cycles")
    return group


def add_stray_stores(group: "argparse._ArgumentGroup") -> None:
    group.add_argument(
        "--allow-stray-stores", action="store_true", help="let a host's kernels store outside their buffers"
    )


def device_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Device's keyword arguments, from the options of `add_simulation` and `add_stray_stores`."""
    names = "backend", "port", "check", "memory_latency", "memory_bandwidth", "max_cycles"
    given = {name: getattr(arguments, name) for name in names}
    return given | ({"allow_stray_stores": True} if getattr(arguments, "allow_stray_stores", False) else {})


def add_compiler(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("compiler")
    group.add_argument(
        "--api", choices=("2019", "2020", "2.x"), default="2.x",
        help="the generation of Vortex's kernel API (default: %(default)s)",
    )  # fmt: skip
    group.add_argument(
        "-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="search DIR for headers"
    )
    group.add_argument(
        "-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro"
    )
    group.add_argument(
        "-O", dest="optimization", default="2", metavar="LEVEL", help="0, 1, 2, 3, s or z (default: 2)"
    )


def compiler_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("api", "include_dirs", "defines", "optimization")}


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None] = ()) -> None:
    """Before any slow work, refuses outputs that are unwritable or would overwrite an input or each other."""
    taken = {os.path.realpath(path): "an input" for path in inputs if path is not None}
    for path in outputs:
        if path is None:
            continue
        check_writable(path)
        if os.path.isfile(path) or not os.path.exists(path):
            if role := taken.get(os.path.realpath(path)):
                raise InputError(f"Cannot write {path}: it is also {role} of this command")
            taken[os.path.realpath(path)] = "another output"
