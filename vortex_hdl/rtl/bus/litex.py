"""The top module for a LiteX SoC. `docs/litex.md` has its diagram."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..board.host_spaces import HostSpaces
from ..board.mailbox import Mailbox
from ..board.mailbox_protocol import MAILBOX_BYTES, MailboxStatus
from ..board.ram_arbiter import READS_IN_FLIGHT, RamArbiter
from ..board.system import connect_memory
from ..lib.bits import gate
from .litedram import NativeMaster, Widener, native_port
from .peripheral import Peripheral
from .sharing import MainRam, SharedGpu, SharedWindowTable
from .wishbone import SlavePorts, WishboneSlave


class LitexGpu(wiring.Component):
    """A GPU with a CPU's registers and a host's mailbox, both Wishbone slaves, and a port on LiteDRAM.

    The GPU's memory port may be no wider than the RAM's. A host has no session until `memory_ready`.
    """

    def __init__(self, gpu: Any, config: Config, ram: MainRam, *, clock_hz: float) -> None:
        self._gpu, self._config, self._ram, self._clock_hz = gpu, config, ram, clock_hz
        mailbox = wiring.Signature({**SlavePorts.members, "adr_i": In(log2(MAILBOX_BYTES))})
        super().__init__({
            "registers": Out(SlavePorts), "mailbox": Out(mailbox), "dram": Out(native_port(ram.port_bytes)),
            "irq": Out(1), "memory_ready": In(1), "memory_failed": In(1), "etherbone_depth": In(16),
        })  # fmt: skip

    def elaborate(self, platform: object) -> Module:
        m = Module()
        shared = SharedGpu(self._gpu)
        m.submodules.peripheral = peripheral = Peripheral(shared)
        m.submodules.spaces = spaces = HostSpaces(
            self._config, clock_hz=self._clock_hz, ram_bytes=self._ram.host_bytes
        )
        self._serve_cpu(m, shared, peripheral)
        self._serve_host(m, shared, spaces)
        self._reach_ram(m, shared, peripheral, spaces)
        return m

    def _serve_cpu(self, m: Module, shared: SharedGpu, peripheral: Peripheral) -> None:
        """An access to any register takes the GPU from a host, and waits until it has."""
        m.submodules.slave = slave = WishboneSlave()
        wiring.connect(m, slave.bus, wiring.flipped(self.registers))
        wiring.connect(m, slave.registers, peripheral.registers)
        with m.If(shared.hosted):
            m.d.comb += [peripheral.registers.valid.eq(0), peripheral.relocating.eq(0)]
        m.d.comb += [shared.wants.eq(slave.registers.valid), self.irq.eq(peripheral.irq)]

    def _serve_host(self, m: Module, shared: SharedGpu, spaces: HostSpaces) -> None:
        m.submodules.mailbox = mailbox = Mailbox()
        wiring.connect(m, mailbox.bus, spaces.link)
        wiring.connect(m, spaces.control, shared.host_control)
        wiring.connect(m, shared.host_console, spaces.console)
        m.d.comb += [
            shared.session.eq(spaces.session.any()),
            spaces.end_session.eq(shared.evicts | ~self.memory_ready),
            mailbox.etherbone_depth.eq(self.etherbone_depth),
            mailbox.status.eq(
                gate(self.memory_ready, MailboxStatus.MEMORY_READY.value)
                | gate(self.memory_failed, MailboxStatus.MEMORY_FAILED.value)
                | gate(shared.busy, MailboxStatus.CPU_RUNNING.value)
            ),
        ]

        # An access is held in step 1, has its word in step 2, and is acknowledged in step 3.
        bus, step = self.mailbox, Signal(2)
        m.d.sync += [
            step.eq(Mux(bus.cyc_i & bus.stb_i, step + 1, 0)),
            mailbox.address.eq(bus.adr_i[2:]),
            mailbox.write.eq(bus.cyc_i & bus.stb_i & bus.we_i & bus.sel_i.all() & (step == 0)),
            mailbox.write_data.eq(bus.dat_i),
            bus.dat_o.eq(mailbox.read_data),
        ]
        m.d.comb += bus.ack_o.eq(step == 3)

    def _reach_ram(self, m: Module, shared: SharedGpu, peripheral: Peripheral, spaces: HostSpaces) -> None:
        ram, bus_bytes = self._ram, len(peripheral.memory.request.mask)
        m.submodules.windows = windows = SharedWindowTable(ram, bus_bytes)
        m.submodules.host_widener = host_widener = Widener(4, bus_bytes, reads=2)
        m.submodules.arbiter = arbiter = RamArbiter(bus_bytes, full_rate=True)
        m.submodules.widener = widener = Widener(bus_bytes, ram.port_bytes, reads=READS_IN_FLIGHT)
        m.submodules.master = master = NativeMaster(ram.port_bytes)

        wiring.connect(m, spaces.windows, windows.update)
        wiring.connect(m, spaces.ram, host_widener.narrow)
        m.d.comb += host_widener.narrow.request.payload.address.eq(
            ram.host_word(spaces.ram.request.payload.address)
        )
        wiring.connect(m, host_widener.wide, arbiter.host)
        connect_memory(m, peripheral.memory, windows, arbiter)
        wiring.connect(m, arbiter.ram, widener.narrow)
        wiring.connect(m, widener.wide, master.bus)
        wiring.connect(m, master.port, wiring.flipped(self.dram))
        m.d.comb += windows.hosted.eq(shared.hosted)
        # The CPU has a port of its own, so a run lasts until its writes have reached the DRAM.
        with m.If(master.writes_pending):
            m.d.comb += peripheral.memory.writes_pending.eq(1)
