"""Drives the port through which the caches stay warm, as `sim/native/keeper.h` does in C++."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

_LONGEST_LINE = 64


class CacheKeeper:
    """The host knows which lines it has changed. But the GPU may itself store to a line of code, which no
    instruction cache would notice, so those stores are noted here."""

    def __init__(self, dut: Any) -> None:
        self._dut = dut
        self._watching = False
        self._code: set[int] = set()
        self._stale: set[int] = set()

    def sample(self) -> None:
        if not self._watching:
            return
        dut = self._dut
        if dut.memory_probe_fetches.value:
            self._code.add(int(dut.memory_probe_fetched_address.value) // _LONGEST_LINE)
        if dut.memory_request_valid.value and dut.memory_request_write.value:
            if (address := int(dut.memory_request_address.value)) // _LONGEST_LINE in self._code:
                self._stale.add(address)

    def empty(self) -> None:
        """The next run starts with empty caches."""
        self._dut.keeper_keep.value = self._dut.keeper_eviction_valid.value = 0
        self._code.clear()
        self._stale.clear()

    async def instruct(self, keep: bool, changed: Iterable[int], tick: Callable[[], Awaitable[None]]) -> None:
        """With `keep`, the next run finds all but the `changed` lines in the caches."""
        dut, self._watching = self._dut, True
        if not keep:
            return self.empty()
        dut.keeper_keep.value = 1
        for address in sorted(self._stale.union(changed)):
            dut.keeper_eviction_payload.value, dut.keeper_eviction_valid.value = address, 1
            while not dut.keeper_eviction_ready.value:
                await tick()
            await tick()
        dut.keeper_eviction_valid.value = 0
        self._stale.clear()
