"""The boards of `vortex-hdl litex`: each is the SoC of litex-boards, with a GPU and a bridge to a host."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII
from liteeth.phy.mii import LiteEthPHYMII
from litex_boards.targets import digilent_arty, lambdaconcept_ecpix5

from ..config import Config
from ..errors import InputError
from ..fpga.area import CAPACITIES, ECP5, XILINX_7, Area, Family
from ..fpga.floorplan import Floorplan
from ..fpga.nextpnr import Part
from .generation import quiet
from .integration import add_gpu

#: The BIOS shrinks its ROM to fit.
_SOC = {"cpu_type": "vexriscv", "integrated_rom_size": 0x20000, "with_led_chaser": False}
#: At 32 bits, the network's logic has the SoC's clock and not the PHY's, which may be 125 MHz.
ETHERBONE = {"data_width": 32, "buffer_depth": 256}
#: LiteX leaves the buffers of its tri-state pins to synthesis.
_XILINX_7_WITH_PADS = replace(XILINX_7, command=XILINX_7.command.replace(" -noiopad", ""))
#: On an ECP5 85F, in its rows of multipliers. A row of block RAMs lies 12 below each.
_LANE_PLACES = [(x, y) for x in (90, 62, 34) for y in (10, 34)] + [(90, 58), (62, 58)]


@dataclass(frozen=True, kw_only=True)
class Target:
    #: The FPGA, as in `CAPACITIES`.
    part: str
    #: The FPGA as nextpnr knows it. Without this, the bitstream is left to the vendor's tools.
    ecp5: Part | None = None
    config: Config
    clock_mhz: float
    #: The clocks at which the board's DRAM and Ethernet can work.
    clock_range: tuple[int, int]
    #: Makes the SoC with its DRAM, from the keywords of LiteX's `SoCCore`.
    base: Callable[..., Any]
    #: Makes the Ethernet PHY from its clock pads and its other pads.
    phy: Callable[[Any, Any], Any]
    #: openFPGALoader's options, if the bitstream is ours to make.
    programmer: tuple[str, ...] = ()

    @property
    def family(self) -> Family:
        return ECP5 if self.ecp5 else _XILINX_7_WITH_PADS

    @property
    def capacity(self) -> Area:
        return CAPACITIES[self.part]

    def floorplan(self, config: Config) -> Floorplan:
        """Keeps each lane's multipliers and registers together, away from the DRAM's pins on the left."""
        lanes = config.threads if config.cores == 1 and config.threads <= len(_LANE_PLACES) else 0
        places = {}
        for lane, (x, y) in enumerate(_LANE_PLACES[:lanes]):
            places[rf"(fpu\.lane|multiplier){lane}\."] = x, y
            places[rf"operands\.lane{lane}\."] = x, y + 12
        return places

    def soc(self, *, ip_address: str, baud: int | None = None) -> Any:
        """With `baud`, the serial port is the bridge in place of Ethernet, and the console crosses it."""
        low, high = self.clock_range
        if not low <= self.clock_mhz <= high:
            raise InputError(f"This board's clock must be from {low} to {high} MHz, not {self.clock_mhz:g}")
        uart = {"uart_name": "crossover", "with_uartbone": True, "uart_baudrate": baud} if baud else {}
        with quiet():
            soc = self.base(sys_clk_freq=round(self.clock_mhz * 1e6), **_SOC, **uart)
            if not baud:
                soc.ethphy = self.phy(soc.platform.request("eth_clocks"), soc.platform.request("eth"))
                soc.add_etherbone(phy=soc.ethphy, ip_address=ip_address, **ETHERBONE)
            add_gpu(soc, self.config)
        return soc


TARGETS = {
    "ecpix-5": Target(
        part="LFE5UM5G-85F",
        ecp5=Part("LFE5UM5G-85F", "BG554", 8),
        config=Config.preset("ulx3s").replace(issue_width=1, threads=4),
        clock_mhz=50,
        clock_range=(40, 100),
        base=lambda **options: lambdaconcept_ecpix5.BaseSoC(device="85F", **options),
        phy=lambda clocks, pads: LiteEthPHYRGMII(clocks, pads, rx_delay=0),
        programmer=("--board", "ecpix5"),
    ),
    # 75 MHz gives the DDR3 300 MHz, the least that its standard allows.
    "arty-a7": Target(
        part="XC7A100T",
        config=Config.preset("ulx3s").replace(
            issue_width=1, dcache_bytes=8192, dcache_ways=2, memory_banks=4
        ),
        clock_mhz=75,
        clock_range=(50, 125),
        base=lambda **options: digilent_arty.BaseSoC(variant="a7-100", **options),
        phy=LiteEthPHYMII,
    ),
}
