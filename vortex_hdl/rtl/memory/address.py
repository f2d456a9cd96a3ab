"""What one lane's address refers to."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa import memory_map
from ..lib.bits import any_of, gate, wire
from ..lib.records import record
from ..lib.replicated import Replicated
from .ports import SPACE, Stacks

_LOW = log2(memory_map.MIN_STACK_STRIDE)


def is_local(config: Config, address: Value) -> Value:
    bits = log2(config.local_memory_bytes)
    return address[bits:] == memory_map.LOCAL_MEMORY_BASE >> bits


def is_uncached(address: Value) -> Value:
    high_bits = log2((1 << 32) - memory_map.HIGH_IO_BASE)
    return ~address[log2(memory_map.USER_BASE) :].any() | address[high_bits:].all()


def _permutes(config: Config) -> bool:
    return config.stack_interleaving and Sizes(config).core_threads > 1


def locate(config: Config, stacks: Any, address: Value) -> tuple[Value, Any]:
    """What the queue keeps of a logical address: its offset, and its `SPACE`.

    If stacks are permuted, the offset counts from their bottom. That shares its low bits with the address.
    """
    space = record(
        SPACE, local=is_local(config, address), uncached=is_uncached(address),
        null=~address[log2(memory_map.IO_BASE) :].any(),
    )  # fmt: skip
    if not _permutes(config):
        return address, space
    return Cat(address[:_LOW], address[_LOW:] - stacks.bottom[_LOW:])[:32], space


class AddressLane(Replicated):
    """Turns what `locate` gives into an address, permuted if it lies among the stacks. Combinational.

    Stacks lie a power of two apart, so a cache would keep all threads' copies of a variable in one set.
    Within a core's stacks, the thread and the word therefore swap places in the address: the copies become
    neighbours, and a warp's spill is one pass.
    """

    module_name = "address_lane"

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "stacks": In(Stacks()),
            "offset": In(32),
            "space": In(SPACE),
            "size": In(2),
            "physical": Out(32),
            "faulty": Out(1),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        offset, space, stacks = self.offset, self.space, self.stacks
        misaligned = wire(m, offset[0] & self.size.any() | offset[1] & self.size[1], "misaligned")
        m.d.comb += self.faulty.eq(misaligned | space.null)
        if not _permutes(self._config):
            m.d.comb += self.physical.eq(offset)
            return m

        thread_bits = log2(Sizes(self._config).core_threads)
        shifts = range(_LOW, log2(memory_map.MAX_STACK_STRIDE) + 1)
        thread = any_of(gate(stacks.stride[shift], offset[shift : shift + thread_bits]) for shift in shifts)
        # The bits of a thread's number and of a place in its stack, and what they become.
        moved = Cat(Const(-1, thread_bits + _LOW), stacks.within[_LOW : shifts[-1]], Const(0, 32))[:32]
        swapped = Cat(offset[:2], thread, offset[2:])[:32]
        # A fault names the logical address.
        among_stacks = (offset[_LOW:] < stacks.size[_LOW:]) & ~misaligned & ~space.local & ~space.uncached
        permuted = wire(m, Mux(among_stacks, offset & ~moved | swapped & moved, offset), "permuted")
        m.d.comb += self.physical.eq(Cat(permuted[:_LOW], permuted[_LOW:] + stacks.bottom[_LOW:]))
        return m
