"""The GPU as a block of an SoC, before a bus is chosen."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...isa.control import COUNTER_CYCLES, SELECT_CYCLES
from ..board.print_ring import ENTRY_BITS, console_entry
from ..lib.bits import gate
from ..lib.fifo import Fifo
from .register_port import RegisterPort
from .registers import CONSOLE_VALID, Interrupt, SocRegister
from .relocation import RelocatedPort, Relocation

_CONSOLE_DEPTH = 16


class Peripheral(wiring.Component):
    """Adds the `SocRegister`s to a GPU, and hides the timing of its control port.

    A write is not done until the registers have followed it, and after a run accesses wait until the counters
    are exact, as does the DONE interrupt. The windows apply only while `relocating`.
    """

    def __init__(self, gpu: Any) -> None:
        self._gpu, self._bus_bytes = gpu, len(gpu.memory.request.mask)
        super().__init__({
            "registers": In(RegisterPort), "memory": Out(RelocatedPort(self._bus_bytes)), "irq": Out(1),
            "relocating": In(1, init=1),
        })  # fmt: skip

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.gpu = gpu = self._gpu
        m.submodules.relocation = relocation = Relocation(self._bus_bytes)
        wiring.connect(m, gpu.memory, relocation.gpu)
        wiring.connect(m, relocation.memory, wiring.flipped(self.memory))

        settling = Signal(range(COUNTER_CYCLES + 1))
        m.d.sync += settling.eq(Mux(gpu.busy, COUNTER_CYCLES, settling - settling.any()))

        # An access acts in step 1, and is done in step 2 if it reads.
        port, step = self.registers, Signal(range(SELECT_CYCLES + 3))
        m.d.comb += port.done.eq(step == Mux(port.write, SELECT_CYCLES + 2, 2))
        with m.If(port.done):
            m.d.sync += step.eq(0)
        with m.Elif(step.any() | port.valid & (gpu.busy | ~settling.any())):
            m.d.sync += step.eq(step + 1)
        writing, reading = (step == 1) & port.write, (step == 1) & ~port.write
        address, ours = port.address & ~3, port.address[len(gpu.control.address)]
        m.d.comb += [
            gpu.control.address.eq(address),
            gpu.control.write.eq(writing & ~ours),
            gpu.control.write_data.eq(port.write_data),
            relocation.enabled.eq(self.relocating),
            relocation.address.eq(address),
            relocation.write.eq(writing),
            relocation.write_data.eq(port.write_data),
        ]
        own_word = self._own_registers(m, address, writing, reading, finishing=settling == 1)
        m.d.comb += port.read_data.eq(Mux(ours, own_word, gpu.control.read_data))
        return m

    def _own_registers(
        self, m: Module, address: Value, writing: Value, reading: Value, *, finishing: Value
    ) -> Value:
        gpu, value = self._gpu, self.registers.write_data
        m.submodules.console = console = Fifo(ENTRY_BITS, _CONSOLE_DEPTH)
        done, enabled, discarding = Signal(), Signal(len(Interrupt), init=Interrupt.DONE.value), Signal()
        m.d.comb += [
            console.input.valid.eq(gpu.console.valid & ~discarding),
            console.input.payload.eq(console_entry(gpu.console)),
            gpu.console.ready.eq(console.input.ready | discarding),
        ]
        pending = gate(done, Interrupt.DONE.value) | gate(console.output.valid, Interrupt.CONSOLE.value)
        m.d.sync += self.irq.eq((pending & enabled).any())

        word = Signal(32)
        m.d.sync += word.eq(0)
        with m.Switch(address):
            with m.Case(SocRegister.INTERRUPT_STATUS):
                m.d.sync += word.eq(pending)
                with m.If(writing & (value & Interrupt.DONE.value).any()):
                    m.d.sync += done.eq(0)
            for register, contents in (
                (SocRegister.INTERRUPT_ENABLE, enabled), (SocRegister.CONSOLE_DISCARD, discarding),
            ):  # fmt: skip
                with m.Case(register):
                    m.d.sync += word.eq(contents)
                    with m.If(writing):
                        m.d.sync += contents.eq(value)
            with m.Case(SocRegister.CONSOLE):
                m.d.comb += console.output.ready.eq(reading)
                with m.If(console.output.valid):
                    m.d.sync += word.eq(CONSOLE_VALID | console.output.payload)
        with m.If(gpu.busy | finishing):
            m.d.sync += done.eq(~gpu.busy)
        return word
