"""The one wrapper through which the design makes every RAM."""

from typing import Any

from amaranth import Cat, Const, Module, Shape, Value
from amaranth.hdl import ShapeLike
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from .replicated import Replicated

#: Below this size a RAM costs so few LUTs that a block RAM would be wasted on it.
_LEAST_BLOCK_BITS = 256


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
        self._is_block = not asynchronous and not early and depth * width >= _LEAST_BLOCK_BITS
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
        attributes = {"no_rw_check": "1", **({"ram_style": "block"} if self._is_block else {})}
        m.submodules.words = words = Memory(
            shape=self._width, depth=max(self._depth, 2), init=[], attrs=attributes
        )
        # Synthesis joins ports with consecutive addresses into one wide port.
        for index in range(self._write_words):
            write = words.write_port(granularity=self._granularity)
            m.d.comb += [
                write.en.eq(self.write_enable.word_select(index if self._granularity else 0, len(write.en))),
                write.addr.eq(Cat(Const(index, range(self._write_words)), self.write_address)),
                write.data.eq(Value.cast(self.write_data).word_select(index, self._width)),
            ]
        read = words.read_port(domain="comb" if self._asynchronous else "sync")
        m.d.comb += [read.addr.eq(self.read_address), Value.cast(self.read_data).eq(read.data)]
        if not self._asynchronous:
            m.d.comb += read.en.eq(self.read_enable)
        return m
