"""A memory behind a port of lines, and clients in front of one."""

from collections import deque
from random import Random

from tests.rtl.support import drive
from vortex_hdl import Config
from vortex_hdl.config import Sizes

#: Two beats to a line, two segments to a line, and caches of a few lines.
SMALL = Config.preset("tiny").replace(
    threads=4, line_bytes=32, bus_bytes=16, icache_bytes=256, dcache_bytes=256, local_memory_bytes=1024
)
BASE = 0x1000_0000


class Bytes(dict):
    """Bytes by address. One that was never written has a value that depends on its address."""

    def __missing__(self, address):
        return (address * 0x9E37_79B1 >> 24) & 0xFF

    def load(self, address, size=4):
        return int.from_bytes(bytes(self[address + index] for index in range(size)), "little")

    def store(self, address, value, size=4, mask=-1):
        self.update(
            {address + index: value >> 8 * index & 0xFF for index in range(size) if mask >> index & 1}
        )

    def line(self, config, address):
        start = address & -config.line_bytes
        return [self.load(start + offset) for offset in range(0, config.line_bytes, 4)]

    def store_segment(self, address, mask, words):
        for bank, word in enumerate(words):
            self.store((address & -4 * len(words)) + 4 * bank, word, mask=mask >> 4 * bank)


class LineMemory:
    """Serves a LinePort or a FillPort, with random stalls. The lines in `refused` give bus errors."""

    def __init__(self, config, port, *, latency=6, refused=()):
        self.bytes, self.reads, self.most_outstanding = Bytes(), [], 0
        self.readiness, self.writes, self.locked, self.unlocks = 0.7, 0, False, 0
        self._config, self._port, self._latency, self._refused = config, port, latency, refused

    async def serve(self, context):
        config, request, response = self._config, self._port.request, self._port.response
        random, beats, width = Random(0), deque(), len(response.words)
        count = config.line_bytes // Sizes(config).bus_bytes
        watched = request.valid, request.ready, request.payload, response.valid, response.ready
        cycle = 0
        async for _, _, asks, accepts, payload, answers, taken, *words in context.tick().sample(
            *watched, *getattr(self._port, "words", ())
        ):
            cycle += 1
            if answers and taken:
                beats.popleft()
            if asks and accepts and getattr(payload, "lock", False):
                self.locked = True
            if asks and accepts and getattr(payload, "write", False):
                self.writes, self.unlocks = self.writes + 1, self.unlocks + (self.locked and not payload.lock)
                self.locked = bool(payload.lock)
                self.bytes.store_segment(payload.address, payload.mask, words)
            elif asks and accepts:
                address = getattr(payload, "address", payload) & -config.line_bytes
                self.reads.append(address)
                line, error = self.bytes.line(config, address), address in self._refused
                for beat in range(count):
                    fields = {"beat": beat, "last": beat == count - 1, "words": line[beat * width :][:width]}
                    beats.append((cycle + self._latency, fields | {"error": error}))
                self.most_outstanding = max(self.most_outstanding, len(beats) // count)
            context.set(request.ready, random.random() < self.readiness)
            if taken or not answers:
                context.set(
                    response.valid, offers := bool(beats) and beats[0][0] <= cycle and random.random() < 0.8
                )
                if offers:
                    drive(context, response, **beats[0][1])


async def ask(context, port, payload, words=None):
    drive(context, port.request, valid=1, payload=payload)
    if words:
        drive(context, port, words=words)
    await context.tick().until(port.request.ready)
    context.set(port.request.valid, 0)


async def receive_line(context, response, random):
    """The words of the next line, taken with random stalls, and whether it had an error."""
    line = []
    while True:
        context.set(response.ready, ready := random.random() < 0.7)
        _, _, valid, beat, last, error, *words = await context.tick().sample(
            response.valid, response.beat, response.last, response.error, *response.words
        )
        if valid and ready:
            assert beat * len(words) == len(line)
            line += words
            if last:
                context.set(response.ready, 0)
                return line, error


def line_client(config, port, addresses, *, count, seed, writes=0.4):
    """Two benches: one reads and writes at random, and one checks that each read saw earlier writes."""
    random, expected, banks = Random(seed), Bytes(), Sizes(config).banks
    requests, lines = [], []
    for _ in range(count):
        address = random.choice(addresses) + random.randrange(0, config.line_bytes, 4)
        if not hasattr(port, "words"):
            requests.append((address, None))
        elif random.random() < writes:
            words, mask = [random.getrandbits(32) for _ in range(banks)], random.getrandbits(4 * banks)
            mask &= random.choice([-1, -1, 0xF, 0xF0, 0])
            expected.store_segment(address, mask, words)
            requests.append(({"address": address, "write": 1, "mask": mask}, words))
            continue
        else:
            requests.append(({"address": address}, None))
        lines.append(expected.line(config, address))

    async def asking(context):
        for request in requests:
            await ask(context, port, *request)

    async def checking(context):
        for line in lines:
            assert await receive_line(context, port.response, random) == (line, 0)

    return asking, checking
