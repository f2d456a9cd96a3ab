"""The messages between a backend and its simulator. `sim/native/main.cpp` is the other end.

They travel over the socket whose descriptor is in CHANNEL_VARIABLE, as 32-bit words in the host's byte
order. A request is its kind, its size in bytes and a payload. A reply is its size and a payload.
"""

from array import array
from collections.abc import Iterable
from enum import IntEnum, IntFlag

CHANNEL_VARIABLE = "VORTEX_HDL_CHANNEL"


class Request(IntEnum):
    #: The first request. Latency, bandwidth, then (used, seed) for jitter and for the initial state, the
    #: probes to observe, how many words describe the DRAM, those words, and (first, last) for each unmapped
    #: range. Resets the GPU.
    SETUP = 0
    #: Address, size. Replies with the bytes.
    READ = 1
    #: Address, then the bytes.
    WRITE = 2
    #: (Step, register, value) for each step at the control port. Replies with the values that were read.
    CONTROL = 3
    #: The most cycles to run. Replies with busy, the run's cycles (low, high), the numbers of words in
    #: the next two parts, a word for each console byte (core, warp, lane and value in bytes 0 to 3), the
    #: stores that the guard suspects, and then the probes' records. A suspect ends the request early.
    RUN = 4
    #: Pulses `rst`. Memory is kept.
    RESET = 5
    #: Completes the waves and exits, with no reply.
    QUIT = 6
    #: A member of Stores, then (first, last) for each range.
    GUARD = 7
    #: Whether the next run keeps what the caches hold, then the address of each line that they must lose.
    KEEP = 8
    #: Replies with (low, high) for each Event.
    EVENTS = 9
    #: Address, width, height, pitch. Replies with the rows' bytes. Only the native harness has these two.
    READ_ROWS = 10
    #: The same four, then the bytes.
    WRITE_ROWS = 11


class Event(IntEnum):
    """What a testbench counts in a run. The names, in lower case, are keys of `--stats`."""

    #: Reads of lines, and writes of segments.
    L2_HITS = 0
    L2_MISSES = 1
    L2_STORES = 2
    #: Requests at the memory port.
    MEMORY_READS = 3
    MEMORY_WRITES = 4
    MEMORY_BYTES_READ = 5
    MEMORY_BYTES_WRITTEN = 6
    #: The sum of the reads' latencies.
    MEMORY_READ_CYCLES = 7
    #: Bursts. The first after a row is opened is a miss.
    DRAM_ROW_HITS = 8
    DRAM_ROW_MISSES = 9
    DRAM_REFRESHES = 10


class Stores(IntEnum):
    """Where the GPU may store from now on."""

    ANYWHERE = 0
    #: In the ranges that follow. A store elsewhere is a suspect.
    ONLY = 1
    #: In those too.
    ALSO = 2
    #: Memory ignores every write.
    NOWHERE = 3


#: A suspect is a word with its core, warp, lane and size in bytes 0 to 3, then its PC and its address.
SUSPECT_WORDS = 3


class Step(IntEnum):
    READ = 0
    WRITE = 1
    #: Lets `value` cycles pass.
    WAIT = 2


#: In the detail of a write or a pass, marks an instruction's last.
LAST = 0x80


class Probe(IntFlag):
    """The kinds of record in the reply to RUN, which `observe/probes.py` lays out."""

    ISSUE = 1
    WRITE = 2
    ACCESS = 4
    PASS = 8
    STALL = 16
    TRANSFER = 32


def cxx_header() -> str:
    """These codes for the harness, as `protocol.h`. A probe's code there is the number of its bit."""
    tables = {
        "Request": {request.name: request.value for request in Request},
        "Event": {event.name: event.value for event in Event},
        "Step": {step.name: step.value for step in Step},
        "Stores": {stores.name: stores.value for stores in Stores},
        "Probe": {probe.name: probe.bit_length() - 1 for probe in Probe},
    }
    lines = ["#pragma once", "#include <cstdint>", f"constexpr uint32_t LAST = {LAST};"]
    lines.append(f"constexpr uint32_t EVENT_COUNT = {len(Event)};")
    lines.append(f'constexpr char CHANNEL_VARIABLE[] = "{CHANNEL_VARIABLE}";')
    for name, codes in tables.items():
        members = ", ".join(f"{member} = {code}" for member, code in codes.items())
        lines.append(f"enum class {name} : uint32_t {{ {members} }};")
    return "\n".join(lines) + "\n"


def pack(words: Iterable[int]) -> bytes:
    return array("I", words).tobytes()


def unpack(data: bytes | bytearray) -> memoryview:
    return memoryview(data).cast("I")
