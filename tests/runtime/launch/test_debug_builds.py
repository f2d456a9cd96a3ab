"""A build for the debugger is unoptimised, and keeps its blocks in order. Its results are the same."""

import numpy as np
import pytest

from tests.runtime.launch.random_kernels import VARIABLES, random_kernel
from tests.runtime.launch.sources import GROUPS, KERNELS
from tests.support import VORTEX
from vortex_hdl import Device
from vortex_hdl.compiler.hints import Hints

#: The launcher widens a core to 64 warps for the debugger. So the last of these needs loops over its items.
SIZES = [21, 64 * VORTEX.threads + 43]


@pytest.fixture(scope="module")
def device():
    with Device(VORTEX, "model", max_cycles=200_000_000) as opened:
        opened.hints = Hints.ITEMS | Hints.DEBUGGER
        yield opened


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.soak) for n in range(3, 24))]
)
def test_a_random_kernel_matches_numpy(device, seed):
    body, expected = random_kernel(seed)
    source = (KERNELS / "random.cl").read_text().replace("BODY", body)
    for size in SIZES:
        values = np.random.default_rng(seed).integers(0, 1 << 32, (2 * size, VARIABLES), np.uint32)
        wanted = expected(values, size, VORTEX.threads)
        device.launch(source, "random", len(values), size, values, 4 * size)
        np.testing.assert_array_equal(values, wanted, f"groups of {size}:\n{body}")


@pytest.mark.parametrize("size", SIZES)
def test_warps_may_return_before_a_barrier(device, size):
    x = np.arange(3 * size, dtype=np.int32).reshape(3, size)
    expected = np.hstack([x[:, 6::-1], x[:, 7:]])
    device.launch(GROUPS, "return_early", x.size, size, x, 4 * size, 7)
    np.testing.assert_array_equal(x, expected)
