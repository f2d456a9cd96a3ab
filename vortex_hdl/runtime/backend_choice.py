"""Opens a backend by name. Each is imported only when it is used, since some take long to import."""

from ..backends.interface import Backend
from ..backends.options import Options
from ..config import Config
from ..errors import InputError

BACKENDS = ("verilator", "cocotb", "model", "board")


def open_backend(
    name: str, config: Config | None, options: Options, *, check: bool, port: str | None
) -> tuple[Backend, Config]:
    """The backend, and the configuration that it has: a board knows its own."""
    check_choices(name, options, check, port)
    if name == "board":
        from ..backends.board import BoardBackend

        board = BoardBackend(config, port)
        return board, board.config

    config = config or Config()
    if name == "model":
        from ..backends.model import ModelBackend

        return ModelBackend(config, unmapped=options.unmapped), config
    if name == "cocotb":
        from ..backends.cocotb import CocotbBackend

        return CocotbBackend(config, options), config
    if check:
        from ..observe.check.backend import CheckedBackend

        return CheckedBackend(config, options), config
    from ..backends.verilator import NativeBackend

    return NativeBackend(config, options), config


def check_choices(name: str, options: Options, check: bool, port: str | None) -> None:
    if name not in BACKENDS:
        raise InputError(f"Unknown backend {name!r}; the backends are {', '.join(BACKENDS)}")
    if port is not None and name != "board":
        raise InputError(f"A port is for the board backend, not for {name}")
    if options.waves is not None and name not in ("verilator", "cocotb"):
        raise InputError(f"Waves need the verilator or the cocotb backend, not {name}")
    if check and name != "verilator":
        raise InputError(f"The lock-step check needs the verilator backend, not {name}")
