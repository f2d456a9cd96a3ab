"""Watches the cores' stores as they issue, as `sim/native/guard.h` does for the native harness."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any

from vortex_hdl.backends.simulator.protocol import Stores


class StoreGuard:
    def __init__(self, dut: Any) -> None:
        self._dut = dut
        cores = takewhile(lambda core: hasattr(dut, f"probes_{core}_access_stores"), count())
        self._stores = [self._port(core, "stores") for core in cores]
        #: The last and the first address of each range, in order.
        self._allowed: list[tuple[int, int]] = []
        self._watching = False
        #: SUSPECT_WORDS for each lane's store that is outside the ranges.
        self.suspects: list[int] = []

    def instruct(self, stores: int, ends: Sequence[int]) -> None:
        self._watching = stores in (Stores.ONLY, Stores.ALSO)
        if stores != Stores.ALSO:
            self._allowed.clear()
        for span in zip(ends[1::2], ends[::2], strict=True):
            insort(self._allowed, span)

    def sample(self) -> None:
        if self._watching:
            for core, stores in enumerate(self._stores):
                if stores.value:
                    self._check(core)

    def _check(self, core: int) -> None:
        mask, size = self._read(core, "mask"), 1 << self._read(core, "size")
        for lane in range(mask.bit_length()):
            if mask >> lane & 1 and not self._allows(address := self._read(core, f"address_{lane}"), size):
                # With one warp its number has no bits, and so no port.
                warp = self._read(core, "warp") if hasattr(self._dut, "probes_0_access_warp") else 0
                self.suspects += core | warp << 8 | lane << 16 | size << 24, self._read(core, "pc"), address

    def _allows(self, address: int, size: int) -> bool:
        index = bisect_left(self._allowed, (address + size - 1, 0))
        return index < len(self._allowed) and self._allowed[index][1] <= address

    def _port(self, core: int, name: str) -> Any:
        return self._dut[f"probes_{core}_access_{name}"]

    def _read(self, core: int, name: str) -> int:
        return int(self._port(core, name).value)
