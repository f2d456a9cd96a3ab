import numpy as np
import pytest

from tests.runtime.launch.random_kernels import VARIABLES, random_kernel
from tests.runtime.launch.sources import KERNELS

SEEDS = [*range(12), *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(12, 300))]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_kernel_matches_numpy(devices, seed):
    body, expected = random_kernel(seed)
    source = (KERNELS / "random.cl").read_text().replace("BODY", body)
    random = np.random.default_rng(seed)
    other = ["wide", "multicore", "vortex", "1x1"][seed % 4]
    for shape, size in ("default", 3), ("default", 21), ("default", 75), (other, int(random.integers(1, 50))):
        device = devices(shape)
        values = random.integers(0, 1 << 32, (3 * size, VARIABLES), np.uint32)
        wanted = expected(values, size, device.config.threads)
        device.launch(source, "random", len(values), size, values, 4 * size)
        np.testing.assert_array_equal(values, wanted, f"{shape}, groups of {size}:\n{body}")
