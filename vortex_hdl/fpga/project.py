"""The sources and constraints of one GPU on one board."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from amaranth.build.res import ResourceError
from amaranth.vendor import AlteraPlatform, LatticePlatform, XilinxPlatform

from ..config import Config
from ..errors import InputError
from ..rtl.board.memories import Sdram
from ..rtl.board.system import BUS_BYTES, BoardSystem
from ..rtl.lib.ram import RamStyle
from ..rtl.verilog import to_verilog
from ..tools.progress import progress
from .area import CAPACITIES, CYCLONE_V, ECP5, XILINX_7, Area, Family
from .board import Board
from .clocks import ClockPlan, plan_clock
from .nextpnr import Part
from .top import SYSTEM_MODULE, Top, request_pins

TOP = "vortex_board"

# Block RAMs are scarce and slow, and lie in a few rows, where the wires of wide queues would crowd. A LUT of
# the 7 series holds four times what an ECP5's does. Only the ECP5 boards are synthesised by Yosys.
_RAM_STYLES = {
    ECP5.command: RamStyle(packed=True, deepest_lut_ram=32),
    XILINX_7.command: RamStyle(deepest_lut_ram=128),
    CYCLONE_V.command: RamStyle(deepest_lut_ram=32),
}


def new_gpu(config: Config) -> Any:
    from ..rtl.gpu import Gpu

    return Gpu(config)


def bare_sources(config: Config) -> tuple[dict[str, str], str]:
    """The sources of a GPU on no board, for Yosys, and its top module."""
    with _generating(config):
        return {"vortex.v": to_verilog(new_gpu(config), "vortex", RamStyle(packed=True))}, "vortex"


def _generating(config: Config) -> AbstractContextManager[object]:
    return progress(f"Generating the Verilog of a {config.cores}x{config.warps}x{config.threads} GPU")


@dataclass(frozen=True)
class Project:
    """Checks the board when it is made. `gpu` makes what goes in the GPU's place."""

    board: Board
    gpu: Callable[[Config], Any] = new_gpu

    def __post_init__(self) -> None:
        _ = self.capacity
        _check_pins(self.platform, self.board)
        _ = self.clock

    @cached_property
    def platform(self) -> Any:
        try:
            return self.board.platform()
        except Exception as error:  # A user's platform may raise anything.
            raise InputError(f"The board's platform cannot be made: {error}") from None

    @property
    def config(self) -> Config:
        return self.board.config.replace(bus_bytes=BUS_BYTES)

    @cached_property
    def family(self) -> Family:
        platform = self.platform
        if isinstance(platform, LatticePlatform) and self.part.startswith("LFE5U"):
            return ECP5
        if isinstance(platform, XilinxPlatform) and self.part.startswith("XC7"):
            return XILINX_7
        if isinstance(platform, AlteraPlatform) and self.part.startswith("5C"):
            return CYCLONE_V
        raise InputError(f"The FPGA must be an ECP5, a Xilinx 7 series or a Cyclone V, not {self.part}")

    @property
    def part(self) -> str:
        return str(getattr(self.platform, "device", type(self.platform).__name__)).upper()

    @property
    def ecp5(self) -> Part:
        return Part(self.part, self.platform.package, int(self.platform.speed))

    @cached_property
    def capacity(self) -> Area:
        _ = self.family
        known = (area for name, area in CAPACITIES.items() if self.part.startswith(name))
        if capacity := self.board.capacity or next(known, None):
            return capacity
        raise InputError(f"The size of the {self.part} is not known; give the board a `capacity=Area(...)`")

    @cached_property
    def clock(self) -> ClockPlan:
        board = self.board
        return plan_clock(
            self.family, self.platform.default_clk_frequency, board.clock_mhz, board.sdram_lead_ns
        )

    @cached_property
    def files(self) -> dict[str, str]:
        """By name. For a vendor's tools they include the scripts that run those."""
        board, config = self.board, self.config
        with _generating(config):
            system = BoardSystem(
                self.gpu(config), config, board.memory, clock_hz=self.clock.mhz * 1e6, baud=board.baud
            )
            verilog = to_verilog(system, SYSTEM_MODULE, _RAM_STYLES[self.family.command])
        # A platform can be prepared only once.
        platform = board.platform()
        platform.add_file(f"{SYSTEM_MODULE}.v", verilog)
        settings = (
            {"add_constraints": "derive_pll_clocks\nderive_clock_uncertainty"}
            if self.family is CYCLONE_V
            else {}
        )
        plan = platform.prepare(Top(system, self.clock, board.high_pins), TOP, emit_src=False, **settings)
        files = {name: text for name, text in plan.files.items() if not name.endswith(".debug.v")}
        if self.family is ECP5:
            return {name: files[name] for name in (f"{SYSTEM_MODULE}.v", f"{TOP}.il", f"{TOP}.lpf")}
        return files

    @property
    def sources(self) -> dict[str, str]:
        return {name: text for name, text in self.files.items() if name.endswith((".v", ".il"))}


def _check_pins(platform: Any, board: Board) -> None:
    try:
        request_pins(platform, sdram=isinstance(board.memory, Sdram), high_pins=board.high_pins)
    except (ResourceError, NameError, TypeError) as error:
        raise InputError(f"The board's pins are at fault: {error}") from None
    if isinstance(board.memory, Sdram):
        widths = {part.name: len(part.ios[0]) for part in platform.lookup("sdram", 0).ios}
        if (widths.get("dq"), widths.get("dqm"), widths.get("ba")) != (16, 2, 2):
            raise InputError(
                "The SDRAM must have 16 data pins, 2 mask pins and 2 bank pins; or use a BlockRam"
            )
        if widths["a"] < board.memory.row_bits:
            raise InputError(
                f"The SDRAM has {widths['a']} address pins, too few for {board.memory.row_bits} row bits"
            )
