"""Multiplies two matrices with and without tiles in local memory, and compares the cycles."""

from pathlib import Path

import numpy as np

from vortex_hdl import Device

SOURCE = Path(__file__).with_suffix(".cl")
SIDE, TILE = 64, 8

a, b = np.random.default_rng(0).random((2, SIDE, SIDE), np.float32)
with Device() as device:
    for kernel in "plain", "tiled":
        c = np.zeros_like(a)
        result = device.launch(
            SOURCE, kernel, c.shape, (TILE, TILE), a, b, c, SIDE, options=f"-D TILE={TILE}"
        )
        np.testing.assert_allclose(c, a @ b, rtol=1e-5)
        print(f"{kernel}: right, in {result.cycles:,} cycles")
