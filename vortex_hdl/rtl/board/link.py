"""The serial link, through which a host reads and writes everything on a board."""

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .frames import FrameByte, FrameReceiver, FrameTransmitter
from .link_protocol import TAG_ONCE, Operation
from .uart import UartReceiver, UartTransmitter
from .word_bus import WordBus


class CommandRunner(wiring.Component):
    """Carries out the commands of each request, one access at a time, and makes the reply.

    A request that ends in the middle of a command is answered as far as it went.
    """

    request: In(stream.Signature(FrameByte))
    reply: Out(stream.Signature(FrameByte))
    bus: Out(WordBus)
    busy: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, reply, access = self.request, self.reply, self.bus.request
        tag, repeated = Signal(8), Signal()
        operation, further, final = Signal(2), Signal(16), Signal()
        word, filled = access.payload.data, Signal(range(5))
        m.d.comb += access.payload.write.eq(operation != Operation.READ)

        gathering, gathered = Signal(), filled[2]
        with m.If(gathering):
            m.d.comb += request.ready.eq(~gathered)
            with m.If(gathered):
                m.d.sync += filled.eq(0)
            with m.Elif(request.valid):
                m.d.sync += [word.eq(Cat(word[8:], request.payload.value)), filled.eq(filled + 1)]

        def gather_then(state: str) -> None:
            m.d.comb += gathering.eq(1)
            with m.If(gathered):
                m.next = state
            with m.Elif(request.valid & request.payload.end):
                m.next = "End"

        with m.FSM() as machine:
            with m.State("Idle"):
                m.d.comb += [request.ready.eq(reply.ready), reply.valid.eq(request.valid)]
                m.d.comb += reply.payload.value.eq(request.payload.value)
                with m.If(request.valid & reply.ready):
                    m.d.sync += [tag.eq(request.payload.value), filled.eq(0)]
                    m.d.sync += repeated.eq((request.payload.value == tag) & (tag & TAG_ONCE).any())
                    m.next = "Header"
            with m.State("Header"):
                m.d.sync += [operation.eq(word), access.payload.mask.eq(word[4:]), further.eq(word[16:])]
                gather_then("Address")
            with m.State("Address"):
                m.d.sync += access.payload.address.eq(word)
                gather_then("Next")
            with m.State("Next"):
                with m.If(access.payload.write):
                    gather_then("Access")
                with m.Else():
                    m.next = "Access"
            with m.State("Access"):
                skipped = repeated & access.payload.write
                m.d.comb += access.valid.eq(~skipped)
                with m.If(access.ready | skipped):
                    m.next = "Advance"
                    with m.If(~access.payload.write):
                        m.next = "Await"
                m.d.sync += final.eq(further == 0)
            with m.State("Await"), m.If(self.bus.response.valid):
                m.d.sync += word.eq(self.bus.response.payload)
                m.next = "Send"
            with m.State("Send"):
                m.d.comb += [reply.valid.eq(~gathered), reply.payload.value.eq(word)]
                with m.If(gathered):
                    m.d.sync += filled.eq(0)
                    m.next = "Advance"
                with m.Elif(reply.ready):
                    m.d.sync += [word.eq(Cat(word[8:], request.payload.value)), filled.eq(filled + 1)]
            with m.State("Advance"):
                m.d.sync += [access.payload.address.eq(access.payload.address + 1), further.eq(further - 1)]
                with m.If(final):
                    m.next = "Header"
                with m.Elif(operation == Operation.FILL):
                    m.next = "Access"
                with m.Else():
                    m.next = "Next"
            with m.State("End"):
                m.d.comb += [reply.valid.eq(1), reply.payload.end.eq(1)]
                with m.If(reply.ready):
                    m.next = "Idle"
        m.d.comb += self.busy.eq(~machine.ongoing("Idle"))
        return m


class SerialLink(wiring.Component):
    """Turns the frames on a serial line into accesses. `damaged` pulses for a frame that fails its check."""

    rx: In(1, init=1)
    tx: Out(1, init=1)
    bus: Out(WordBus)
    busy: Out(1)
    damaged: Out(1)

    def __init__(self, cycles_per_bit: float) -> None:
        self._cycles_per_bit = cycles_per_bit
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.receiver = receiver = UartReceiver(self._cycles_per_bit)
        m.submodules.requests = requests = FrameReceiver()
        m.submodules.runner = runner = CommandRunner()
        m.submodules.replies = replies = FrameTransmitter()
        m.submodules.transmitter = transmitter = UartTransmitter(self._cycles_per_bit)
        wiring.connect(m, receiver.bytes, requests.bytes)
        wiring.connect(m, requests.body, runner.request)
        wiring.connect(m, runner.bus, wiring.flipped(self.bus))
        wiring.connect(m, runner.reply, replies.body)
        wiring.connect(m, replies.bytes, transmitter.bytes)
        m.d.comb += [receiver.line.eq(self.rx), self.tx.eq(transmitter.line)]
        m.d.comb += [self.busy.eq(runner.busy), self.damaged.eq(requests.damaged)]
        return m
