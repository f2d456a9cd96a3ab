"""The GPU's place in an SoC: on its bus, among its interrupts, and at its RAM."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from litedram.common import LiteDRAMNativePort
from litedram.frontend.wishbone import LiteDRAMNative2Wishbone
from liteeth.frontend.etherbone import LiteEthEtherbone
from litex.build.sim import SimPlatform
from litex.build.yosys_nextpnr_toolchain import YosysNextPNRToolchain
from litex.gen import LiteXModule
from litex.soc.cores.uart import UARTCrossover
from litex.soc.integration.soc import SoC, SoCRegion
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRStorage
from migen import Signal

from ..config import Config, Sizes
from ..errors import InputError
from ..rtl.board.mailbox_protocol import DEFAULT_ADDRESS, MAILBOX_BYTES
from ..rtl.bus.sharing import MainRam
from ..rtl.lib.ram import RamStyle
from ..rtl.verilog import check_name
from .core import REGISTER_BYTES, GpuCore
from .verilog import verilog_file

#: A host's share of the RAM is a whole number of these.
_SHARE_BYTES = 1 << 16
#: Of a larger share, the window table cannot map all as one heap.
_LARGEST_DEFAULT_SHARE = 1 << 28
#: For so long a console that nobody reads may hold the BIOS up.
_CONSOLE_SECONDS = 1


def add_gpu(
    soc: Any, config: Config | None = None, *, name: str = "vortex", host_bytes: int | None = None,
    mailbox: int = DEFAULT_ADDRESS,
) -> GpuCore:  # fmt: skip
    """Gives `soc`, which must already have its main RAM, a GPU in its `sys` clock domain.

    `name` is that of the Verilog module, the bus region and the interrupt. A host that connects through a
    bridge finds the GPU at the address `mailbox`, and has the last `host_bytes` of the RAM.
    """
    config = Config() if config is None else config
    _check_soc(soc, config, name)
    _check_mailbox(soc, mailbox)
    region = soc.bus.regions["main_ram"]
    host_bytes = _checked_share(region.size, host_bytes)

    port = _dram_port(soc) if hasattr(soc, "sdram") else _bus_port(soc, name, region.origin)
    ram = MainRam(
        origin=region.origin, size=region.size, host_bytes=host_bytes, port_bytes=port.data_width // 8
    )
    config = config.replace(bus_bytes=min(Sizes(config).bus_bytes, ram.port_bytes))
    verilog = verilog_file(name, config, ram, soc.sys_clk_freq, _ram_style(soc.platform))
    soc.platform.add_source(str(verilog), copy=True)
    core = GpuCore(config, verilog, port, host_bytes=host_bytes)
    soc.add_module(name, core)
    soc.submodules += _EtherboneDepth(vars(soc).values(), core.etherbone_depth)
    _report_memory(soc, core)

    soc.bus.add_slave(f"{name}_mailbox", core.mailbox, SoCRegion(mailbox, MAILBOX_BYTES, cached=False))
    soc.bus.add_slave(name, core.registers, _register_region(soc, name))
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    # The CPU's headers, linker scripts and device tree follow `size`. The bus still decodes all of the RAM.
    region.size -= host_bytes
    share = SoCRegion(region.origin + region.size, host_bytes, cached=region.cached, linker=True)
    soc.bus.add_region(f"{name}_host", share)
    return core


class _EtherboneDepth(LiteXModule):
    """Waits until the SoC is finalised, since only then is it known what bridges are among its modules."""

    def __init__(self, modules: Iterable[Any], depth: Signal) -> None:
        self._modules, self._depth = modules, depth

    def do_finalize(self) -> None:
        bridges = [module for module in self._modules if isinstance(module, LiteEthEtherbone)]
        depths = [bridge.record.receiver.fifo.payload_fifo.depth for bridge in bridges]
        self.comb += self._depth.eq(min(depths, default=0))


class _DramState(LiteXModule):
    """LiteX's BIOS reports on the DRAM to these registers, in an SoC that has them as `ddrctrl`."""

    def __init__(self) -> None:
        self.init_done, self.init_error = CSRStorage(name="init_done"), CSRStorage(name="init_error")


def _report_memory(soc: Any, core: GpuCore) -> None:
    """A host must wait for the BIOS to set up a DRAM, and the BIOS prints before it does so."""
    if not hasattr(soc, "sdram"):
        soc.comb += core.memory_ready.eq(1)
        return
    if not hasattr(soc, "ddrctrl"):
        soc.add_module("ddrctrl", _DramState())
    soc.comb += core.memory_ready.eq(soc.ddrctrl.init_done.storage)
    soc.comb += core.memory_failed.eq(soc.ddrctrl.init_error.storage)
    if isinstance(getattr(soc, "uart", None), UARTCrossover) and not hasattr(soc.uart, "timer"):
        soc.uart.add_auto_tx_flush(soc.sys_clk_freq, timeout=_CONSOLE_SECONDS)


