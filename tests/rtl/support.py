"""Runs a component in Amaranth's simulator, on RAMs that do no more than `Ram` promises."""

from contextlib import contextmanager
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

from amaranth import Module, Signal, Value
from amaranth.hdl import Fragment
from amaranth.lib.memory import Memory

from tests.rtl import pysim
from vortex_hdl.rtl.lib import ram

WORD = 0xFFFF_FFFF
_CORNERS = (0, 1, 2, 31, 32, 0x7FFF_FFFF, 0x8000_0000, 0x8000_0001, WORD - 1, WORD)


@contextmanager
def unforgiving_rams():
    """RAMs begin full of noise. A word that is read while it is written gives noise or its old value.

    Both are needed: noise in a tag is a harmless miss, where the old tag is a false hit.
    """
    build, random = ram.Ram.build, Random(0)

    def noisy_memory(*, shape, depth, init, **options):
        return Memory(
            shape=shape, depth=depth, init=[random.getrandbits(shape) for _ in range(depth)], **options
        )

    def build_with_collisions(self, platform):
        m = build(self, platform)
        if "read_enable" in self.signature.members:
            collided, is_odd_cycle, data = Signal(), Signal(), Value.cast(self.read_data)
            m.d.sync += is_odd_cycle.eq(~is_odd_cycle)
            # A write may cover several words, and its address then has fewer bits.
            group = self.read_address[len(self.read_address) - len(self.write_address) :]
            with m.If(self.read_enable):
                m.d.sync += collided.eq(
                    is_odd_cycle & self.write_enable.any() & (self.write_address == group)
                )
            with m.If(collided):
                m.d.comb += data.eq(random.getrandbits(len(data)) | 1)
        return m

    with patch.object(ram, "Memory", noisy_memory), patch.object(ram.Ram, "build", build_with_collisions):
        yield


def simulate(design, *benches, packed_rams=True, **options):
    """Packed RAMs are several times quicker here."""
    m = Module()
    m.submodules.design = design
    # A combinational design has no clock of its own.
    m.d.sync += Signal().eq(0)
    platform = SimpleNamespace(ram_style=ram.RamStyle(packed=packed_rams))
    with unforgiving_rams():
        pysim.simulate(Fragment.get(m, platform), *benches, **options)


def drive(context, owner, **values):
    """Sets ports by name. A list sets an array of ports."""
    for name, value in values.items():
        port = getattr(owner, name)
        for item, part in zip(port, value, strict=True) if isinstance(port, list) else [(port, value)]:
            context.set(item, part)


def get_all(context, ports):
    return [context.get(port) for port in ports]


def lanes_of(mask):
    return [lane for lane in range(mask.bit_length()) if mask >> lane & 1]


def mask_of(lanes):
    return sum(1 << lane for lane in set(lanes))


def signed(word):
    return word - (word >> 31 << 32)


def any_word(random):
    return random.choice(_CORNERS) if random.random() < 0.5 else random.getrandbits(32)
