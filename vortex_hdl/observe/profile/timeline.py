"""What each warp did over time, in bounded space: the whole run in bins, and a part of it exactly."""

import base64
import zlib
from typing import Any

import numpy as np

from ...config import Config
from ..probe_arrays import Array
from .causes import SLOT_KINDS

#: These keep the page within its limit, however badly the timeline compresses.
EXACT_SLOTS = 1 << 18
_MOST_CELLS = 1 << 17
_MOST_BINS = 1 << 13


class Timeline:
    """Warps are numbered across the cores. When the run outgrows the bins, each pair becomes one."""

    def __init__(self, config: Config, window: range) -> None:
        self._config = config
        warps = config.cores * config.warps
        bins = min(_MOST_BINS, _MOST_CELLS // warps)
        self._shift = 0
        self._cycles = 0
        self._slots = np.zeros((bins, SLOT_KINDS), np.int64)
        self._issues, self._lanes = np.zeros((2, bins, warps), np.int64)
        self._masks = np.zeros((bins, warps), np.uint32)
        self._window = window[: EXACT_SLOTS // config.cores // config.issue_width]
        self._exact: list[list[Array]] = []

    def add(self, cycles: Array, warps: Array, kinds: Array, pcs: Array, masks: Array, lanes: Array) -> None:
        """Takes every slot of some cycles, core by core. A stall has a mask of 0."""
        self._cycles = int(cycles[-1]) + 1
        while self._cycles - 1 >> self._shift >= len(self._slots):
            self._halve()
        bins = cycles >> self._shift
        _count(self._slots, bins, kinds, None)
        issued = np.flatnonzero(masks)
        bins, issuers = bins[issued], warps[issued]
        _count(self._issues, bins, issuers, None)
        _count(self._lanes, bins, issuers, lanes[issued])
        np.bitwise_or.at(self._masks.reshape(-1), bins * self._masks.shape[1] + issuers, masks[issued])

        part = slice(*cycles.searchsorted([self._window.start, self._window.stop]))
        if part.start < part.stop:
            local = warps[part] % self._config.warps
            self._exact.append(
                [local.astype("u1"), kinds[part].astype("u1"), pcs[part].copy(), masks[part].copy()]
            )

    def data(self) -> dict[str, Any]:
        """What timeline.js draws. Shares are in 255ths."""
        used = -(-self._cycles >> self._shift)
        slots, issues = self._slots[:used], self._issues[:used]
        data: dict[str, Any] = {
            "cycles": self._cycles,
            "binCycles": 1 << self._shift,
            "slots": _packed(_share(slots, slots.sum(1, keepdims=True)), "u1"),
            "issues": _packed(_share(issues, 1 << self._shift), "u1"),
            "lanes": _packed(_share(self._lanes[:used], issues * self._config.threads), "u1"),
            "masks": _packed(self._masks[:used], "<u4"),
        }
        if self._exact:
            columns = map(np.concatenate, zip(*self._exact, strict=True))
            exact = map(_packed, columns, ("u1", "u1", "<u4", "<u4"))
            named = zip(("warps", "kinds", "pcs", "masks"), exact, strict=True)
            data["exact"] = {"start": self._window.start, **dict(named)}
        return data

    def _halve(self) -> None:
        self._shift += 1
        half = len(self._slots) // 2
        for table in self._slots, self._issues, self._lanes, self._masks:
            merge = np.bitwise_or if table is self._masks else np.add
            table[:half] = merge(table[::2], table[1::2])
            table[half:] = 0


def _count(table: Array, rows: Array, columns: Array, amounts: Array | None) -> None:
    """`rows` is sorted."""
    if len(rows):
        part = table[rows[0] : rows[-1] + 1]
        counts = np.bincount((rows - rows[0]) * table.shape[1] + columns, amounts, part.size)
        part += counts.astype(np.int64).reshape(part.shape)


def _share(part: Array, whole: Array | int) -> Array:
    """Rounded up, so that what happened at all stays visible."""
    return -(-255 * part // np.maximum(whole, 1))


def _packed(values: Array, kind: str) -> str:
    return base64.b64encode(zlib.compress(values.astype(kind).tobytes(), 3)).decode()
