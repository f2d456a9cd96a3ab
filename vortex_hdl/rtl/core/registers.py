"""One lane's registers."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lib.bits import any_of, gate
from ..lib.ram import Ram
from ..lib.replicated import Replicated

#: Where an operand comes from: at most one is set, and none for x0. The last three are results of the ALU
#: that are one, two and three cycles ahead of their reader.
SOURCE = data.StructLayout(dict.fromkeys(("integer", "float", "immediate", "fresh", "writing", "written"), 1))


class LaneRegisters(Replicated):
    """The integer and float registers of one lane of a slice's warps, with three read ports.

    `addresses` belong to stage A; `sources` and the operands belong to stage R. Only `a` and `b` are
    forwarded, and only `b` can be an immediate. The third port gives a float as `c`, and an integer as
    `comparand`. `written` repeats the previous cycle's `integer_data`.
    """

    module_name = "lane_registers"

    def __init__(self, config: Config) -> None:
        self._depth = 32 * config.warps
        address_bits = log2(self._depth)
        super().__init__({
            "addresses": In(address_bits).array(3),
            "sources": In(SOURCE).array(3),
            "immediate": In(32),
            "fresh": In(32),
            "writing": In(32),
            "written": Out(32),
            "a": Out(32),
            "b": Out(32),
            "c": Out(32),
            "comparand": Out(32),
            "integer_enable": In(1),
            "integer_address": In(address_bits),
            "integer_data": In(32),
            "float_enable": In(1),
            "float_address": In(address_bits),
            "float_data": In(32),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        written = Signal(32, reset_less=True)
        m.d.sync += written.eq(self.integer_data)
        m.d.comb += self.written.eq(written)

        integers, floats = self._file(m, "integer"), self._file(m, "float")
        for port, (operand, immediate) in enumerate([(self.a, 0), (self.b, self.immediate)]):
            source = self.sources[port]
            early = any_of([
                gate(source.integer, integers[port]),
                gate(source.float, floats[port]),
                gate(source.immediate, immediate),
                gate(source.writing, self.writing),
                gate(source.written, written),
            ])  # fmt: skip
            m.d.comb += operand.eq(Mux(source.fresh, self.fresh, early))
        m.d.comb += [self.c.eq(floats[2]), self.comparand.eq(gate(self.sources[2].integer, integers[2]))]
        return m

    def _file(self, m: Module, name: str) -> list[Signal]:
        """A copy of the file for each read port. Returns what they read."""
        words = []
        for port, address in enumerate(self.addresses):
            m.submodules[f"{name}{port}"] = ram = Ram(32, self._depth)
            m.d.comb += [
                ram.write_enable.eq(getattr(self, f"{name}_enable")),
                ram.write_address.eq(getattr(self, f"{name}_address")),
                ram.write_data.eq(getattr(self, f"{name}_data")),
                ram.read_address.eq(address),
            ]
            words.append(ram.read_data)
        return words
