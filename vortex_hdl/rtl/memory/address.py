"""What one lane's address refers to."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa import memory_map
from ..lib.bits import any_of, gate, wire
from ..lib.replicated import Replicated
from .ports import Stacks

_LOW = log2(memory_map.MIN_STACK_STRIDE)


def is_local(config: Config, address: Value) -> Value:
    bits = log2(config.local_memory_bytes)
    return address[bits:] == memory_map.LOCAL_MEMORY_BASE >> bits


def is_uncached(address: Value) -> Value:
    high_bits = log2((1 << 32) - memory_map.HIGH_IO_BASE)
    return ~address[log2(memory_map.USER_BASE) :].any() | address[high_bits:].all()


def stack_offset(stacks: Any, address: Value) -> Value:
    """An address's distance from the bottom of the stacks, without the low bits that it shares with them."""
    return (address[_LOW:] - stacks.bottom[_LOW:])[: 32 - _LOW]


class AddressLane(Replicated):
    """Classifies a logical address, and permutes it if it lies among the stacks. Combinational.

    Stacks lie a power of two apart, so a cache would keep all threads' copies of a variable in one set.
    Within a core's stacks, the thread and the word therefore swap places in the address: the copies become
    neighbours, and a warp's spill is one pass. `offset` is the address's `stack_offset`.
    """

    module_name = "address_lane"

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "stacks": In(Stacks()),
            "logical": In(32),
            "offset": In(32 - _LOW),
            "size": In(2),
            "physical": Out(32),
            "local": Out(1),
            "uncached": Out(1),
            "faulty": Out(1),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        logical, stacks = self.logical, self.stacks
        misaligned = wire(m, logical[0] & self.size.any() | logical[1] & self.size[1], "misaligned")
        m.d.comb += [
            self.local.eq(is_local(self._config, logical)),
            self.uncached.eq(is_uncached(logical)),
            self.faulty.eq(misaligned | ~logical[log2(memory_map.IO_BASE) :].any()),
            self.physical.eq(logical),
        ]
        thread_bits = log2(Sizes(self._config).core_threads)
        if not self._config.stack_interleaving or not thread_bits:
            return m

        low = _LOW
        offset = wire(m, Cat(logical[:low], self.offset), "offset")
        shifts = range(low, log2(memory_map.MAX_STACK_STRIDE) + 1)
        thread = any_of(gate(stacks.stride[shift], offset[shift : shift + thread_bits]) for shift in shifts)
        block = offset & ~Cat(Const(-1, thread_bits), stacks.within)[:32]
        permuted = wire(m, (block | Cat(offset[:2], thread, (offset & stacks.within)[2:]))[:32], "permuted")
        moved = Cat(permuted[:low], permuted[low:] + stacks.bottom[low:])
        # A fault names the logical address.
        among_stacks = (offset[low:] < stacks.size[low:]) & ~misaligned & ~self.local & ~self.uncached
        m.d.comb += self.physical.eq(Mux(among_stacks, moved, logical))
        return m
