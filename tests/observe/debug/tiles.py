"""Waits for GDB, and multiplies one tile by itself."""

import numpy as np

from vortex_hdl import Config, Device

SOURCE = """#include <vortex_matrix.h>
kernel void square(global const half *a, global float *c) {
    float sum = vx_mma(vx_load_a(a, 4), vx_load_b(a, 4), 0.0f);
    c[get_global_id(0)] = sum;
}"""

c = np.zeros(4, np.float32)
with Device(Config(matrix_unit=True), gdb=0) as device:
    device.launch(SOURCE, "square", 4, 4, np.arange(8, dtype=np.float16), c)
print(*c)