def _check_soc(soc: Any, config: Config, name: str) -> None:
    if not isinstance(soc, SoC) or not hasattr(soc, "cpu"):
        raise InputError(f"soc must be an SoC of LiteX whose SoCCore.__init__ has run, not {soc!r}")
    if not isinstance(config, Config):
        raise InputError(f"config must be a Config, such as Config.preset('vortex'), not {config!r}")
    check_name(name)
    if hasattr(soc, name) or name in soc.bus.regions:
        raise InputError(f"The SoC already has a {name!r}; give this GPU another name and mailbox")
    if soc.cpu.endianness != "little":
        raise InputError("The GPU is little-endian, and the SoC's CPU is not")
    if (region := soc.bus.regions.get("main_ram")) is None:
        raise InputError("The SoC has no main_ram; call add_gpu after add_sdram")
    if region.origin % region.size_pow2 or region.origin + region.size > 1 << 32:
        raise InputError(
            f"The SoC's main_ram at {region.origin:#x} must be aligned to its size, and end within 4 GiB"
        )


def _regions(soc: Any) -> dict[str, Any]:
    """Includes that of the CSRs, which LiteX adds last, at an address that it has not kept free."""
    return {"csr": SoCRegion(soc.mem_map["csr"], 4 << soc.csr.address_width, cached=False), **soc.bus.regions}


def _register_region(soc: Any, name: str) -> Any:
    if name in soc.mem_map:
        return SoCRegion(soc.mem_map[name], REGISTER_BYTES, cached=False)
    bus = copy(soc.bus)
    bus.regions = _regions(soc)
    return bus.alloc_region(name, REGISTER_BYTES, cached=False)


def _check_mailbox(soc: Any, address: int) -> None:
    if not isinstance(address, int) or address % MAILBOX_BYTES or not 0 < address < 1 << 32:
        raise InputError(
            f"mailbox must be a 32-bit address, a multiple of {MAILBOX_BYTES:#x}, not {address!r}"
        )
    remedy = "give add_gpu another `mailbox` address"
    for name, region in _regions(soc).items():
        if region.origin < address + MAILBOX_BYTES and address < region.origin + region.size_pow2:
            raise InputError(f"The SoC has {name} at {address:#x}; {remedy}")
    if soc.bus.io_regions_check and not soc.bus.check_region_is_io(SoCRegion(address, MAILBOX_BYTES)):
        spans = " or ".join(
            f"{io.origin:#x} to {io.origin + io.size - 1:#x}" for io in soc.bus.io_regions.values()
        )
        raise InputError(f"The CPU has its I/O from {spans}, and not at {address:#x}; {remedy}")


def _checked_share(ram_bytes: int, host_bytes: int | None) -> int:
    if ram_bytes < _SHARE_BYTES:
        raise InputError(f"The SoC's main_ram must have at least {_SHARE_BYTES:,} bytes, not {ram_bytes:,}")
    if host_bytes is None:
        return min(max(ram_bytes // 2 // _SHARE_BYTES, 1) * _SHARE_BYTES, _LARGEST_DEFAULT_SHARE)
    if not isinstance(host_bytes, int) or host_bytes % _SHARE_BYTES or not 0 < host_bytes <= ram_bytes:
        raise InputError(
            f"host_bytes must be a multiple of {_SHARE_BYTES:,}, from that to the RAM's {ram_bytes:,} bytes, "
            f"not {host_bytes!r}"
        )
    return host_bytes


def _dram_port(soc: Any) -> Any:
    """As wide as the controller, or a word if that is narrower."""
    width = soc.sdram.crossbar.controller.data_width
    if width & (width - 1):
        raise InputError(f"LiteDRAM's width must be a power of two, not {width} bits")
    return soc.sdram.crossbar.get_port(data_width=max(width, 32))


def _bus_port(soc: Any, name: str, origin: int) -> Any:
    """For a RAM that is not LiteDRAM's, and so is reached over the SoC's bus."""
    port, bus = LiteDRAMNativePort("both", address_width=30, data_width=32), wishbone.Interface()
    soc.add_module(f"{name}_master", LiteDRAMNative2Wishbone(port, bus, base_address=origin))
    soc.bus.add_master(name, bus)
    return port


def _ram_style(platform: Any) -> RamStyle:
    """Only Yosys and Verilator take packed RAMs. A LUT of Xilinx's holds four times what others' do."""
    packed = isinstance(platform, SimPlatform) or isinstance(platform.toolchain, YosysNextPNRToolchain)
    return RamStyle(packed=packed, deepest_lut_ram=128 if platform.device.lower().startswith("xc") else 32)
