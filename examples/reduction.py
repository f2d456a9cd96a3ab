"""Adds up an array with shuffles, local memory and an atomic."""

from pathlib import Path

import numpy as np

from vortex_hdl import Device

SOURCE = Path(__file__).with_suffix(".cl")

values = np.random.default_rng(0).integers(-1000, 1000, 100_000, np.int32)
total = np.zeros(1, np.int32)
with Device() as device:
    # One group fills a core. A local argument is given as its size in bytes: here, a word for each warp.
    cores, warps, threads = device.config.cores, device.config.warps, device.config.threads
    group = warps * threads
    result = device.launch(SOURCE, "sum", cores * group, group, values, len(values), 4 * warps, total)
np.testing.assert_equal(total[0], values.sum())
print(f"{total[0]}: right, in {result.cycles:,} cycles")
