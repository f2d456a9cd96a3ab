"""Everything that a host can address over its link."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import NUMBER_FIELDS, Config, log2
from ..ports import ConsolePort, ControlPort
from .link_protocol import MAGIC, SPACE_SHIFT, BoardWord, Space, fingerprint
from .print_ring import PrintRing
from .word_bus import WordAccess, WordBus


class HostSpaces(wiring.Component):
    """Sends each access to its `Space`, and holds the words of Space.BOARD.

    The link makes one access at a time, and its address holds until a read is answered. It takes longer
    than SELECT_CYCLES to go from one command to the next.
    """

    link: In(WordBus)
    ram: Out(WordBus)
    control: Out(ControlPort())
    windows: Out(stream.Signature(WordAccess, always_ready=True))
    console: In(ConsolePort())
    session: Out(16)
    #: Clears `session`, as a reset would.
    end_session: In(1)

    def __init__(self, config: Config, *, clock_hz: float, ram_bytes: int, column_bits: int = 0) -> None:
        self._constants = {
            BoardWord.MAGIC: MAGIC,
            BoardWord.FINGERPRINT: fingerprint(),
            BoardWord.CLOCK_HZ: round(clock_hz),
            BoardWord.RAM_BYTES: ram_bytes,
            BoardWord.SDRAM_COLUMN_BITS: column_bits,
        } | dict(enumerate((int(getattr(config, spec.name)) for spec in NUMBER_FIELDS), BoardWord.CONFIG))
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, response, ram = self.link.request, self.link.response, self.ram.request
        access, space = request.payload, request.payload.address[SPACE_SHIFT:]

        # The RAM's request is a register, so the link sees it accepted and can go on at once.
        m.d.comb += request.ready.eq(~ram.valid)
        accepted = request.valid & request.ready
        with m.If(request.ready):
            m.d.sync += [ram.valid.eq(request.valid & (space == Space.RAM)), ram.payload.eq(access)]
        with m.Elif(ram.ready):
            m.d.sync += ram.valid.eq(0)

        held = ram.payload
        writing = {kind: Signal(name=f"writing_{kind.name.lower()}") for kind in Space if kind != Space.RAM}
        m.d.sync += [flag.eq(accepted & access.write & (space == kind)) for kind, flag in writing.items()]
        m.d.comb += [
            self.windows.valid.eq(writing[Space.WINDOWS]),
            self.windows.payload.eq(held),
            self.control.write.eq(writing[Space.GPU]),
            self.control.address.eq(held.address << 2),
            self.control.write_data.eq(held.data),
        ]
        board_word = self._board_words(m, held.address, held.data, writing[Space.BOARD])

        reading = Signal(2)
        m.d.sync += reading.eq(reading << 1 | accepted & ~access.write & (space != Space.RAM))
        m.d.sync += response.valid.eq(reading[-1] | self.ram.response.valid)
        register = Mux(space == Space.GPU, self.control.read_data, board_word)
        m.d.sync += response.payload.eq(Mux(reading[-1], register, self.ram.response.payload))
        return m

    def _board_words(self, m: Module, address: Value, value: Value, writing: Value) -> Value:
        """The word at the previous cycle's address."""
        m.submodules.print_ring = ring = PrintRing()
        wiring.connect(m, wiring.flipped(self.console), ring.console)
        m.d.comb += ring.index.eq(address)

        session, word = self.session, Signal(32)
        writable: dict[int, Signal] = {BoardWord.CONSOLE_TAKEN: ring.taken, BoardWord.SESSION: session}
        words = self._constants | writable | {BoardWord.CONSOLE_WRITTEN: ring.written}
        m.d.sync += word.eq(0)
        with m.Switch(address[: max(words).bit_length()]):
            for index, contents in words.items():
                with m.Case(index):
                    m.d.sync += word.eq(contents)
                    if index in writable:
                        with m.If(writing):
                            m.d.sync += writable[index].eq(value)
        with m.If(self.end_session):
            m.d.sync += session.eq(0)
        return Mux(address[log2(BoardWord.CONSOLE_RING)], ring.entry, word)
