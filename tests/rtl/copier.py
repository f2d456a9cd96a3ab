"""A stand-in with the GPU's ports, for tests of what surrounds it that would gain nothing from its size."""

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from vortex_hdl.isa.control import Command, Register, Status
from vortex_hdl.rtl.lib.fifo import Fifo
from vortex_hdl.rtl.ports import ConsolePort, ControlPort, MemoryPort

WORDS = 1024


class Copier(wiring.Component):
    """Copies WORDS words from START_ADDRESS to ARGUMENT, and prints the low byte of each as it goes.

    EXIT_CODE counts the runs since reset, and a bus error sets bit 8 of it.
    """

    busy: Out(1)
    control: In(ControlPort())
    memory: Out(MemoryPort(4))
    console: Out(ConsolePort())

    def __init__(self, config=None):
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        control, request, response = self.control, self.memory.request, self.memory.response
        source, target, cycles = Signal(32), Signal(32), Signal(32)
        unread, unwritten, runs, failed = (
            Signal(range(WORDS + 1)),
            Signal(range(WORDS + 1)),
            Signal(8),
            Signal(),
        )
        m.submodules.words = words = Fifo(32, 4)

        passing = response.valid & words.input.ready & self.console.ready
        m.d.comb += [
            self.console.valid.eq(response.valid & words.input.ready),
            self.console.byte.eq(response.data),
            self.console.core.eq(17),
            self.console.warp.eq(33),
            self.console.lane.eq(18),
            response.ready.eq(passing),
            words.input.valid.eq(passing),
            words.input.payload.eq(response.data),
            request.mask.eq(0xF),
            self.busy.eq(unwritten.any() | self.memory.writes_pending),
        ]
        with m.If(request.valid):
            with m.If(request.ready):
                m.d.sync += [request.valid.eq(0), unwritten.eq(unwritten - request.write)]
        with m.Elif(words.output.valid):
            m.d.comb += words.output.ready.eq(1)
            m.d.sync += [request.valid.eq(1), request.write.eq(1), request.data.eq(words.output.payload)]
            m.d.sync += [request.address.eq(target), target.eq(target + 4)]
        with m.Elif(unread.any() & (unwritten - unread < 12)):
            m.d.sync += [request.valid.eq(1), request.write.eq(0), unread.eq(unread - 1)]
            m.d.sync += [request.address.eq(source), source.eq(source + 4)]

        m.d.sync += [cycles.eq(cycles + self.busy), control.read_data.eq(0)]
        m.d.sync += failed.eq(failed | self.memory.write_error | response.valid & response.error)
        with m.Switch(control.address):
            for register, value in ((Register.START_ADDRESS, source), (Register.ARGUMENT, target)):
                with m.Case(register):
                    m.d.sync += control.read_data.eq(value)
                    with m.If(control.write):
                        m.d.sync += value.eq(control.write_data)
            with m.Case(Register.COMMAND), m.If(control.write & (control.write_data == Command.START)):
                m.d.sync += [
                    unread.eq(WORDS),
                    unwritten.eq(WORDS),
                    runs.eq(runs + 1),
                    cycles.eq(0),
                    failed.eq(0),
                ]
            for register, value in (
                (Register.STATUS, self.busy | Status.EXIT_WRITTEN.value),
                (Register.EXIT_CODE, runs | failed << 8),
                (Register.CYCLES, cycles),
            ):
                with m.Case(register):
                    m.d.sync += control.read_data.eq(value)
        return m
