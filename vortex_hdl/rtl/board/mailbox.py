"""The link through which a host reaches a GPU across a bus bridge. `mailbox_protocol` has its layout."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import crc, stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from ..lib.ram import Ram
from .frames import FrameByte
from .link import CommandRunner
from .link_protocol import CRC_BYTES, DELIMITER, ESCAPE, ESCAPE_FLIP
from .mailbox_protocol import BUFFER_WORDS, DOORBELL, MAILBOX_MAGIC, SEQUENCE_BITS, MailboxStatus, MailboxWord
from .word_bus import WordBus

_SEQUENCE_BYTES = SEQUENCE_BITS // 8


class RequestBuffer(wiring.Component):
    """While `reading`, gives its bytes from the first, one a cycle and without their escapes."""

    write: In(1)
    address: In(range(BUFFER_WORDS))
    write_data: In(32)
    reading: In(1)
    bytes: Out(stream.Signature(FrameByte))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = Ram(32, BUFFER_WORDS)
        position, lane, fetched, escaped = Signal(range(4 * BUFFER_WORDS)), Signal(2), Signal(), Signal()
        advancing, byte, output = Signal(), Signal(8), self.bytes
        m.d.comb += [
            advancing.eq(~output.valid | output.ready),
            ram.write_enable.eq(self.write),
            ram.write_address.eq(self.address),
            ram.write_data.eq(self.write_data),
            ram.read_enable.eq(advancing),
            ram.read_address.eq(position[2:]),
            byte.eq(ram.read_data.word_select(lane, 8)),
        ]
        with m.If(~self.reading):
            m.d.sync += [position.eq(0), fetched.eq(0), escaped.eq(0), output.valid.eq(0)]
        with m.Elif(advancing):
            m.d.sync += [position.eq(position + 1), lane.eq(position), fetched.eq(1)]
            m.d.sync += [escaped.eq(fetched & (byte == ESCAPE)), output.valid.eq(fetched & (byte != ESCAPE))]
            m.d.sync += output.payload.value.eq(byte ^ Mux(escaped, ESCAPE_FLIP, 0))
            m.d.sync += output.payload.end.eq(byte == DELIMITER)
        return m


class Mailbox(wiring.Component):
    """Reads a request twice: to check its CRC and its number, and then to carry it out.

    So none is carried out twice or after a later one, and its reply can be read again and again.
    `read_data` answers the previous cycle's `address`, which numbers a word.
    """

    address: In(range(2 * BUFFER_WORDS))
    write: In(1)
    write_data: In(32)
    read_data: Out(32)
    #: The bits of MailboxStatus that others know.
    status: In(len(MailboxStatus))
    etherbone_depth: In(16)
    bus: Out(WordBus)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.requests = requests = RequestBuffer()
        m.submodules.replies = replies = Ram(32, BUFFER_WORDS, granularity=8)
        m.submodules.runner = runner = CommandRunner()
        m.submodules.checksum = checksum = crc.catalog.CRC32_ISO_HDLC(data_width=8).create()
        wiring.connect(m, runner.bus, wiring.flipped(self.bus))

        request, reply = requests.bytes, runner.reply
        sequence, offered, count = Signal(SEQUENCE_BITS), Signal(SEQUENCE_BITS), Signal(range(CRC_BYTES))
        position, storing = Signal(range(4 * BUFFER_WORDS)), Signal()
        m.d.comb += [
            replies.write_enable.eq(storing << position[:2]),
            replies.write_address.eq(position[2:]),
            replies.write_data.eq(checksum.data.replicate(4)),
            checksum.data.eq(request.payload.value),
            runner.request.payload.eq(request.payload),
            reply.ready.eq(1),
        ]
        m.d.sync += position.eq(position + storing)

        with m.FSM() as machine:
            with m.State("Idle"):
                m.d.comb += [requests.write.eq(self.write & ~self.address[-1]), checksum.start.eq(1)]
                m.d.sync += count.eq(0)
                with m.If(requests.write & (self.write_data == DOORBELL)):
                    m.next = "Check"
            with m.State("Check"):
                m.d.comb += [requests.reading.eq(1), request.ready.eq(1)]
                with m.If(request.valid & request.payload.end):
                    m.next = "Judge"
                with m.Elif(request.valid):
                    m.d.comb += checksum.valid.eq(1)
                    with m.If(count != _SEQUENCE_BYTES):
                        m.d.sync += [offered.eq(Cat(offered[8:], request.payload.value)), count.eq(count + 1)]
            with m.State("Judge"):
                lead = (offered - sequence)[:SEQUENCE_BITS]
                m.d.comb += checksum.start.eq(1)
                m.d.sync += [count.eq(0), position.eq(4 * MailboxWord.REPLY)]
                m.next = "Idle"
                with m.If(checksum.match_detected & lead.any() & ~lead[-1]):
                    m.next = "Echo"
            with m.State("Echo"):
                m.d.comb += [requests.reading.eq(1), request.ready.eq(1)]
                with m.If(request.valid):
                    m.d.comb += [storing.eq(1), checksum.valid.eq(1)]
                    m.d.sync += count.eq(count + 1)
                    with m.If(count == _SEQUENCE_BYTES - 1):
                        m.next = "Run"
            # The runner echoes the last byte of the number's word as its tag, and takes the request's CRC for
            # the beginning of a command that never ends.
            with m.State("Run"):
                m.d.comb += [requests.reading.eq(1), checksum.data.eq(reply.payload.value)]
                m.d.comb += [runner.request.valid.eq(request.valid), request.ready.eq(runner.request.ready)]
                m.d.sync += count.eq(0)
                with m.If(reply.valid & reply.payload.end):
                    m.next = "Seal"
                with m.Elif(reply.valid):
                    m.d.comb += [storing.eq(1), checksum.valid.eq(1)]
            with m.State("Seal"):
                m.d.comb += [storing.eq(1), checksum.data.eq(checksum.crc.word_select(count, 8))]
                m.d.sync += [count.eq(count + 1), sequence.eq(offered)]
                with m.If(count.all()):
                    m.next = "Idle"

        index, word, in_reply = self.address[: log2(BUFFER_WORDS)], Signal(32), Signal()
        header = {
            MailboxWord.MAGIC: MAILBOX_MAGIC,
            MailboxWord.ETHERBONE_DEPTH: self.etherbone_depth,
            MailboxWord.STATUS: self.status | Mux(machine.ongoing("Idle"), 0, MailboxStatus.BUSY.value),
            MailboxWord.SEQUENCE: sequence,
        }
        m.d.sync += in_reply.eq(0)
        with m.Switch(index):
            for number, value in header.items():
                with m.Case(number):
                    m.d.sync += word.eq(value)
            with m.Default():
                m.d.sync += in_reply.eq(1)
        m.d.comb += [
            requests.address.eq(index),
            requests.write_data.eq(self.write_data),
            replies.read_address.eq(index),
            self.read_data.eq(Mux(in_reply, replies.read_data, word)),
        ]
        return m
