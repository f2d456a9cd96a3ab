"""Keeps a core's data cache coherent with the stores of the others."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ..lib.ram import Ram
from .ports import Snoop


class Snooper(wiring.Component):
    """Looks each snooped store up in a copy of the tags, so that the core's own accesses never wait for it.

    The copy follows `allocated`, the ways that take the line at `address`. `present` must be the valid bits
    of `searched_set`. Two cycles after a store to a line in the cache, `stale` says to empty `stale_set`:
    a whole set can be emptied without a second write port. A line allocated in the store's cycle or later
    is read from memory after it.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._sets = config.dcache_bytes // config.line_bytes // config.dcache_ways
        super().__init__({
            "snoop": In(Snoop(config)),
            "allocated": In(config.dcache_ways),
            "address": In(32),
            "searched_set": Out(log2(self._sets)),
            "present": In(config.dcache_ways),
            "stale": Out(1),
            "stale_set": Out(log2(self._sets)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        low = log2(self._config.line_bytes)
        high = low + log2(self._sets)
        looking, stored, collided = Signal(), Signal(32, reset_less=True), Signal(len(self.allocated))
        m.d.sync += [looking.eq(self.snoop.valid), stored.eq(self.snoop.address), collided.eq(0)]
        with m.If(self.address[low:high] == self.snoop.address[low:high]):
            m.d.sync += collided.eq(self.allocated)

        found = []
        for way, is_allocated in enumerate(self.allocated):
            m.submodules[f"way{way}"] = ram = Ram(32 - high, self._sets)
            m.d.comb += [
                ram.write_enable.eq(is_allocated),
                ram.write_address.eq(self.address[low:high]),
                ram.write_data.eq(self.address[high:]),
                ram.read_enable.eq(self.snoop.valid),
                ram.read_address.eq(self.snoop.address[low:high]),
            ]
            found.append(ram.read_data == stored[high:])
        m.d.comb += self.searched_set.eq(stored[low:high])
        m.d.sync += self.stale.eq(looking & (Cat(found) & self.present & ~collided).any())
        m.d.sync += self.stale_set.eq(self.searched_set)
        return m
