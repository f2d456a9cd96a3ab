"""The roofline, on kernels whose bound is known."""

import numpy as np
import pytest

from tests.support import VORTEX
from vortex_hdl import Device

SOURCE = """
#define I get_global_id(0)
#define OFTEN(step) _Pragma("unroll 8") for (int k = 0; k < 64; k++) { step; }
kernel void copy(global float *x, global float *y) { y[I] = x[I]; }
kernel void integers(global uint *x, global uint *y) {
    uint a = I, b = 1;
    OFTEN(a += b ^ k; b ^= a >> 3)
    y[I] = a + b;
}
kernel void floats(global float *x, global float *y) {
    float4 a = x[I] + (float4)(1, 2, 3, 4);
    OFTEN(a = fma(a, a, 0.25f))
    y[I] = a.x + a.y + a.z + a.w;
}
kernel void roots(global float *x, global float *y) {
    float a = x[I] + 3;
    OFTEN(a = sqrt(a))
    y[I] = a;
}
kernel void chase(global int *x, global int *y) {
    int at = 0;
    OFTEN(at = x[at] + k * k * 17 % 4096)
    y[I] = at;
}
"""


def launched(kernel, items, **options):
    kind = {"integers": np.uint32, "chase": np.int32}.get(kernel, np.float32)
    with Device(VORTEX, profile=True, **options) as device:
        return device.launch(SOURCE, kernel, items, None, np.zeros(4096, kind), np.zeros(4096, kind))


@pytest.mark.parametrize(
    ("kernel", "items", "options", "bound", "words"),
    [
        ("copy", 4096, {"memory_bandwidth": 2}, "memory", "of memory's bandwidth."),
        ("copy", 4096, {"memory": "sdram"}, "memory", "of memory's bandwidth."),
        ("chase", 16, {"memory_latency": 300}, "memory", "to memory's latency"),
        ("integers", 256, {"memory": "hbm2"}, "issue", "of the issue slots."),
        ("floats", 256, {}, "unit", "Bound by a unit: the run uses"),
        ("roots", 64, {}, "unit", "of the square root."),
    ],
)
def test_the_bound_is_named_and_no_run_passes_a_roof(kernel, items, options, bound, words):
    result = launched(kernel, items, **options)
    roofline = result.profile.roofline
    assert roofline.bound == bound and words in roofline.verdict
    assert all(0 < roof.cycles <= result.cycles for roof in roofline.roofs)


def test_operations_and_bytes_are_counted():
    assert launched("floats", 16).profile.roofline.flops == 16 * (4 + 64 * 4 * 2 + 3)
    assert launched("copy", 4096).profile.roofline.bytes == pytest.approx(2 * 4 * 4096, rel=0.1)
