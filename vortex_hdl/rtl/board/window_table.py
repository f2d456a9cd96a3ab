"""Maps windows of the GPU's sparse 4 GiB onto a board's RAM."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from ..lib.ram import Ram
from .link_protocol import WindowGeometry
from .word_bus import WordAccess, word_access


def mapped_access(bus_bytes: int) -> data.StructLayout:
    """An unmapped write has an empty mask, and an unmapped read must be answered with an error."""
    return data.StructLayout({"access": word_access(bus_bytes), "unmapped": 1})


class WindowTable(wiring.Component):
    """Translates an access each cycle, in two cycles. `WindowGeometry` describes the table.

    The host must clear the table through `update` before the GPU runs. `writes_pending` says that a write is
    inside, or that its error has yet to be reported.
    """

    def __init__(self, geometry: WindowGeometry, bus_bytes: int = 4, **more_ports: wiring.Member) -> None:
        self._geometry = geometry
        super().__init__({
            "input": In(stream.Signature(word_access(bus_bytes))),
            "output": Out(stream.Signature(mapped_access(bus_bytes))),
            "update": In(stream.Signature(WordAccess, always_ready=True)),
            "writes_pending": Out(1), "write_error": Out(1), "write_error_address": Out(32), **more_ports,
        })  # fmt: skip

    def place(self, word: Value, found: Value, mapped: Value) -> tuple[Value, Value]:
        """Which word of RAM the GPU's `word` is, and whether any, given what the table has for it."""
        return found, mapped

    def elaborate(self, platform: object) -> Module:
        m = Module()
        geometry, update = self._geometry, self.update
        m.submodules.directory = directory = Ram(log2(geometry.GROUPS), 1 << geometry.region_bits)
        m.submodules.groups = groups = Ram(geometry.FRAME_BITS + 1, geometry.GROUPS << geometry.window_bits)
        to_directory = update.payload.address[log2(geometry.directory_base)]
        for ram, chosen in ((directory, to_directory), (groups, ~to_directory)):
            m.d.comb += ram.write_enable.eq(update.valid & chosen)
            m.d.comb += [ram.write_address.eq(update.payload.address), ram.write_data.eq(update.payload.data)]

        fields = data.StructLayout(
            {
                "offset": geometry.offset_bits - 2,
                "window": geometry.window_bits,
                "region": geometry.region_bits,
            }
        )
        first, second = (
            Signal(self.input.payload.shape(), name=name, reset_less=True) for name in ("first", "second")
        )
        first_valid, second_valid = Signal(), self.output.valid
        advancing = ~second_valid | self.output.ready
        m.d.comb += [
            self.input.ready.eq(advancing),
            directory.read_enable.eq(advancing),
            directory.read_address.eq(fields(self.input.payload.address[:30]).region),
            groups.read_enable.eq(advancing),
            groups.read_address.eq(Cat(fields(first.address[:30]).window, directory.read_data)),
        ]
        with m.If(advancing):
            m.d.sync += [first.eq(self.input.payload), first_valid.eq(self.input.valid)]
            m.d.sync += [second.eq(first), second_valid.eq(first_valid)]

        found, result = Cat(fields(second.address[:30]).offset, groups.read_data[:-1]), self.output.payload
        address, mapped = self.place(second.address, found, groups.read_data[-1])
        m.d.comb += [
            result.access.eq(second),
            result.access.address.eq(address),
            result.access.mask.eq(Mux(mapped, second.mask, 0)),
            result.unmapped.eq(~mapped),
        ]
        m.d.sync += self.write_error.eq(second_valid & self.output.ready & second.write & ~mapped)
        m.d.sync += self.write_error_address.eq(second.address << 2)
        inside = first_valid & first.write | second_valid & second.write
        m.d.comb += self.writes_pending.eq(inside | self.write_error)
        return m
