"""A queue on the design's own RAM wrapper."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.hdl import ShapeLike
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .bits import wire
from .ram import Ram


class Fifo(wiring.Component):
    """A queue whose entries are a payload and `words` 32-bit words. `depth` is a power of two.

    An entry can leave in the cycle after it enters; if it lies in `block` RAM, a cycle later still.
    `input.ready` and `output.valid` come from registers.
    """

    def __init__(self, payload: ShapeLike, depth: int, *, words: int = 0, block: bool = False) -> None:
        if depth < 2 or depth & (depth - 1):
            raise ValueError(f"A queue's depth must be a power of two from 2, not {depth}")
        self._payload = payload
        self._depth = depth
        self._block = block
        super().__init__({
            "input": In(stream.Signature(payload)),
            "input_words": In(32).array(words),
            "output": Out(stream.Signature(payload)),
            "output_words": Out(32).array(words),
            "level": Out(range(depth + 1)),
            "input_position": Out(range(depth)),
            "output_position": Out(range(depth)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        push, pop, filled = Signal(), Signal(), Signal()
        m.d.comb += [
            self.input.ready.eq(~self.level[-1]),
            self.output.valid.eq(filled),
            push.eq(self.input.valid & self.input.ready),
            pop.eq(self.output.valid & self.output.ready),
        ]
        with m.If(push):
            m.d.sync += self.input_position.eq(self.input_position + 1)
        with m.If(pop):
            m.d.sync += self.output_position.eq(self.output_position + 1)
        with m.If(push ^ pop):
            m.d.sync += self.level.eq(Mux(push, self.level + 1, self.level - 1))
        stays = Mux(pop, self.level[1:].any(), self.level.any())
        m.d.sync += filled.eq(stays if self._block else stays | push)
        read_position = self.output_position
        if self._block:
            read_position = wire(m, Mux(pop, read_position + 1, read_position), "read_position")

        columns = [("payloads", self._payload, self.input.payload, self.output.payload)]
        columns += [
            (f"words{index}", 32, written, read)
            for index, (written, read) in enumerate(zip(self.input_words, self.output_words, strict=True))
        ]
        for name, shape, written, read in columns:
            m.submodules[name] = ram = Ram(shape, self._depth, asynchronous=not self._block)
            m.d.comb += [
                ram.write_enable.eq(push),
                ram.write_address.eq(self.input_position),
                ram.write_data.eq(written),
                ram.read_address.eq(read_position),
                read.eq(ram.read_data),
            ]
        return m
