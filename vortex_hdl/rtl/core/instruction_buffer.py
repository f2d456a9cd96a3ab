"""The instructions that one warp has fetched ahead."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..layouts import NEEDS
from ..lib.bits import wire
from ..lib.ram import Ram


class InstructionBuffer(wiring.Component):
    """A queue of instructions' needs, with the oldest in a register, since the issue logic starts from it.

    The instructions' details lie in a RAM that all warps share, at `push_slot` and `head_slot`.
    Bit n of `space` says that more than n instructions fit. `flush` wins over `push`.
    """

    def __init__(self, depth: int) -> None:
        self._depth = depth
        super().__init__({
            "push": In(1),
            "pushed": In(NEEDS),
            "push_slot": Out(range(depth)),
            "space": Out(4),
            "pop": In(1),
            "flush": In(1),
            "valid": Out(1),
            "head": Out(NEEDS),
            "head_slot": Out(range(depth)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.entries = entries = Ram(NEEDS, self._depth, asynchronous=True)
        # As many low bits are set as there are instructions.
        filled = Signal(self._depth)
        head = Signal(NEEDS, reset_less=True)
        second_slot = wire(m, (self.head_slot + 1)[: len(self.head_slot)], "second_slot")
        m.d.comb += [
            entries.write_enable.eq(self.push),
            entries.write_address.eq(self.push_slot),
            entries.write_data.eq(self.pushed),
            entries.read_address.eq(second_slot),
            self.space.eq(~filled[::-1][:4]),
            self.valid.eq(filled[0]),
            self.head.eq(head),
        ]

        with m.If(self.pop | ~filled[0]):
            m.d.sync += head.eq(Mux(filled[1], entries.read_data, self.pushed))
        with m.If(self.pop):
            m.d.sync += self.head_slot.eq(second_slot)
        with m.If(self.push):
            m.d.sync += self.push_slot.eq(self.push_slot + 1)
        with m.If(self.flush):
            m.d.sync += [filled.eq(0), self.head_slot.eq(0), self.push_slot.eq(0)]
        with m.Elif(self.push & ~self.pop):
            m.d.sync += filled.eq(filled << 1 | 1)
        with m.Elif(self.pop & ~self.push):
            m.d.sync += filled.eq(filled >> 1)
        return m
