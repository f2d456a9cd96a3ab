"""Images of every kind, made from numpy arrays through pyopencl."""

from typing import NamedTuple

import numpy as np
import pyopencl as cl

ORDER, TYPE, FLAGS = cl.channel_order, cl.channel_type, cl.mem_flags
#: `enqueue_copy` takes no image of one dimension, so these tests make the calls behind it.
CALLS = cl._cl


class Kind(NamedTuple):
    name: str
    #: Width first, and layers last.
    shape: tuple[int, ...]
    layered: bool = False

    @property
    def type(self):
        return getattr(cl.mem_object_type, self.name.removesuffix("_t").upper())

    @property
    def axes(self):
        """Selects its coordinates from a vector of four."""
        return ("x", "xy", "xyzw")[len(self.shape) - 1]


KINDS = {
    kind.name: kind
    for kind in (
        Kind("image1d_t", (7,)),
        Kind("image1d_buffer_t", (7,)),
        Kind("image1d_array_t", (7, 3), layered=True),
        Kind("image2d_t", (7, 5)),
        Kind("image2d_array_t", (7, 5, 3), layered=True),
        Kind("image3d_t", (7, 5, 3)),
    )
}


def noise(kind, channels=4, dtype=np.uint8, seed=1):
    return np.random.default_rng(seed).integers(0, 256, (*kind.shape[::-1], channels)).astype(dtype)


def image_of(queue, kind, pixels, order=ORDER.RGBA, type_=TYPE.UNSIGNED_INT8, flags=FLAGS.COPY_HOST_PTR):
    """`pixels` may be a view, whose rows and slices lie apart."""
    shape = cl.ImageDescriptor()
    shape.image_type = kind.type
    shape.shape = kind.shape
    shape.array_size = kind.shape[-1] * kind.layered
    host = pixels if pixels.flags.c_contiguous else pixels.base
    if kind.name == "image1d_buffer_t":
        buffer, flags, host = cl.Buffer(queue.context, flags, hostbuf=host), 0, None
        shape.buffer = buffer
    else:
        shape.pitches = pitches(kind, pixels)
    return cl.Image(queue.context, flags, cl.ImageFormat(order, type_), desc=shape, hostbuf=host)


def pitches(kind, pixels):
    """Of a row and of a slice."""
    between = pixels.strides[-3::-1] if pixels.ndim > 2 else ()
    return between * 2 if kind.name == "image1d_array_t" else (*between, 0, 0)[:2]


def pixels_of(queue, image, like):
    pixels = np.empty(like.shape, like.dtype)
    shape = like.shape[-2::-1]
    CALLS._enqueue_read_image(queue, image, (0, 0, 0), shape, pixels)
    return pixels
