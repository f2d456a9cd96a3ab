"""A queue on the design's own RAM wrapper."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.hdl import ShapeLike
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .bits import gate, wire
from .ram import Ram


class Fifo(wiring.Component):
    """A queue whose entries are a payload and `words` 32-bit words. `depth` is a power of two.

    An entry can leave in the cycle after it enters; if it lies in `block` RAM, a cycle later still.
    `input.ready` and `output.valid` come from registers.

    If the queue is `amendable`, only the bytes of the words that are in `input_bytes` are written. An input
    that `amends` is written over the newest entry and adds none, which is safe while the queue `may_amend`.
    """

    def __init__(
        self, payload: ShapeLike, depth: int, *, words: int = 0, block: bool = False, amendable: bool = False
    ) -> None:
        if depth < 2 or depth & (depth - 1):
            raise ValueError(f"A queue's depth must be a power of two from 2, not {depth}")
        self._payload = payload
        self._depth = depth
        self._block = block
        self._amendable = amendable
        super().__init__({
            "input": In(stream.Signature(payload)),
            "input_words": In(32).array(words),
            "output": Out(stream.Signature(payload)),
            "output_words": Out(32).array(words),
            "level": Out(range(depth + 1)),
            "input_position": Out(range(depth)),
            "output_position": Out(range(depth)),
            **({"amends": In(1), "input_bytes": In(4 * words), "may_amend": Out(1)} if amendable else {}),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        writes, pop, filled = Signal(), Signal(), Signal()
        push, write_position = writes, self.input_position
        if self._amendable:
            push = wire(m, writes & ~self.amends, "push")
            write_position = wire(m, Mux(self.amends, write_position - 1, write_position), "write_position")
            # The RAM may be reading the oldest entry, or the one after it.
            m.d.comb += self.may_amend.eq(self.level > 2)
        m.d.comb += [
            self.input.ready.eq(~self.level[-1]),
            self.output.valid.eq(filled),
            writes.eq(self.input.valid & self.input.ready),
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

        columns: list[Any] = [("payloads", self._payload, self.input.payload, self.output.payload, writes)]
        for index, (written, read) in enumerate(zip(self.input_words, self.output_words, strict=True)):
            enables = gate(writes, self.input_bytes.word_select(index, 4)) if self._amendable else writes
            columns.append((f"words{index}", 32, written, read, enables))
        for name, shape, written, read, enables in columns:
            m.submodules[name] = ram = Ram(
                shape, self._depth, asynchronous=not self._block, granularity=8 if len(enables) > 1 else None
            )
            m.d.comb += [
                ram.write_enable.eq(enables),
                ram.write_address.eq(write_position),
                ram.write_data.eq(written),
                ram.read_address.eq(read_position),
                read.eq(ram.read_data),
            ]
        return m
