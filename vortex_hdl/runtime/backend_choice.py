"""Opens a backend by name. Each is imported only when it is used, since some take long to import."""

from dataclasses import dataclass, fields
from typing import Any

from ..backends.interface import Backend
from ..backends.options import Options, whole_number
from ..compiler.hints import Hints
from ..config import Config
from ..errors import InputError
from .launch_choice import LaunchChoice

BACKENDS = ("verilator", "cocotb", "model", "board")


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The arguments of `Device` that only some backends take."""

    port: str | None = None
    check: bool = False
    sanitize: bool = False
    gdb: int | None = None
    rtl_launches: str | None = None

    @classmethod
    def among(cls, options: dict[str, Any]) -> "Choices":
        return cls(**{name: options[name] for name in CHOICES if options.get(name) is not None})

    @property
    def default_backend(self) -> str:
        return "model" if self.gdb is not None or (self.sanitize and not self.check) else "verilator"

    @property
    def hints(self) -> Hints:
        sanitizer = Hints.ITEMS | Hints.SANITIZER if self.sanitize else Hints.NONE
        return sanitizer | (Hints.NONE if self.gdb is None else Hints.ITEMS | Hints.DEBUGGER)


CHOICES = tuple(field.name for field in fields(Choices))


def open_backend(
    name: str, config: Config | None, options: Options, choices: Choices
) -> tuple[Backend, Config]:
    """The backend, and the configuration that it has: a board knows its own."""
    check_choices(name, options, choices)
    if name == "board":
        from ..backends.board import BoardBackend

        board = BoardBackend(config, choices.port)
        return board, board.config

    config = config or Config()
    if name == "cocotb":
        from ..backends.cocotb import CocotbBackend

        return CocotbBackend(config, options), config
    if name == "model" or choices.sanitize:
        return _open_watched(name, config, options, choices), config
    if choices.rtl_launches is None:
        return _open_rtl(config, options, choices), config
    from .fast_forward import FastForwardBackend

    choice = LaunchChoice(choices.rtl_launches)
    return FastForwardBackend(config, options, choice, lambda own: _open_rtl(config, own, choices)), config


def _open_rtl(config: Config, options: Options, choices: Choices) -> Backend:
    if choices.check:
        from ..observe.check.backend import CheckedBackend

        return CheckedBackend(config, options)
    from ..backends.verilator import NativeBackend

    return NativeBackend(config, options)


def _open_watched(name: str, config: Config, options: Options, choices: Choices) -> Backend:
    """Beside the RTL, the sanitizer watches the model of the lock-step check."""
    if name == "model":
        from ..backends.model import ModelBackend

        backend = ModelBackend(config, unmapped=options.unmapped)
    else:
        from ..observe.check.backend import CheckedBackend

        backend = CheckedBackend(config, options)
    if choices.sanitize:
        from ..observe.sanitize.backend import SanitizedBackend

        backend = SanitizedBackend(backend)
    if choices.gdb is not None:
        from ..observe.debug.backend import DebuggedBackend

        backend = DebuggedBackend(backend, choices.gdb)
    return backend


def check_choices(name: str, options: Options, choices: Choices) -> None:
    if name not in BACKENDS:
        raise InputError(f"Unknown backend {name!r}; the backends are {', '.join(BACKENDS)}")
    if choices.port is not None and name != "board":
        raise InputError(f"A port is for the board backend, not for {name}")
    if options.waves is not None and name not in ("verilator", "cocotb"):
        raise InputError(f"Waves need the verilator or the cocotb backend, not {name}")
    if name == "board" and options.dram:
        raise InputError(f"A board has a memory of its own; {options.memory} is for a simulator")
    if name == "board" and options.warm_caches:
        raise InputError("A board starts every run with empty caches; warm caches need a simulator")
    if choices.check and name != "verilator":
        raise InputError(f"The lock-step check needs the verilator backend, not {name}")
    if choices.sanitize and name not in ("model", "verilator"):
        raise InputError(f"The sanitizer needs the model or the verilator backend, not {name}")
    if choices.gdb is not None:
        whole_number("The port for GDB", choices.gdb, 0, 0xFFFF)
        if name != "model":
            raise InputError(f"GDB needs the model backend, not {name}")
    if choices.rtl_launches is not None:
        LaunchChoice(choices.rtl_launches)
        if choices.hints:
            raise InputError("A choice of launches for the RTL goes with neither the sanitizer nor GDB")
        if name != "verilator":
            raise InputError(f"A choice of launches for the RTL needs the verilator backend, not {name}")
