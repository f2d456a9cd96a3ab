"""The boards of `vortex-hdl litex`: each is the SoC of litex-boards, with a GPU and a bridge to a host."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII
from liteeth.phy.mii import LiteEthPHYMII
from litex_boards.targets import digilent_arty, lambdaconcept_ecpix5

from ..config import Config
from ..errors import InputError
from .integration import add_gpu

#: The BIOS shrinks its ROM to fit.
_SOC = {"cpu_type": "vexriscv", "integrated_rom_size": 0x20000, "with_led_chaser": False}
#: At 32 bits, the network's logic has the SoC's clock and not the PHY's, which may be 125 MHz.
ETHERBONE = {"data_width": 32, "buffer_depth": 256}


@dataclass(frozen=True, kw_only=True)
class Target:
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

    def soc(self, *, ip_address: str, baud: int | None = None) -> Any:
        """With `baud`, the serial port is the bridge in place of Ethernet, and the console crosses it."""
        low, high = self.clock_range
        if not low <= self.clock_mhz <= high:
            raise InputError(f"This board's clock must be from {low} to {high} MHz, not {self.clock_mhz:g}")
        uart = {"uart_name": "crossover", "with_uartbone": True, "uart_baudrate": baud} if baud else {}
        soc = self.base(sys_clk_freq=round(self.clock_mhz * 1e6), **_SOC, **uart)
        if not baud:
            soc.ethphy = self.phy(soc.platform.request("eth_clocks"), soc.platform.request("eth"))
            soc.add_etherbone(phy=soc.ethphy, ip_address=ip_address, **ETHERBONE)
        add_gpu(soc, self.config)
        return soc


TARGETS = {
    "ecpix-5": Target(
        config=Config.preset("ulx3s").replace(threads=4),
        clock_mhz=50,
        clock_range=(40, 100),
        base=lambda **options: lambdaconcept_ecpix5.BaseSoC(device="85F", **options),
        phy=lambda clocks, pads: LiteEthPHYRGMII(clocks, pads, rx_delay=0),
        programmer=("--board", "ecpix5"),
    ),
    # 75 MHz gives the DDR3 300 MHz, the least that its standard allows.
    "arty-a7": Target(
        config=Config.preset("ulx3s").replace(dcache_bytes=8192, dcache_ways=2, memory_banks=4),
        clock_mhz=75,
        clock_range=(50, 125),
        base=lambda **options: digilent_arty.BaseSoC(variant="a7-100", **options),
        phy=LiteEthPHYMII,
    ),
}
