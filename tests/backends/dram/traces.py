"""Traces of 64-byte requests, and what a DRAM makes of them."""

from collections import deque
from dataclasses import replace
from random import Random

from vortex_hdl.backends.dram.timing import DramTiming

LINE = 64
REQUESTS = 8000


def trace(pattern, count=REQUESTS):
    """(address, is a write) for each request."""
    random = Random(1)
    patterns = {
        "streaming": lambda index: (LINE * index, False),
        "strided": lambda index: (17 * LINE * index, False),
        "by-rows": lambda index: (8192 * index, False),
        "random": lambda index: (LINE * random.getrandbits(24), False),
        # c[i] = a[i] + b[i]
        "streaming-writes": lambda index: (index % 3 * 0x12_3400 + index // 3 * LINE, index % 3 == 2),
        "random-writes": lambda index: (LINE * random.getrandbits(24), index % 3 == 2),
    }
    return [patterns[pattern](index) for index in range(count)]


def replay(part, requests, window):
    """Bytes in a cycle, and a read's mean cycles, both of the memory's clock.

    Offers a request in each cycle in which fewer than `window` reads are unanswered.
    """
    dram = DramTiming(replace(part, gpu_mhz=part.memory_mhz).words())
    waiting, unanswered, latencies, cycles = deque(requests), 0, [], 0
    while waiting or unanswered:
        dram.tick()
        cycles += 1
        while dram.answering():
            latencies.append(dram.take_answer())
            unanswered -= 1
        if waiting and unanswered < window and dram.ready():
            address, is_write = waiting.popleft()
            dram.write(address, (1 << LINE) - 1) if is_write else dram.read(address, LINE)
            unanswered += not is_write
    return LINE * len(requests) / cycles, sum(latencies) / len(latencies)
