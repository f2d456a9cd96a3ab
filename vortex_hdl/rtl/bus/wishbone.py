"""The GPU's memory port as a Wishbone master, and its registers as a slave: B4 classic, byte addresses."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..lib.fifo import Fifo
from .bursts import BurstFinder, request_layout
from .register_port import RegisterPort
from .registers import CONTROL_ADDRESS_BITS
from .relocation import RelocatedPort

_CLASSIC, _INCREMENTING, _END_OF_BURST = 0b000, 0b010, 0b111

SlavePorts = wiring.Signature({
    "adr_i": In(CONTROL_ADDRESS_BITS), "dat_i": In(32), "sel_i": In(4), "we_i": In(1), "cyc_i": In(1),
    "stb_i": In(1), "dat_o": Out(32), "ack_o": Out(1), "err_o": Out(1),
})  # fmt: skip


def master_ports(bus_bytes: int) -> wiring.Signature:
    return wiring.Signature({
        "adr_o": Out(32), "dat_o": Out(8 * bus_bytes), "sel_o": Out(bus_bytes), "we_o": Out(1),
        "cyc_o": Out(1), "stb_o": Out(1), "cti_o": Out(3), "bte_o": Out(2),
        "dat_i": In(8 * bus_bytes), "ack_i": In(1), "err_i": In(1),
    })  # fmt: skip


class WishboneMaster(wiring.Component):
    """Marks consecutive reads as a linear burst, which a slave may use or ignore.

    CYC falls for a cycle after each burst or single access, so that an arbiter can serve other masters.
    """

    def __init__(self, bus_bytes: int) -> None:
        self._bus_bytes = bus_bytes
        super().__init__({"memory": In(RelocatedPort(bus_bytes)), "bus": Out(master_ports(bus_bytes))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, memory = self.bus, self.memory
        m.submodules.finder = finder = BurstFinder(self._bus_bytes)
        m.submodules.results = results = Fifo(data.StructLayout({"data": len(bus.dat_i), "error": 1}), 2)
        wiring.connect(m, wiring.flipped(memory.request), finder.request)

        beat, access = finder.beats, Signal(request_layout(self._bus_bytes), reset_less=True)
        answered = bus.stb_o & (bus.ack_i | bus.err_i)
        continuing = bus.cti_o == _INCREMENTING
        m.d.comb += beat.ready.eq(~bus.cyc_o | answered & continuing)
        with m.If(beat.ready):
            m.d.sync += [bus.cyc_o.eq(beat.valid), access.eq(beat.payload)]
            ending = Mux(bus.cyc_o, _END_OF_BURST, _CLASSIC)
            m.d.sync += bus.cti_o.eq(Mux(finder.last | beat.payload.write, ending, _INCREMENTING))
        with m.Elif(answered):
            m.d.sync += bus.cyc_o.eq(0)

        m.d.comb += [
            # Only this access can fill the queue, so STB stays high once it has risen.
            bus.stb_o.eq(bus.cyc_o & (access.write | results.input.ready)),
            bus.adr_o.eq(access.address),
            bus.dat_o.eq(access.data),
            bus.we_o.eq(access.write),
            bus.sel_o.eq(Mux(access.write, access.mask, -1)),
            results.input.valid.eq(answered & ~access.write),
            results.input.payload.data.eq(bus.dat_i),
            results.input.payload.error.eq(bus.err_i),
            memory.response.valid.eq(results.output.valid),
            memory.response.data.eq(results.output.payload.data),
            memory.response.error.eq(results.output.payload.error),
            results.output.ready.eq(memory.response.ready),
        ]
        m.d.sync += memory.write_error.eq(bus.stb_o & bus.err_i & access.write)
        m.d.sync += memory.write_error_address.eq(access.address)
        inside = beat.valid & beat.payload.write | bus.cyc_o & access.write
        m.d.comb += memory.writes_pending.eq(inside | memory.write_error)
        return m


class WishboneSlave(wiring.Component):
    """A write of part of a word gets ERR. An access that its master abandons is finished, unanswered."""

    bus: Out(SlavePorts)
    registers: Out(RegisterPort)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, registers = self.bus, self.registers
        selected, wanted = bus.cyc_i & bus.stb_i, Signal()
        m.d.sync += [bus.ack_o.eq(0), bus.err_o.eq(0), bus.dat_o.eq(registers.read_data)]
        with m.If(registers.valid):
            m.d.sync += wanted.eq(wanted & selected)
            with m.If(registers.done):
                m.d.sync += [registers.valid.eq(0), bus.ack_o.eq(wanted & selected)]
        with m.Elif(selected & ~bus.ack_o & ~bus.err_o):
            partial = bus.we_i & ~bus.sel_i.all()
            m.d.sync += [registers.valid.eq(~partial), bus.err_o.eq(partial), wanted.eq(1)]
            m.d.sync += [registers.write.eq(bus.we_i), registers.address.eq(bus.adr_i)]
            m.d.sync += registers.write_data.eq(bus.dat_i)
        return m
