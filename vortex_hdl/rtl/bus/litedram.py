"""From a board's bus to a native port of LiteDRAM."""

from amaranth import Cat, Module
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from ..board.word_bus import word_bus
from ..lib.bits import gate
from ..lib.fifo import Fifo

_WRITES_IN_FLIGHT = 16


def native_port(port_bytes: int) -> wiring.Signature:
    """With LiteDRAM's names. `cmd_addr` counts words of the port, and `wdata_we` is byte enables."""
    return wiring.Signature({
        "cmd_valid": Out(1), "cmd_ready": In(1), "cmd_we": Out(1), "cmd_addr": Out(32),
        "wdata_valid": Out(1), "wdata_ready": In(1), "wdata_we": Out(port_bytes),
        "wdata_data": Out(8 * port_bytes), "rdata_valid": In(1), "rdata_data": In(8 * port_bytes),
    })  # fmt: skip


class Widener(wiring.Component):
    """Makes each access one to a part of a wider word, in the same cycle.

    Its initiator may have at most `reads` unanswered.
    """

    def __init__(self, narrow_bytes: int, wide_bytes: int, *, reads: int) -> None:
        self._narrow_bytes, self._parts, self._reads = narrow_bytes, wide_bytes // narrow_bytes, reads
        super().__init__({"narrow": In(word_bus(narrow_bytes)), "wide": Out(word_bus(wide_bytes))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        narrow, wide = self.narrow, self.wide
        if self._parts == 1:
            wiring.connect(m, wiring.flipped(narrow), wiring.flipped(wide))
            return m
        access = narrow.request.payload
        part = access.address[log2(self._narrow_bytes // 4) :][: log2(self._parts)]
        m.submodules.parts = parts = Fifo(len(part), self._reads)
        m.d.comb += [
            wide.request.valid.eq(narrow.request.valid),
            narrow.request.ready.eq(wide.request.ready),
            wide.request.payload.write.eq(access.write),
            wide.request.payload.address.eq(access.address),
            wide.request.payload.mask.eq(Cat(gate(part == each, access.mask) for each in range(self._parts))),
            wide.request.payload.data.eq(access.data.replicate(self._parts)),
            parts.input.valid.eq(wide.request.valid & wide.request.ready & ~access.write),
            parts.input.payload.eq(part),
            parts.output.ready.eq(wide.response.valid),
            narrow.response.valid.eq(wide.response.valid),
            narrow.response.payload.eq(
                wide.response.payload.word_select(parts.output.payload, len(access.data))
            ),
        ]
        return m


class NativeMaster(wiring.Component):
    """Takes an access in every cycle. LiteDRAM serves those of one port in order.

    It fetches a write's data when the DRAM needs them, without asking if they are there, so they wait in a
    queue from before the command is offered. Once they have left it, every port's reads see them.
    """

    def __init__(self, port_bytes: int) -> None:
        self._port_bytes = port_bytes
        super().__init__(
            {"bus": In(word_bus(port_bytes)), "port": Out(native_port(port_bytes)), "writes_pending": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, response, port, size = self.bus.request, self.bus.response, self.port, self._port_bytes
        access = request.payload
        m.submodules.commands = commands = Fifo(data.StructLayout({"write": 1, "address": 30}), 4)
        m.submodules.stores = stores = Fifo(
            data.StructLayout({"mask": size, "data": 8 * size}), _WRITES_IN_FLIGHT
        )
        m.d.comb += [
            request.ready.eq(commands.input.ready & stores.input.ready),
            commands.input.valid.eq(request.valid & request.ready),
            commands.input.payload.write.eq(access.write),
            commands.input.payload.address.eq(access.address[log2(size // 4) :]),
            stores.input.valid.eq(commands.input.valid & access.write),
            stores.input.payload.mask.eq(access.mask),
            stores.input.payload.data.eq(access.data),
        ]
        m.d.comb += [
            port.cmd_valid.eq(commands.output.valid),
            port.cmd_we.eq(commands.output.payload.write),
            port.cmd_addr.eq(commands.output.payload.address),
            commands.output.ready.eq(port.cmd_ready),
            port.wdata_valid.eq(stores.output.valid),
            port.wdata_we.eq(stores.output.payload.mask),
            port.wdata_data.eq(stores.output.payload.data),
            stores.output.ready.eq(port.wdata_ready),
            self.writes_pending.eq(stores.output.valid | request.valid & access.write),
        ]
        m.d.sync += [response.valid.eq(port.rdata_valid), response.payload.eq(port.rdata_data)]
        return m
