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
    """The integer and float registers of one lane of every warp, with three read ports.

    `addresses` belong to stage A and `sources` to stage R; `operands` are the registers that X starts from.
    Only the first two operands are forwarded, and only the second can be an immediate.
    `written` repeats the previous cycle's `integer_data`.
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
            "operands": Out(32).array(3),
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

        for port, source in enumerate(self.sources):
            choices = []
            for file in ("integer", "float"):
                m.submodules[f"{file}{port}"] = ram = Ram(32, self._depth)
                m.d.comb += [
                    ram.write_enable.eq(getattr(self, f"{file}_enable")),
                    ram.write_address.eq(getattr(self, f"{file}_address")),
                    ram.write_data.eq(getattr(self, f"{file}_data")),
                    ram.read_address.eq(self.addresses[port]),
                ]
                choices.append(gate(source[file], ram.read_data))
            if port == 1:
                choices.append(gate(source.immediate, self.immediate))
            if port < 2:
                choices += [gate(source.writing, self.writing), gate(source.written, written)]
            value = any_of(choices)

            operand = Signal(32, name=f"operand{port}", reset_less=True)
            m.d.sync += operand.eq(Mux(source.fresh, self.fresh, value) if port < 2 else value)
            m.d.comb += self.operands[port].eq(operand)
        return m
