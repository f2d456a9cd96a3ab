"""The memory behind the GPU's memory port, with the timing of the native harness."""

from collections import Counter, deque
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from vortex_hdl.testbench import DramTiming, Storage


class Jitter:
    """Seeded random stalls and delays. Without a seed there are none."""

    def __init__(self, seed: int | None) -> None:
        self._random = None if seed is None else Random(seed)

    def stall(self) -> bool:
        return self._random is not None and self._random.random() < 0.3

    def delay(self, most: int) -> int:
        return self._random.randint(0, most) if self._random and self.stall() else 0


class _Response(NamedTuple):
    due: int
    data: int
    error: bool


class MemoryPort:
    """A request takes effect in the cycle that accepts it. A `dram` decides when that is, and when a read is
    answered. Without one a read takes `latency` cycles and uses up the bandwidth of the whole bus, and a
    write that of the words that it changes.
    """

    def __init__(
        self, dut: Any, *, latency: int, bandwidth: int, jitter: Jitter, unmapped: Sequence[range],
        dram: Sequence[int] = (),
    ) -> None:  # fmt: skip
        self.storage = Storage()
        #: Whether the GPU's writes are ignored.
        self.frozen = False
        self._dut, self._latency, self._bandwidth = dut, latency, bandwidth
        self._jitter, self._unmapped, self._part = jitter, unmapped, dram
        self._bus_bytes = len(dut.memory_request_mask)
        self._driven: dict[str, int] = {}
        self.reset()

    def reset(self) -> None:
        """Forgets the requests in flight."""
        self._now = self._backlog = self._writes_land = 0
        self._failed_write: int | None = None
        self._responses: deque[_Response] = deque()
        #: The data and the error of each read that waits for the DRAM.
        self._unanswered: deque[tuple[int, bool]] = deque()
        self.begin_run()
        self._drive(request_ready=0, response_valid=0, response_error=0, writes_pending=0, write_error=0)

    def begin_run(self) -> None:
        """Every run finds the DRAM alike, so that its cycles do not depend on the runs before it."""
        self._counts = Counter[str]()
        if not self._unanswered:
            self._dram = DramTiming(self._part) if self._part else None

    def flush(self) -> bool:
        """Returns whether the DRAM has work left."""
        return self._dram is not None and self._dram.flush()

    def events(self) -> dict[str, int]:
        return dict(self._counts) | (self._dram.events() if self._dram else {})

    def cycle(self) -> None:
        """Call this between clock edges. No output depends on an input, so the handshakes are known here."""
        dut, dram = self._dut, self._dram
        self._now += 1
        self._backlog = max(self._backlog - self._bandwidth, 0)
        if dram:
            dram.tick()
            while self._unanswered and dram.answering():
                self._answer(*self._unanswered.popleft(), latency=dram.take_answer(), wait=0)
        ready = (dram.ready() if dram else self._backlog < self._bandwidth) and not self._jitter.stall()
        answering = bool(self._responses) and self._responses[0].due <= self._now
        failed, self._failed_write = self._failed_write, None
        pending = self._now < self._writes_land or failed is not None or bool(dram and dram.writing())
        self._drive(
            request_ready=ready, response_valid=answering, write_error=failed is not None,
            write_error_address=failed or 0, writes_pending=pending,
        )  # fmt: skip
        if answering:
            self._drive(response_data=self._responses[0].data, response_error=self._responses[0].error)
            if dut.memory_response_ready.value:
                self._responses.popleft()
        if ready and dut.memory_request_valid.value:
            accept = self._accept_write if dut.memory_request_write.value else self._accept_read
            accept(int(dut.memory_request_address.value))

    def _accept_read(self, address: int) -> None:
        error = any(address < hole.stop and hole.start < address + self._bus_bytes for hole in self._unmapped)
        data = 0 if error else int.from_bytes(self.storage.read(address, self._bus_bytes), "little")
        if self._dram:
            self._dram.read(address, self._bus_bytes)
            self._unanswered.append((data, error))
        else:
            self._answer(data, error, latency=self._latency, wait=self._latency)
            self._backlog += self._bus_bytes
        self._counts.update(memory_reads=1, memory_bytes_read=self._bus_bytes)

    def _answer(self, data: int, error: bool, *, latency: int, wait: int) -> None:
        """`wait` is the part of the latency that has yet to pass."""
        extra = self._jitter.delay(2 * self._latency + 16)
        self._responses.append(_Response(self._now + wait + extra, data, error))
        self._counts["memory_read_cycles"] += latency + extra

    def _accept_write(self, address: int) -> None:
        mask = int(self._dut.memory_request_mask.value)
        data = int(self._dut.memory_request_data.value).to_bytes(self._bus_bytes, "little")
        enabled = [byte for byte in range(self._bus_bytes) if mask >> byte & 1]
        for byte in () if self.frozen else enabled:
            if not any(address + byte in hole for hole in self._unmapped):
                self.storage.store(address + byte, 1, data[byte])
            elif self._failed_write is None:
                self._failed_write = address + byte
        if self._dram:
            self._dram.write(address, mask)
        else:
            self._backlog += 4 * len({byte // 4 for byte in enabled})
        self._counts.update(memory_writes=1, memory_bytes_written=len(enabled))
        self._writes_land = max(self._writes_land, self._now + self._jitter.delay(self._latency + 16))

    def _drive(self, **values: int) -> None:
        # Writing a signal is the slowest thing that a testbench does, so only changes are written.
        for name, value in values.items():
            if self._driven.get(name) != value:
                self._driven[name] = self._dut[f"memory_{name}"].value = int(value)
