"""The serial link's frames: escaping, delimiters and CRC-32."""

from typing import Any

from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import crc, data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..lib.ram import Ram
from .link_protocol import CRC_BYTES, DELIMITER, ESCAPE, ESCAPE_FLIP, REQUEST_BYTES

#: A body is its bytes, and then one item with `end` and no value.
FrameByte = data.StructLayout({"value": 8, "end": 1})


class Checksum(wiring.Component):
    """CRC-32, a bit in each cycle: a fifth of the logic of a byte in each, and still faster than the line.

    `value` and `matches` are good while `bytes` is ready. `matches` says that the last four were the CRC.
    """

    bytes: In(stream.Signature(8))
    restart: In(1)
    value: Out(32)
    matches: Out(1)

    def elaborate(self, platform: object) -> Any:
        m = Module()
        m.submodules.processor = processor = crc.catalog.CRC32_ISO_HDLC(data_width=1).create()
        bits, pending = Signal(8), Signal(8)
        m.d.sync += [bits.eq(bits >> 1), pending.eq(pending >> 1)]
        with m.If(self.bytes.valid & self.bytes.ready):
            m.d.sync += [bits.eq(self.bytes.payload), pending.eq(-1)]
        m.d.comb += [
            processor.data.eq(bits[0]),
            processor.valid.eq(pending[0]),
            self.bytes.ready.eq(~pending[0]),
        ]
        m.d.comb += [self.value.eq(processor.crc), self.matches.eq(processor.match_detected)]
        # A reset costs no logic, as the processor's own `start` would.
        return ResetInserter(self.restart)(m)


class FrameReceiver(wiring.Component):
    """Stores a frame, and passes its body on only once the whole has proved sound.

    A frame that starts before the last body has been taken is dropped. Bytes must be 10 cycles apart.
    """

    bytes: In(stream.Signature(8, always_ready=True))
    body: Out(stream.Signature(FrameByte))
    damaged: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.buffer = buffer = Ram(8, REQUEST_BYTES + 1)
        m.submodules.checksum = checksum = Checksum()
        replaying, spoiled, escaped = Signal(), Signal(), Signal()
        length, body_length, position = (Signal(range(REQUEST_BYTES + 1)) for _ in range(3))

        byte = self.bytes.payload
        storing, ending, value = Signal(), Signal(), Signal(8)
        m.d.sync += [
            storing.eq(self.bytes.valid & (byte != DELIMITER) & (byte != ESCAPE)),
            ending.eq(self.bytes.valid & (byte == DELIMITER)),
            value.eq(byte ^ Mux(escaped, ESCAPE_FLIP, 0)),
            self.damaged.eq(0),
        ]
        with m.If(self.bytes.valid):
            m.d.sync += escaped.eq(byte == ESCAPE)
        m.d.comb += [checksum.bytes.payload.eq(value), checksum.bytes.valid.eq(storing)]
        m.d.comb += checksum.restart.eq(ending)
        m.d.comb += [buffer.write_address.eq(length), buffer.write_data.eq(value)]
        m.d.comb += buffer.write_enable.eq(storing & ~replaying)

        sound = Signal()
        m.d.sync += sound.eq(checksum.matches & (length > CRC_BYTES))
        with m.If(storing):
            m.d.sync += length.eq(length + 1)
            with m.If(replaying | (length == REQUEST_BYTES)):
                m.d.sync += spoiled.eq(1)
        with m.If(ending):
            m.d.sync += [length.eq(0), spoiled.eq(0), self.damaged.eq(~sound & (length != 0))]
            with m.If(sound & ~spoiled):
                m.d.sync += [replaying.eq(1), position.eq(0), body_length.eq(length - CRC_BYTES)]

        # A byte takes a cycle in the RAM and one on its way to `body`.
        fetched = Signal()
        m.d.comb += buffer.read_address.eq(position)
        m.d.sync += fetched.eq(replaying & ~fetched & ~self.body.valid)
        with m.If(fetched):
            m.d.sync += [self.body.valid.eq(1), position.eq(position + 1)]
            m.d.sync += self.body.payload.value.eq(buffer.read_data)
            m.d.sync += self.body.payload.end.eq(position == body_length)
        with m.If(self.body.valid & self.body.ready):
            m.d.sync += [self.body.valid.eq(0), replaying.eq(~self.body.payload.end)]
        return m


class FrameTransmitter(wiring.Component):
    """Sends a body as it comes, then its checksum and a delimiter."""

    body: In(stream.Signature(FrameByte))
    bytes: Out(stream.Signature(8))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.checksum = checksum = Checksum()
        value, holding, literal = Signal(8), Signal(), Signal()
        special = ((value == DELIMITER) | (value == ESCAPE)) & ~literal
        m.d.comb += [self.bytes.valid.eq(holding), self.bytes.payload.eq(Mux(special, ESCAPE, value))]
        m.d.comb += checksum.bytes.payload.eq(self.body.payload.value)

        trailer = Signal(range(CRC_BYTES + 1))
        with m.If(holding):
            with m.If(self.bytes.ready):
                m.d.sync += [holding.eq(special), value.eq(value ^ ESCAPE_FLIP), literal.eq(0)]
        with m.Elif(self.body.valid & checksum.bytes.ready):
            m.d.sync += holding.eq(1)
            with m.If(~self.body.payload.end):
                m.d.comb += [self.body.ready.eq(1), checksum.bytes.valid.eq(1)]
                m.d.sync += value.eq(self.body.payload.value)
            with m.Elif(trailer != CRC_BYTES):
                m.d.sync += [value.eq(checksum.value.word_select(trailer[:-1], 8)), trailer.eq(trailer + 1)]
            with m.Else():
                m.d.comb += [self.body.ready.eq(1), checksum.restart.eq(1)]
                m.d.sync += [value.eq(DELIMITER), literal.eq(1), trailer.eq(0)]
        return m
