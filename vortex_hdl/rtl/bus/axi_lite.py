"""The registers as an AXI4-Lite slave."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .register_port import RegisterPort
from .registers import CONTROL_ADDRESS_BITS

#: As the master sees it.
AxiLite = wiring.Signature({
    "awaddr": Out(CONTROL_ADDRESS_BITS), "awprot": Out(3), "awvalid": Out(1), "awready": In(1),
    "wdata": Out(32), "wstrb": Out(4), "wvalid": Out(1), "wready": In(1),
    "bresp": In(2), "bvalid": In(1), "bready": Out(1),
    "araddr": Out(CONTROL_ADDRESS_BITS), "arprot": Out(3), "arvalid": Out(1), "arready": In(1),
    "rdata": In(32), "rresp": In(2), "rvalid": In(1), "rready": Out(1),
})  # fmt: skip

_SLAVE_ERROR = 0b10


class AxiLiteSlave(wiring.Component):
    """Serves one access at a time, reads and writes in turn. A write of part of a word gets SLVERR."""

    bus: In(AxiLite)
    registers: Out(RegisterPort)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, registers = self.bus, self.registers
        wrote_last = registers.write
        write_offered = Signal()
        m.d.comb += write_offered.eq(bus.awvalid & bus.wvalid)
        with m.FSM():
            with m.State("Idle"):
                with m.If(write_offered & ~(wrote_last & bus.arvalid)):
                    m.next = "Take write"
                with m.Elif(bus.arvalid):
                    m.next = "Take read"
            with m.State("Take write"):
                m.d.comb += [bus.awready.eq(1), bus.wready.eq(1)]
                m.d.sync += [registers.write.eq(1), registers.address.eq(bus.awaddr)]
                m.d.sync += registers.write_data.eq(bus.wdata)
                m.d.sync += bus.bresp.eq(Mux(bus.wstrb.all(), 0, _SLAVE_ERROR))
                m.next = "Answer"
                with m.If(bus.wstrb.all()):
                    m.next = "Access"
            with m.State("Take read"):
                m.d.comb += bus.arready.eq(1)
                m.d.sync += [registers.write.eq(0), registers.address.eq(bus.araddr)]
                m.next = "Access"
            with m.State("Access"):
                m.d.comb += registers.valid.eq(1)
                m.d.sync += bus.rdata.eq(registers.read_data)
                with m.If(registers.done):
                    m.next = "Answer"
            with m.State("Answer"):
                m.d.comb += [bus.bvalid.eq(registers.write), bus.rvalid.eq(~registers.write)]
                with m.If(Mux(registers.write, bus.bready, bus.rready)):
                    m.next = "Idle"
        return m
