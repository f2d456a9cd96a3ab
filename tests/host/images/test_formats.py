"""Colours to pixels and back in every format, against the specification's rules worked out in numpy."""

import numpy as np
import pyopencl as cl
import pyopencl.array
from numpy.testing import assert_array_equal

from tests.host.images.pictures import ORDER, TYPE, Kind, image_of, pixels_of
from tests.host.support import hosted

SOURCE = "".join(
    f"""kernel void read_{suffix}(read_only image1d_t image, global {type_}4 *colours) {{
        colours[get_global_id(0)] = read_image{suffix}(image, (int)get_global_id(0));
    }}
    kernel void write_{suffix}(write_only image1d_t image, global {type_}4 *colours) {{
        write_image{suffix}(image, (int)get_global_id(0), colours[get_global_id(0)]);
    }}"""
    for suffix, type_ in (("f", "float"), ("i", "int"), ("ui", "uint"))
)
#: pyopencl has no name for this one.
ARGB = 0x10B7
#: The components in memory. I and L are intensity and luminance.
ORDERS = {
    ORDER.R: "r", ORDER.A: "a", ORDER.RG: "rg", ORDER.RA: "ra", ORDER.RGBA: "rgba", ORDER.BGRA: "bgra",
    ARGB: "argb", ORDER.ABGR: "abgr", ORDER.INTENSITY: "I", ORDER.LUMINANCE: "L", ORDER.RGB: "rgb",
}  # fmt: skip
NORMALISED = {TYPE.UNORM_INT8: "u1", TYPE.UNORM_INT16: "u2", TYPE.SNORM_INT8: "i1", TYPE.SNORM_INT16: "i2"}
FLOATS = {TYPE.HALF_FLOAT: "f2", TYPE.FLOAT: "f4"}
INTEGERS = {
    TYPE.UNSIGNED_INT8: "u1", TYPE.UNSIGNED_INT16: "u2", TYPE.UNSIGNED_INT32: "u4",
    TYPE.SIGNED_INT8: "i1", TYPE.SIGNED_INT16: "i2", TYPE.SIGNED_INT32: "i4",
}  # fmt: skip
#: The type of a pixel, and the bits of red, green and blue.
PACKED = {
    TYPE.UNORM_SHORT_565: ("u2", (5, 6, 5)),
    TYPE.UNORM_SHORT_555: ("u2", (5, 5, 5)),
    TYPE.UNORM_INT_101010: ("u4", (10, 10, 10)),
}
ROW = Kind("image1d_t", (16,))


def colours_for(type_):
    """Some out of range, and the suffix of the functions that take them."""
    rng = np.random.default_rng(type_)
    if type_ in INTEGERS:
        numbers = rng.integers(-(1 << 31), 1 << 31, (16, 4)) >> rng.integers(0, 32, (16, 4))
        return (numbers.astype("u4"), "ui") if INTEGERS[type_][0] == "u" else (numbers.astype("i4"), "i")
    colours = rng.uniform(-1.2, 1.2, (16, 4)).astype("f4")
    colours[:8] = np.array([0, 1, -1, 0.5, np.inf, -1e9, 1e-6, np.nan], "f4")[:, None]
    return colours, "f"


def round_trip(order, type_, colours):
    """The pixels that hold some colours, and the colours that are read from those."""
    components = ORDERS[order]
    channels = colours[:, ["rgba".index(each) for each in components.replace("I", "r").replace("L", "r")]]
    if type_ in FLOATS:
        with np.errstate(over="ignore"):
            pixels = channels = channels.astype(FLOATS[type_])
    elif type_ in INTEGERS:
        limits = np.iinfo(INTEGERS[type_])
        pixels = channels = channels.astype("i8").clip(limits.min, limits.max).astype(limits.dtype)
    else:
        dtype, bits = PACKED.get(type_) or (NORMALISED[type_], None)
        limit = np.float32((1 << np.array(bits)) - 1 if bits else np.iinfo(dtype).max)
        pixels = np.rint(np.nan_to_num(channels).clip(-(dtype[0] == "i"), 1) * limit).astype(dtype)
        channels = pixels / limit
        if bits:
            pixels = (pixels << np.array([bits[1] + bits[2], bits[2], 0])).sum(1, keepdims=True).astype(dtype)
    read = np.tile(np.array([0, 0, 0, 1], colours.dtype), (len(colours), 1))
    for index, component in enumerate(components):
        for each in {"I": "rgba", "L": "rgb"}.get(component, component):
            read[:, "rgba".index(each)] = channels[:, index]
    return np.ascontiguousarray(pixels), read


def formats(queue):
    listed = cl.get_supported_image_formats(queue.context, 0, cl.mem_object_type.IMAGE1D)
    return [(each.channel_order, each.channel_data_type) for each in listed]


@hosted
def test_the_required_formats_are_listed(queue):
    types = [*FLOATS, *INTEGERS, TYPE.UNORM_INT8, TYPE.UNORM_INT16]
    required = {(order, type_) for order in (ORDER.R, ORDER.RGBA) for type_ in types}
    assert required | {(ORDER.BGRA, TYPE.UNORM_INT8)} <= set(formats(queue))


@hosted
def test_kernels_and_fills_convert_every_format(queue):
    kernels = {each.function_name: each for each in cl.Program(queue.context, SOURCE).build().all_kernels()}
    for order, type_ in formats(queue):
        colours, suffix = colours_for(type_)
        pixels, read = round_trip(order, type_, colours)
        name = f"{ORDERS[order]} {TYPE.to_string(type_)}"
        written, filled = (image_of(queue, ROW, np.ones_like(pixels), order, type_) for _ in range(2))
        on_device = cl.array.to_device(queue, colours)
        kernels[f"write_{suffix}"](queue, ROW.shape, None, written, on_device.data)
        assert_array_equal(pixels_of(queue, written, pixels), pixels, name)
        for place, colour in enumerate(colours):
            cl.enqueue_fill_image(queue, filled, colour, (place,), (1,))
        assert_array_equal(pixels_of(queue, filled, pixels), pixels, name)
        kernels[f"read_{suffix}"](queue, ROW.shape, None, written, on_device.data)
        assert_array_equal(on_device.get(), read, name)


@hosted
def test_every_byte_is_read_as_its_exact_quotient(queue):
    read = cl.Program(queue.context, SOURCE).build().read_f
    row, colours = Kind("image1d_t", (64,)), cl.array.empty(queue, 256, np.float32)
    for type_ in TYPE.UNORM_INT8, TYPE.SNORM_INT8:
        numbers = np.arange(256).astype(NORMALISED[type_])
        read(queue, row.shape, None, image_of(queue, row, numbers.reshape(64, 4), type_=type_), colours.data)
        assert_array_equal(colours.get(), np.maximum(numbers / np.float32(np.iinfo(numbers.dtype).max), -1))
