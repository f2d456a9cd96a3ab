"""The GPU as a module of Migen."""

from pathlib import Path
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourceLevel
from migen import Cat, ClockSignal, Constant, Instance, ResetSignal, Signal

from ..config import Config
from ..rtl.board.mailbox_protocol import MAILBOX_BYTES
from ..rtl.bus.registers import CONTROL_ADDRESS_BITS

REGISTER_BYTES = 1 << CONTROL_ADDRESS_BITS


class GpuCore(LiteXModule):
    """An instance of `rtl.bus.litex.LitexGpu`, whose Verilog is in a file of the module's name.

    `port` is a native port of LiteDRAM. Whoever makes this drives `memory_ready` and `memory_failed`.
    """

    def __init__(self, config: Config, verilog: Path, port: Any, *, host_bytes: int) -> None:
        self.config, self.host_bytes = config, host_bytes
        self.registers, self.mailbox = wishbone.Interface(), wishbone.Interface()
        self.memory_ready, self.memory_failed = Signal(name="memory_ready"), Signal(name="memory_failed")
        self.etherbone_depth = Signal(16, name="etherbone_depth")
        self.ev = EventManager()
        self.ev.gpu = EventSourceLevel(name="gpu", description="The GPU's own INTERRUPT_STATUS says why.")
        self.ev.finalize()

        # LiteX's reset may last one cycle, and the GPU needs two.
        was_reset = Signal(name="was_reset", reset=1)
        self.sync += was_reset.eq(0)
        self.specials += Instance(
            verilog.stem, name=f"{verilog.stem}_gpu", i_clk=ClockSignal(), i_rst=ResetSignal() | was_reset,
            o_irq=self.ev.gpu.trigger, i_memory_ready=self.memory_ready, i_memory_failed=self.memory_failed,
            i_etherbone_depth=self.etherbone_depth,
            **self._slave("registers", self.registers, REGISTER_BYTES),
            **self._slave("mailbox", self.mailbox, MAILBOX_BYTES),
            **self._master(port),
        )  # fmt: skip

    def _slave(self, prefix: str, bus: Any, size: int) -> dict[str, Any]:
        """LiteX's masters wait for ACK even beside ERR."""
        done = Signal(name=f"{prefix}_done")
        self.comb += bus.ack.eq(done | bus.err)
        address = Cat(Constant(0, 2), bus.adr)[: (size - 1).bit_length()]
        inputs = {"adr": address, "dat": bus.dat_w}
        inputs |= {name: getattr(bus, name) for name in ("sel", "we", "cyc", "stb")}
        outputs = {"dat": bus.dat_r, "ack": done, "err": bus.err}
        return {
            f"{way}_{prefix}_{name}_{way}": value
            for way, ports in (("i", inputs), ("o", outputs))
            for name, value in ports.items()
        }

    def _master(self, port: Any) -> dict[str, Any]:
        address = Signal(32, name="dram_address")
        self.comb += [port.cmd.addr.eq(address), port.rdata.ready.eq(1)]
        return {
            "o_dram_cmd_valid": port.cmd.valid, "i_dram_cmd_ready": port.cmd.ready,
            "o_dram_cmd_we": port.cmd.we, "o_dram_cmd_addr": address,
            "o_dram_wdata_valid": port.wdata.valid, "i_dram_wdata_ready": port.wdata.ready,
            "o_dram_wdata_we": port.wdata.we, "o_dram_wdata_data": port.wdata.data,
            "i_dram_rdata_valid": port.rdata.valid, "i_dram_rdata_data": port.rdata.data,
        }  # fmt: skip
