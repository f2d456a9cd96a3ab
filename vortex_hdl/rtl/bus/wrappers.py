"""The top modules for other people's SoCs."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .axi_lite import AxiLite, AxiLiteSlave
from .axi_master import AxiMaster, axi4_signature
from .peripheral import Peripheral
from .wishbone import SlavePorts, WishboneMaster, WishboneSlave, master_ports


class Axi4Gpu(wiring.Component):
    """A GPU with an AXI4 master as wide as its memory port, an AXI4-Lite slave and an interrupt."""

    def __init__(self, gpu: Any) -> None:
        self._gpu, self._bus_bytes = gpu, len(gpu.memory.request.mask)
        super().__init__(
            {"m_axi": Out(axi4_signature(self._bus_bytes)), "s_axil": In(AxiLite), "irq": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        master, slave = AxiMaster(self._bus_bytes), AxiLiteSlave()
        return _assemble(self._gpu, (master, self.m_axi), (slave, self.s_axil), self.irq)


class WishboneGpu(wiring.Component):
    """A GPU with a Wishbone master as wide as its memory port, a 32-bit slave and an interrupt."""

    def __init__(self, gpu: Any) -> None:
        self._gpu, self._bus_bytes = gpu, len(gpu.memory.request.mask)
        super().__init__({"wbm": Out(master_ports(self._bus_bytes)), "wbs": Out(SlavePorts), "irq": Out(1)})

    def elaborate(self, platform: object) -> Module:
        master, slave = WishboneMaster(self._bus_bytes), WishboneSlave()
        return _assemble(self._gpu, (master, self.wbm), (slave, self.wbs), self.irq)


def _assemble(gpu: Any, master: tuple[Any, Any], slave: tuple[Any, Any], irq: Any) -> Module:
    """`master` and `slave` are each a bridge, and the ports that its bus goes to."""
    m = Module()
    m.submodules.peripheral = peripheral = Peripheral(gpu)
    for name, (bridge, ports) in {"master": master, "slave": slave}.items():
        m.submodules[name] = bridge
        wiring.connect(m, bridge.bus, wiring.flipped(ports))
    wiring.connect(m, peripheral.memory, master[0].memory)
    wiring.connect(m, slave[0].registers, peripheral.registers)
    m.d.comb += irq.eq(peripheral.irq)
    return m
