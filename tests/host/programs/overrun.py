"""Rounds a range up to the size of a group, with no test of the id in the kernel."""

import pyopencl as cl

SOURCE = """kernel void fill(global int *a) {
    a[get_global_id(0)] = 1;
}"""

context = cl.create_some_context(interactive=False)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 40)
try:
    cl.Program(context, SOURCE).build().fill(cl.CommandQueue(context), (16,), (16,), buffer).wait()
except cl.Error:
    print("failed")
