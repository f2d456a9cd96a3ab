"""The one wrapper through which the design makes every RAM."""

from typing import Any

from amaranth import Module, Shape, Value
from amaranth.hdl import ShapeLike
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from .replicated import Replicated


class Ram(Replicated):
    """A RAM with one write port and one read port. Its contents are undefined until they are written.

    A synchronous read gives its data in the next cycle, and holds them while `read_enable` is low. The data
    are undefined if that word was written in the same cycle. An asynchronous read takes no cycle.
    `write_enable` has a bit for each `granularity` bits of the word.

    Each shape of RAM is one Verilog module, which a chip flow can replace with a macro.
    """

    def __init__(
        self, shape: ShapeLike, depth: int, *, asynchronous: bool = False, granularity: int | None = None
    ) -> None:
        self._width = Shape.cast(shape).width
        self._depth = depth
        self._asynchronous = asynchronous
        self._granularity = granularity
        granules = f"_by{granularity}" if granularity else ""
        self.module_name = f"ram_{depth}x{self._width}{granules}{'_async' if asynchronous else ''}"
        super().__init__({
            "write_enable": In(self._width // granularity if granularity else 1),
            "write_address": In(range(depth)),
            "write_data": In(shape),
            **({} if asynchronous else {"read_enable": In(1, init=1)}),
            "read_address": In(range(depth)),
            "read_data": Out(shape),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        m.submodules.words = words = Memory(
            shape=self._width, depth=max(self._depth, 2), init=[], attrs={"no_rw_check": "1"}
        )
        write = words.write_port(granularity=self._granularity)
        read = words.read_port(domain="comb" if self._asynchronous else "sync")
        m.d.comb += [
            write.en.eq(self.write_enable),
            write.addr.eq(self.write_address),
            write.data.eq(self.write_data),
            read.addr.eq(self.read_address),
            Value.cast(self.read_data).eq(read.data),
        ]
        if not self._asynchronous:
            m.d.comb += read.en.eq(self.read_enable)
        return m
