"""Watches the cores' stores as they issue, as `sim/native/guard.h` does for the native harness."""

from bisect import bisect_left, insort
from collections.abc import Callable, Sequence
from itertools import count, takewhile
from typing import Any

from vortex_hdl.backends.simulator.protocol import Stores

#: The simulator gives a word with a sign.
_WORD = 0xFFFF_FFFF


class _Probe:
    """A function to read each wire of a core's access probe."""

    def __init__(self, dut: Any, core: int) -> None:
        def reader(name: str) -> Callable[[], int]:
            # `.value` makes an object of each reading, which would add a third to a simulation's time.
            return dut[f"probes_{core}_access_{name}"]._handle.get_signal_val_long

        self.core = core
        self.stores, self.mask, self.size, self.pc = map(reader, ("stores", "mask", "size", "pc"))
        # With one warp its number has no bits, and so no port.
        self.warp = reader("warp") if hasattr(dut, f"probes_{core}_access_warp") else lambda: 0
        self.addresses = [reader(f"address_{lane}") for lane in range(len(dut.probes_0_access_mask))]


class StoreGuard:
    def __init__(self, dut: Any) -> None:
        cores = takewhile(lambda core: hasattr(dut, f"probes_{core}_access_stores"), count())
        self._probes = [_Probe(dut, core) for core in cores]
        self._watched: list[_Probe] = []
        #: The last and the first address of each range, in order.
        self._allowed: list[tuple[int, int]] = []
        #: SUSPECT_WORDS for each lane's store that is outside the ranges.
        self.suspects: list[int] = []

    def instruct(self, stores: int, ends: Sequence[int]) -> None:
        self._watched = self._probes if stores in (Stores.ONLY, Stores.ALSO) else []
        if stores != Stores.ALSO:
            self._allowed.clear()
        for span in zip(ends[1::2], ends[::2], strict=True):
            insort(self._allowed, span)

    def sample(self) -> None:
        for probe in self._watched:
            if probe.stores():
                self._check(probe)

    def _check(self, probe: _Probe) -> None:
        mask, size, allowed = probe.mask(), 1 << probe.size(), self._allowed
        for lane, read_address in enumerate(probe.addresses):
            if mask >> lane & 1:
                address = read_address() & _WORD
                index = bisect_left(allowed, (address + size - 1, 0))
                if index == len(allowed) or address < allowed[index][1]:
                    thread = probe.core | probe.warp() << 8 | lane << 16 | size << 24
                    self.suspects += thread, probe.pc() & _WORD, address
