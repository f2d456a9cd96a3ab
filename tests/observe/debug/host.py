"""A host program with two kernels. Its GPU is the one that `vortex-hdl env` names."""

from pathlib import Path

import numpy as np
import pyopencl as cl

FILL = """kernel void fill(global int *out, int count) {
    int i = get_global_id(0);
    out[i] = count - i;
}"""

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
numbers, sums = (cl.Buffer(context, cl.mem_flags.READ_WRITE, size) for size in (4 * 512, 4 * 2))
cl.Program(context, FILL).build(cache_dir=False).fill(queue, (512,), None, numbers, np.int32(512))
program = cl.Program(context, Path(__file__).with_name("reduce.cl").read_text()).build(cache_dir=False)
program.reduce(queue, (512,), (256,), numbers, sums)
result = np.zeros(2, np.int32)
cl.enqueue_copy(queue, result, sums)
print(*result)
