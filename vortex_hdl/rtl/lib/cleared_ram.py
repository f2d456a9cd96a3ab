"""Valid bits that a reset clears in one cycle, without a flip-flop for each."""

from typing import Any

from amaranth import Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from .bits import gate, one_hot
from .ram import Ram


class ClearedRam(wiring.Component):
    """An asynchronous RAM whose words read as zero from a reset, or from `clear`, until they are written.

    With `word_clears`, `clear_word` does the same to the word at `cleared_address`. Clears win over writes.
    While `keep` is high, a reset clears nothing.
    """

    def __init__(
        self, width: int, depth: int, *, read_ports: int = 1, word_clears: bool = False,
        keep: Value | None = None,
    ) -> None:  # fmt: skip
        self._width = width
        self._depth = depth
        self._word_clears, self._keep = word_clears, keep
        super().__init__({
            "clear": In(1),
            **({"clear_word": In(1), "cleared_address": In(range(depth))} if word_clears else {}),
            "write_enable": In(1),
            "write_address": In(range(depth)),
            "write_data": In(width),
            "read_address": In(range(depth)).array(read_ports),
            "read_data": Out(width).array(read_ports),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        written = Signal(self._depth, reset_less=self._keep is not None)
        with_write = written | one_hot(self.write_address, self._depth)
        with m.If(self.write_enable):
            m.d.sync += written.eq(with_write)
        if self._word_clears:
            with m.If(self.clear_word):
                spared = ~one_hot(self.cleared_address, self._depth)
                m.d.sync += written.eq(Mux(self.write_enable, with_write, written) & spared)
        with m.If(self.clear if self._keep is None else self.clear | ResetSignal() & ~self._keep):
            m.d.sync += written.eq(0)

        for port, (address, data) in enumerate(zip(self.read_address, self.read_data, strict=True)):
            m.submodules[f"copy{port}"] = ram = Ram(self._width, self._depth, asynchronous=True)
            m.d.comb += [
                ram.write_enable.eq(self.write_enable),
                ram.write_address.eq(self.write_address),
                ram.write_data.eq(self.write_data),
                ram.read_address.eq(address),
                data.eq(gate(written.bit_select(address, 1), ram.read_data)),
            ]
        return m


class ValidBits(wiring.Component):
    """`count` bits, clear after a reset unless `keep` is high. A read takes no cycle."""

    def __init__(self, count: int, keep: Value | None = None) -> None:
        self._count, self._keep = count, keep
        super().__init__({
            "write_enable": In(1),
            "write_address": In(range(count)),
            "write_data": In(1),
            "read_address": In(range(count)),
            "read_data": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        width = min(max(self._count // 16, 1), 32)
        low = log2(width)
        m.submodules.rows = rows = ClearedRam(width, self._count // width, read_ports=2, keep=self._keep)
        bit = one_hot(self.write_address[:low], width)
        m.d.comb += [
            rows.read_address[0].eq(self.read_address[low:]),
            self.read_data.eq(rows.read_data[0].bit_select(self.read_address[:low], 1)),
            rows.read_address[1].eq(self.write_address[low:]),
            rows.write_enable.eq(self.write_enable),
            rows.write_address.eq(self.write_address[low:]),
            rows.write_data.eq(rows.read_data[1] & ~bit | gate(self.write_data, bit)),
        ]
        return m
