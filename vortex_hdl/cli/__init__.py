"""The `vortex-hdl` command. Each command is a module with `HELP`, `configure` and `execute`."""

import argparse
import errno
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..errors import InputError, VortexError
from ..runtime.environment import DEVICE_VARIABLE
from ..version import __version__

COMMANDS = (
    "generate",
    "cc",
    "cuda",
    "launcher",
    "run",
    "env",
    "bench",
    "sweep",
    "build",
    "litex",
    "selftest",
    "setup",
    "doctor",
    "prune",
)

_KILLED_BY = 128


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        status = _execute(words)
        sys.stdout.flush()
        return status
    except VortexError as error:
        # Amaranth would complain, at exit, of each part of a design that the error left half built.
        warnings.filterwarnings("ignore", ".* created but never used")
        print(f"vortex-hdl: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt as interrupt:
        print("vortex-hdl: Interrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        return _KILLED_BY + signal.SIGINT
    except BrokenPipeError:
        # Whoever read stdout has had enough.
        _flush_or_drop_output()
        return _KILLED_BY + signal.SIGPIPE
    except MemoryError:
        print("vortex-hdl: The host is out of memory", file=sys.stderr)
        return VortexError.exit_status
    except OSError as error:
        _flush_or_drop_output()
        closed = error.errno == errno.EBADF and sys.__stdout__ is None
        print("vortex-hdl:", "Cannot write to stdout: it is closed" if closed else error, file=sys.stderr)
        return VortexError.exit_status


def _flush_or_drop_output() -> None:
    """Python would complain again of what it could not write, when it flushed at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fill_closed_streams() -> None:
    """Their numbers would go to the next files to be opened. A closed stdout still refuses writes."""
    for number, (name, mode) in enumerate([("stdin", "r"), ("stdout", "w"), ("stderr", "w")]):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_WRONLY if name == "stderr" else os.O_RDONLY), number)
            os.set_inheritable(number, True)
            setattr(sys, name, open(number, mode))


def script() -> NoReturn:
    """The process's entry point. A signal unwinds the stack, which removes scratch files and ends builds."""
    _fill_closed_streams()
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(_KILLED_BY + number))
    sys.exit(main())


def _execute(words: Sequence[str]) -> int:
    try:
        arguments = parse(words)
    except SystemExit as done:  # --help and --version
        return int(done.code or 0)
    # A command's GPU is the one that its options describe, whatever `env` has set for host programs.
    inherited = os.environ.pop(DEVICE_VARIABLE, None)
    try:
        return arguments.execute(arguments)
    finally:
        if inherited is not None:
            os.environ[DEVICE_VARIABLE] = inherited


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="vortex-hdl", description="An open RISC-V SIMT GPU.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"vortex-hdl {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Only the chosen command is imported, so that none slows another's start.
    for name in words[:1] if words and words[0] in COMMANDS else COMMANDS:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.HELP, description=module.HELP, allow_abbrev=False)
        module.configure(command)
        command.set_defaults(execute=module.execute)
    return parser.parse_args(words)
