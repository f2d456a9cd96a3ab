"""Cycle counts, which are the same on every machine."""

import numpy as np
import pytest

from tests.runtime.launch.sources import KERNELS
from vortex_hdl.bench.c_kernels import COMPARED
from vortex_hdl.bench.opencl_kernels import OPENCL

SPEED = KERNELS / "speed.cl"


@pytest.mark.parametrize("shape", ["vortex", "default"])
def test_kernels_cost_little_more_than_their_twins_in_c(devices, shape):
    device = devices(shape)
    twins = {name: COMPARED[name].run(device)[0] for name in ("vecadd", "sgemm32")}
    for name, twin in twins.items():
        result, right = OPENCL[f"cl-{name}"].run(device)
        assert right and result.cycles <= 1.25 * twin.cycles
    x, y, out = np.ones((3, 4096), np.uint32)
    with_bounds_check = device.launch(SPEED, "vecadd", 4096, None, x, y, out, 4096)
    # The check is a branch that the twin lacks. What it costs in stalls is up to the core.
    assert (out == 2).all() and with_bounds_check.warp_instructions <= 1.15 * twins[
        "vecadd"
    ].warp_instructions


@pytest.mark.parametrize("kernel", ["alone", "in_groups"])
def test_four_cores_are_nearly_four_times_as_fast(devices, kernel):
    cycles = []
    for shape in "tiny", "multicore":
        x = np.zeros(256, np.float32)
        cycles.append(devices(shape).launch(SPEED, kernel, len(x), 4, x).cycles)
        assert (x == 2).all()
    assert cycles[0] >= 3.6 * cycles[1]
