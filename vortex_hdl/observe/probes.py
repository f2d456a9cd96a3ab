"""The records in which the native harness reports what the hardware does.

A record is a row of 32-bit words. Its first has the bit number of its `Probe`, the core, the warp and a
detail in bytes 0 to 3; its second is the cycle, modulo 2**32. `sim/native/probes.cpp` writes them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..backends.simulator.protocol import LAST, Probe
from ..config import Config, Sizes


class Issue(NamedTuple):
    cycle: int
    core: int
    warp: int
    pc: int
    mask: int


class Write(NamedTuple):
    """A write to the register file, in which the float registers are numbered from 32."""

    cycle: int
    core: int
    warp: int
    register: int
    last: bool
    mask: int
    values: list[int]


class Access(NamedTuple):
    """A load, store or atomic, with logical addresses."""

    cycle: int
    core: int
    warp: int
    mask: int
    addresses: list[int]
    values: list[int]


class Pass(NamedTuple):
    """One pass of the load-store unit."""

    cycle: int
    core: int
    kind: int
    last: bool


class Stall(NamedTuple):
    """A slot without an issue, and the Counter and instruction that it is charged to."""

    cycle: int
    core: int
    warp: int
    counter: int
    pc: int


class Transfer(NamedTuple):
    """A request that memory accepted, with the data written or to be returned. Its core is always 0."""

    cycle: int
    core: int
    write: bool
    address: int
    mask: int
    data: bytes


Record = Issue | Write | Access | Pass | Stall | Transfer


def decode(words: memoryview, config: Config) -> Iterator[Record]:
    threads, bus_words = config.threads, Sizes(config).bus_bytes // 4
    row, at = words.tolist(), 0
    while at < len(row):
        kind, core, warp, detail = row[at].to_bytes(4, "little")
        cycle = row[at + 1]
        at += 2
        match 1 << kind:
            case Probe.ISSUE:
                yield Issue(cycle, core, warp, row[at], row[at + 1])
                at += 2
            case Probe.WRITE:
                values = row[at + 1 : at + 1 + threads]
                yield Write(cycle, core, warp, detail & ~LAST, detail >= LAST, row[at], values)
                at += 1 + threads
            case Probe.ACCESS:
                middle, end = at + 1 + threads, at + 1 + 2 * threads
                yield Access(cycle, core, warp, row[at], row[at + 1 : middle], row[middle:end])
                at = end
            case Probe.PASS:
                yield Pass(cycle, core, detail & ~LAST, detail >= LAST)
            case Probe.STALL:
                yield Stall(cycle, core, warp, detail, row[at])
                at += 1
            case _:
                data = words[at + 3 : at + 3 + bus_words].tobytes()
                yield Transfer(cycle, core, bool(detail), row[at], row[at + 2] << 32 | row[at + 1], data)
                at += 3 + bus_words
