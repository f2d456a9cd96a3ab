"""Builds an SoC of litex_sim, with both bridges and a GPU. The arguments are its kind and a directory."""

import shutil
import subprocess
import sys
from pathlib import Path

from liteeth.phy.model import LiteEthPHYModel
from litex.build.generic_platform import Pins, Subsignal
from litex.build.sim.config import SimConfig
from litex.soc.cores.uart import RS232PHYModel, UARTBone
from litex.tools.litex_sim import SimSoC
from migen import If, Signal

from tests.litex.simulation.network import SOC_ADDRESS, SOC_PORT
from tests.support import TINY
from vortex_hdl.litex import add_gpu
from vortex_hdl.litex.generation import generate
from vortex_hdl.litex.targets import ETHERBONE
from vortex_hdl.tools.toolsets import VERILATOR


def ddr3():
    """As the boards have it: VexRiscv, and a DDR3 of 16 bits whose controller is 128 wide."""
    soc = SimSoC(
        with_sdram=True, sdram_module="MT41K64M16", sdram_data_width=16, cpu_type="vexriscv", uart_name="sim",
        integrated_rom_size=0x20000, timer_uptime=True, l2_size=1024,
    )  # fmt: skip
    add_gpu(soc, TINY, host_bytes=1 << 19)
    add_phys(soc)
    soc.add_etherbone(phy=soc.ethphy, ip_address=SOC_ADDRESS, udp_port=SOC_PORT, **ETHERBONE)
    add_reset(soc)
    # Simulated time is dear.
    for setting in "NO_BOOT", "NO_CRC", "NO_DELAYS", "NO_PROMPT":
        soc.add_config(f"BIOS_{setting}")
    soc.constants |= {"MEMTEST_DATA_SIZE": 256, "MEMTEST_ADDR_SIZE": 256}
    return soc


def bare():
    """No CPU, a RAM on the bus, another name and mailbox, and Etherbone as LiteX has it by default."""
    soc = SimSoC(cpu_type=None, with_uart=False, integrated_main_ram_size=1 << 20)
    add_gpu(soc, TINY, name="gpu", mailbox=0xC000_0000)
    add_phys(soc)
    soc.add_etherbone(phy=soc.ethphy, ip_address=SOC_ADDRESS, udp_port=SOC_PORT)
    return soc


def add_phys(soc):
    pads = soc.platform.request("eth")
    soc.ethphy = LiteEthPHYModel(pads)
    soc.comb += pads.sink_ready.eq(1)

    widths = {"valid": 1, "ready": 1, "data": 8}
    signals = [
        Subsignal(f"{side}_{name}", Pins(n)) for side in ("source", "sink") for name, n in widths.items()
    ]
    soc.platform.add_extension([("bridge", 0, *signals)])
    soc.uartbone = UARTBone(RS232PHYModel(soc.platform.request("bridge")), soc.sys_clk_freq)
    soc.bus.add_master("uartbone", soc.uartbone.wishbone)


def add_reset(soc):
    """litex_sim resets only its CPU. A board resets everything, and this does so for the shortest time."""
    soc.crg.rst, resetting, phy = Signal(name="asked"), Signal(name="resetting"), soc.ethphy.crg
    soc.sync.por += resetting.eq(soc.crg.rst)
    soc.crg.comb += If(resetting, soc.crg.cd_sys.rst.eq(1))
    phy.comb += If(resetting, phy.cd_eth_rx.rst.eq(1), phy.cd_eth_tx.rst.eq(1))


def build(soc, directory):
    config = SimConfig()
    config.add_clocker("sys_clk", freq_hz=soc.sys_clk_freq)
    for pads in "bridge", "eth", *["serial"] * hasattr(soc, "uart"):
        config.add_module("sockets", pads)
    modules = directory / "modules"
    shutil.copytree(Path(__file__).with_name("sockets"), modules / "sockets", dirs_exist_ok=True)
    # LiteX always asks for waves and for debugging information, which would triple the build.
    (quiet := directory / "quiet.vlt").write_text('`verilator_config\ntracing_off -file "*"\n')
    soc.platform.sources.insert(0, (str(quiet), "verilog", "work"))
    generate(
        soc, directory, sim_config=config, opt_level="'O1 -g0'", jobs=1, extra_mods=["sockets"],
        extra_mods_path=str(modules),
    )  # fmt: skip
    # The system's compiler, since libevent and json-c are the system's.
    environment = VERILATOR.environment() | {
        "MAKEFLAGS": "CC=gcc CXX=g++ LINK=g++ AR=ar MODULES=clocker VM_PARALLEL_BUILDS=0",
    }
    subprocess.run(["bash", "-e", "build_sim.sh"], cwd=directory / "gateware", env=environment, check=True)


if __name__ == "__main__":
    build({"ddr3": ddr3, "bare": bare}[sys.argv[1]](), Path(sys.argv[2]))
