"""Enlarges an image of two pixels with a linear filter. It prints [  0  50 150 200]."""

import numpy as np
import pyopencl as cl

SOURCE = """
constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void resize(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(to));
    write_imagef(to, at, read_imagef(from, smooth, centre));
}"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
grey = cl.ImageFormat(cl.channel_order.R, cl.channel_type.UNORM_INT8)
small = cl.create_image(
    context, cl.mem_flags.COPY_HOST_PTR, grey, (2, 1), hostbuf=np.array([0, 200], np.uint8)
)
large = cl.create_image(context, cl.mem_flags.WRITE_ONLY, grey, (4, 1))
cl.Program(context, SOURCE).build().resize(queue, (4, 1), None, small, large)
pixels = np.empty(4, np.uint8)
cl.enqueue_copy(queue, pixels, large, origin=(0, 0), region=(4, 1))
print(pixels)
