"""A serial port: 8 data bits, no parity, one stop bit."""

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

_PHASE_BITS = 16


def _phase_step(cycles_per_bit: float) -> int:
    """Bits are timed by a phase that overflows, so the clock need be no multiple of the baud rate."""
    if not 4 <= cycles_per_bit <= 2000:
        raise ValueError(f"A bit must last from 4 to 2,000 cycles, not {cycles_per_bit:g}")
    return round((1 << _PHASE_BITS) / cycles_per_bit)


class UartReceiver(wiring.Component):
    """Gives each byte for one cycle, in the middle of its stop bit. `line` may be asynchronous."""

    line: In(1, init=1)
    bytes: Out(stream.Signature(8, always_ready=True))

    def __init__(self, cycles_per_bit: float) -> None:
        self._step = _phase_step(cycles_per_bit)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        synchronizer = Signal(2, init=0b11)
        m.d.sync += synchronizer.eq(Cat(self.line, synchronizer))
        line = synchronizer[-1]

        phase = Signal(_PHASE_BITS + 1)
        remaining = Signal(range(11))
        m.d.sync += [phase.eq(phase[:-1] + self._step), self.bytes.valid.eq(0)]
        with m.If(remaining == 0):
            # Seeing the start bit, and then the overflow, takes a cycle and a half on average.
            m.d.sync += phase.eq((1 << _PHASE_BITS - 1) + self._step * 3 // 2)
            with m.If(~line):
                m.d.sync += remaining.eq(10)
        with m.Elif(phase[-1]):
            m.d.sync += remaining.eq(remaining - 1)
            with m.If(remaining == 1):
                m.d.sync += self.bytes.valid.eq(line)
            with m.Else():
                m.d.sync += self.bytes.payload.eq(Cat(self.bytes.payload[1:], line))
            with m.If((remaining == 10) & line):
                m.d.sync += remaining.eq(0)
        return m


class UartTransmitter(wiring.Component):
    """Sends bytes back to back."""

    bytes: In(stream.Signature(8))
    line: Out(1, init=1)

    def __init__(self, cycles_per_bit: float) -> None:
        self._step = _phase_step(cycles_per_bit)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        phase = Signal(_PHASE_BITS + 1)
        m.d.sync += phase.eq(phase[:-1] + self._step)

        # The stop bit leads the zeros in, so the register is empty once that has gone out.
        shifter = Signal(9)
        m.d.comb += self.bytes.ready.eq(phase[-1] & (shifter == 0))
        with m.If(phase[-1]):
            with m.If(shifter != 0):
                m.d.sync += Cat(self.line, shifter).eq(shifter)
            with m.Elif(self.bytes.valid):
                m.d.sync += [self.line.eq(0), shifter.eq(Cat(self.bytes.payload, 1))]
        return m
