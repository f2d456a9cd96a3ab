"""What the flow knows of a board, and the files that say it."""

import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..config import Config
from ..errors import InputError
from ..files import bundled, read_bytes
from ..rtl.board.link_protocol import BAUD_RATES
from ..rtl.board.memories import BlockRam, Sdram
from .area import Area

#: Who places and routes an ECP5: nextpnr with our annealer and router, or nextpnr alone.
FLOWS = "fast", "stock"
_LONGEST_LEAD_NS = 8


@dataclass(frozen=True, kw_only=True)
class Board:
    """A board's file binds the name `board` to one of these. `docs/boards.md` describes the fields."""

    platform: Callable[[], Any]
    config: Config
    clock_mhz: float
    memory: Sdram | BlockRam
    stock_config: Config | None = None
    stock_clock_mhz: float | None = None
    #: The SDRAM's clock leads the pads' registers by this. Commands are then held for this long after its
    #: edge, and its answers have a cycle and this much to come back, at any frequency.
    sdram_lead_ns: float = 3.0
    baud: int = 1_000_000
    high_pins: tuple[str, ...] = ()
    programmer: tuple[str, ...] = ()
    capacity: Area | None = None
    floorplan: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, kind, description in (
            ("config", Config, "a Config"),
            ("clock_mhz", int | float, "a number"),
            ("stock_config", Config | None, "a Config"),
            ("stock_clock_mhz", int | float | None, "a number"),
            ("sdram_lead_ns", int | float, "a number"),
            ("memory", Sdram | BlockRam, "an Sdram or a BlockRam"),
            ("high_pins", tuple | list, "a tuple of pins' names"),
            ("programmer", tuple | list, "a tuple of openFPGALoader's options"),
            ("capacity", Area | None, "an Area"),
            ("floorplan", Mapping, "a dict"),
        ):
            if not isinstance(getattr(self, name), kind):
                raise InputError(f"{name} must be {description}, not {getattr(self, name)!r}")
        if not callable(self.platform):
            raise InputError("platform must be the class of an Amaranth platform, not an instance of it")
        if self.baud not in BAUD_RATES:
            raise InputError(f"baud must be one of {', '.join(map(str, BAUD_RATES))}, not {self.baud!r}")
        if not 0 <= self.sdram_lead_ns <= _LONGEST_LEAD_NS:
            raise InputError(
                f"The SDRAM's lead must be from 0 to {_LONGEST_LEAD_NS} ns, not {self.sdram_lead_ns:g}"
            )
        for pattern, place in self.floorplan.items():
            _check_floorplan_entry(pattern, place)

    def for_flow(self, flow: str) -> "Board":
        """With the GPU and the clock that this flow can reach."""
        if flow != "stock":
            return self
        board = self.with_config(self.stock_config or self.config)
        return board if self.stock_clock_mhz is None else replace(board, clock_mhz=self.stock_clock_mhz)

    def with_config(self, config: Config) -> "Board":
        """A floorplan spreads the board's own lanes over the chip, so another number of them has none."""
        same_lanes = (config.cores, config.threads) == (self.config.cores, self.config.threads)
        return replace(self, config=config, floorplan=self.floorplan if same_lanes else {})


def _check_floorplan_entry(pattern: Any, place: Any) -> None:
    match pattern, place:
        case str(), (int(), int()):
            try:
                re.compile(pattern)
            except re.error as error:
                raise InputError(f"The floorplan's {pattern} is no regular expression: {error}") from None
        case _:
            raise InputError(
                f"A floorplan maps regular expressions to a column and a row, not {pattern!r} to {place!r}"
            )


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
