"""What the flow knows of a board, and the files that say it."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..config import Config
from ..errors import InputError
from ..files import bundled, read_bytes
from ..rtl.board.link_protocol import BAUD_RATES
from ..rtl.board.memories import BlockRam, Sdram
from .area import Area


@dataclass(frozen=True, kw_only=True)
class Board:
    """A board's file binds the name `board` to one of these. `docs/boards.md` describes the fields."""

    platform: Callable[[], Any]
    config: Config
    clock_mhz: float
    memory: Sdram | BlockRam
    baud: int = 1_000_000
    high_pins: tuple[str, ...] = ()
    programmer: tuple[str, ...] = ()
    capacity: Area | None = None

    def __post_init__(self) -> None:
        for name, kind, description in (
            ("config", Config, "a Config"),
            ("clock_mhz", int | float, "a number"),
            ("memory", Sdram | BlockRam, "an Sdram or a BlockRam"),
            ("high_pins", tuple | list, "a tuple of pins' names"),
            ("programmer", tuple | list, "a tuple of openFPGALoader's options"),
            ("capacity", Area | None, "an Area"),
        ):
            if not isinstance(getattr(self, name), kind):
                raise InputError(f"{name} must be {description}, not {getattr(self, name)!r}")
        if not callable(self.platform):
            raise InputError("platform must be the class of an Amaranth platform, not an instance of it")
        if self.baud not in BAUD_RATES:
            raise InputError(f"baud must be one of {', '.join(map(str, BAUD_RATES))}, not {self.baud!r}")


def board_files() -> dict[str, Path]:
    return {path.stem.replace("_", "-"): path for path in sorted(bundled("boards").glob("*.py"))}


def load_board(name: str) -> Board:
    """One of our boards by name, or the board of a Python file, which is run."""
    ours = board_files()
    path = Path(name) if name.endswith(".py") else ours.get(name.lower().replace("_", "-"))
    if path is None:
        raise InputError(f"Unknown board {name!r}; name one of {', '.join(ours)}, or a board's .py file")
    source = read_bytes(path, limit=1 << 20)
    names: dict[str, Any] = {"__name__": "board", "__file__": str(path)}
    try:
        exec(compile(source, path, "exec"), names)
    except Exception as error:  # The file is the user's own program, and may raise anything.
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where = f"{path}:{lines[-1]}" if lines else path
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{where}: {kind}{error}") from None
    if not isinstance(names.get("board"), Board):
        raise InputError(f"{path} must set `board = Board(...)`, with Board from vortex_hdl.fpga")
    return names["board"]
