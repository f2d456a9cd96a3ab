"""The one wrapper through which the design makes every RAM."""

from dataclasses import dataclass
from typing import Any

from amaranth import Cat, Const, Module, Shape, Signal, Value
from amaranth.hdl import ShapeLike
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ...config import log2
from .bits import pick
from .replicated import Replicated

#: Below this size a RAM costs so few LUTs that a block RAM would be wasted on it.
_LEAST_BLOCK_BITS = 256


@dataclass(frozen=True, kw_only=True)
class RamStyle:
    """How RAMs are described to synthesis. It changes no behaviour.

    A design is elaborated in the style that is its platform's attribute `ram_style`, or else in the default.
    """

    #: Whether one array may have byte enables and take several words at once. Yosys packs such an array into
    #: fewer block RAMs, and Verilator runs it faster. Otherwise each write enable has an array of its own,
    #: written in one place: the only form that both Vivado and Quartus promise to infer.
    packed: bool = False
    #: RAMs of up to this many words are asked for in LUTs, even where a block RAM would do.
    deepest_lut_ram: int = 0


class Ram(Replicated):
    """A RAM with one write port and one read port. Its contents are undefined until they are written.

    A synchronous read gives its data in the next cycle, and holds them while `read_enable` is low. The data
    are undefined if that word was written in the same cycle. They come late in the cycle, from a block RAM,
    unless they must be `early`. An asynchronous read takes no cycle.

    A write covers `write_words` neighbouring words, and `write_address` counts such groups. `write_enable`
    has a bit for each `granularity` bits, or one for all.

    Each shape of RAM is one Verilog module, which a chip flow can replace with a macro.
    """

    def __init__(
        self, shape: ShapeLike, depth: int, *, asynchronous: bool = False, early: bool = False,
        granularity: int | None = None, write_words: int = 1,
    ) -> None:  # fmt: skip
        self._width = width = Shape.cast(shape).width
        self._depth = depth
        self._asynchronous = asynchronous
        self._granularity = granularity
        self._write_words = write_words
        self._may_be_block = not asynchronous and not early
        traits = {
            f"_by{granularity}": granularity, f"_write{write_words}": write_words > 1, "_async": asynchronous,
            "_early": early,
        }  # fmt: skip
        self.module_name = f"ram_{depth}x{width}" + "".join(name for name, has in traits.items() if has)
        super().__init__({
            "write_enable": In(write_words * width // granularity if granularity else 1),
            "write_address": In(range(depth // write_words)),
            "write_data": In(shape if write_words == 1 else write_words * width),
            **({} if asynchronous else {"read_enable": In(1, init=1)}),
            "read_address": In(range(depth)),
            "read_data": Out(shape),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        style = getattr(platform, "ram_style", RamStyle())
        read = self._in_one_array(m, style) if style.packed else self._in_an_array_for_each_enable(m, style)
        m.d.comb += Value.cast(self.read_data).eq(read)
        return m

    def _in_one_array(self, m: Module, style: RamStyle) -> Value:
        m.submodules.words = words = self._array(self._width, self._depth, style)
        # Yosys joins ports with consecutive addresses into one wide port.
        for index in range(self._write_words):
            write = words.write_port(granularity=self._granularity)
            m.d.comb += [
                write.en.eq(self.write_enable.word_select(index if self._granularity else 0, len(write.en))),
                write.addr.eq(Cat(Const(index, range(self._write_words)), self.write_address)),
                write.data.eq(Value.cast(self.write_data).word_select(index, self._width)),
            ]
        return self._read(m, words, self.read_address)

    def _in_an_array_for_each_enable(self, m: Module, style: RamStyle) -> Value:
        """A row of the arrays is what one write covers. A read takes the row, and then picks its word."""
        count, column_bits = len(self.write_enable), log2(self._write_words)
        width = self._width * self._write_words // count
        parts = []
        for index, enable in enumerate(self.write_enable):
            array = self._array(width, self._depth // self._write_words, style)
            m.submodules["words" if count == 1 else f"words{index}"] = array
            write = array.write_port()
            m.d.comb += [
                write.en.eq(enable),
                write.addr.eq(self.write_address),
                write.data.eq(Value.cast(self.write_data).word_select(index, width)),
            ]
            parts.append(self._read(m, array, self.read_address[column_bits:]))

        column = self.read_address[:column_bits]
        if column_bits and not self._asynchronous:
            wanted, column = column, Signal(column_bits, name="column", reset_less=True)
            with m.If(self.read_enable):
                m.d.sync += column.eq(wanted)
        row = Cat(parts)
        return pick(column, [row.word_select(index, self._width) for index in range(self._write_words)])

    def _array(self, width: int, depth: int, style: RamStyle) -> Memory:
        attributes = {"no_rw_check": "1"}
        if self._may_be_block and depth * width >= _LEAST_BLOCK_BITS:
            attributes["ram_style"] = "block" if depth > style.deepest_lut_ram else "distributed"
        return Memory(shape=width, depth=max(depth, 2), init=[], attrs=attributes)

    def _read(self, m: Module, array: Memory, address: Value) -> Value:
        port = array.read_port(domain="comb" if self._asynchronous else "sync")
        m.d.comb += port.addr.eq(address)
        if not self._asynchronous:
            m.d.comb += port.en.eq(self.read_enable)
        return port.data
