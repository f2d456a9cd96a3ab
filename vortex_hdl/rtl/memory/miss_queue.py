"""The data cache's fills in flight, and the loads that wait for them."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lib.bits import gate, one_hot, wire
from ..lib.fifo import Fifo
from ..lib.ram import Ram
from ..lib.records import record
from .ports import LoadTag


class MissQueue(wiring.Component):
    """One queue, in the order in which memory answers. An entry is a fill of `slot`, a load from it, or both.

    Keeping that order is what lets a slot be given to a new line while older loads still wait to read it.
    `awaited` says that slot `searched` has a fill to come, and `in_use` that any entry names it. The oldest
    first `wants_fill`, until `filled`, and then `wants_replay`, until `replayed`, which may also come with
    `filled`. `replayed_tag` follows that by a cycle.
    `roomy` says that a prefetch would leave space for loads.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        slot_bits = log2(config.dcache_bytes // config.line_bytes)
        super().__init__({
            "slot": In(slot_bits),
            "searched": In(slot_bits),
            "awaited": Out(1),
            "in_use": Out(1),
            "push": In(1),
            "fills": In(1),
            "loads": In(1),
            "tag": In(LoadTag(config)),
            "ready": Out(1),
            "roomy": Out(1),
            "occupied": Out(1),
            "has_loads": Out(1),
            "oldest_slot": Out(slot_bits),
            "oldest_loads": Out(1),
            "replayed_tag": Out(LoadTag(config)),
            "wants_fill": Out(1),
            "filled": In(1),
            "wants_replay": Out(1),
            "replayed": In(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        depth = self._config.miss_queue_depth
        entry = data.StructLayout({"fills": 1, "loads": 1, "slot": len(self.slot)})
        m.submodules.entries = entries = Fifo(entry, depth)
        m.submodules.tags = tags = Ram(LoadTag(self._config), depth)
        oldest_fills, oldest_loads = entries.output.payload.fills, entries.output.payload.loads
        has_arrived = Signal()
        leaves = wire(m, self.replayed | self.filled & ~oldest_loads, "leaves")
        m.d.sync += has_arrived.eq((has_arrived | self.filled) & ~leaves)
        m.d.comb += [
            entries.input.valid.eq(self.push),
            entries.input.payload.eq(record(entry, fills=self.fills, loads=self.loads, slot=self.slot)),
            entries.output.ready.eq(leaves),
            tags.write_enable.eq(entries.input.ready & self.loads),
            tags.write_address.eq(entries.input_position),
            tags.write_data.eq(self.tag),
            tags.read_address.eq(entries.output_position),
            self.ready.eq(entries.input.ready),
            self.roomy.eq(entries.level < depth - max(depth // 8, 1)),
            self.occupied.eq(entries.output.valid),
            self.oldest_slot.eq(entries.output.payload.slot),
            self.oldest_loads.eq(oldest_loads),
            self.replayed_tag.eq(tags.read_data),
            self.wants_fill.eq(entries.output.valid & oldest_fills & ~has_arrived),
            self.wants_replay.eq(entries.output.valid & (has_arrived | ~oldest_fills)),
        ]

        # The entries again, as bits and registers that can all be searched at once.
        filling, loading = Signal(depth), Signal(depth)
        slots = [Signal.like(self.slot, name=f"slot{index}", reset_less=True) for index in range(depth)]
        newest = wire(m, gate(entries.input.ready, one_hot(entries.input_position, depth)), "newest")
        oldest = wire(m, one_hot(entries.output_position, depth), "oldest")
        for index, slot in enumerate(slots):
            with m.If(newest[index]):
                m.d.sync += slot.eq(self.slot)
        m.d.sync += [
            filling.eq(filling & ~gate(self.filled, oldest) | gate(self.push & self.fills, newest)),
            loading.eq(loading & ~gate(self.replayed, oldest) | gate(self.push & self.loads, newest)),
        ]
        matches = wire(m, gate(self.occupied, Cat(slot == self.searched for slot in slots)), "matches")
        m.d.comb += [
            self.awaited.eq((matches & filling).any()),
            self.in_use.eq((matches & (filling | loading)).any()),
            self.has_loads.eq(loading.any()),
        ]
        return m
