"""Addressing and filtering, against SciPy's interpolation; and images as the language passes them around."""

import sys
from itertools import product

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import map_coordinates

from tests.host.images.pictures import KINDS, ORDER, TYPE, image_of, noise, pixels_of
from tests.host.support import exports, hosted, module_of_text, run_host
from tests.support import DEFAULT, ROOT

SAMPLE = """
kernel void sample(IMAGE fractions, IMAGE numbers, sampler_t sampler, global float4 *at, global float4 *out) {
    float4 point = at[get_global_id(0)];
    int4 whole = convert_int4_rtn(point);
    out += 3 * get_global_id(0);
    out[0] = 255 * read_imagef(fractions, sampler, point.AXES);
    out[1] = convert_float4(read_imageui(numbers, sampler, point.AXES));
    out[2] = convert_float4(read_imageui(numbers, sampler, whole.AXES));
}"""
#: SciPy's name for each addressing mode.
MODES = {
    "NONE": "nearest", "CLAMP_TO_EDGE": "nearest", "CLAMP": "grid-constant", "REPEAT": "grid-wrap",
    "MIRRORED_REPEAT": "grid-mirror",
}  # fmt: skip


def interpolated(kind, pixels, points, mode, linear):
    """`points` are in pixels, and the centre of the first pixel is at 0.5."""
    axes = [points[:, axis] - 0.5 for axis in range(len(kind.shape))]
    if kind.layered:
        axes[-1] = np.rint(axes[-1] + 0.5).clip(0, kind.shape[-1] - 1)
    channels = [pixels[..., channel].astype(float) for channel in range(4)]
    return np.transpose([map_coordinates(each, axes[::-1], order=linear, mode=mode) for each in channels])


@pytest.mark.parametrize("name", [name for name in KINDS if name != "image1d_buffer_t"])
@hosted
def test_every_sampler_reads_inside_and_outside_an_image(queue, name):
    kind, pixels, rng = KINDS[name], noise(KINDS[name]), np.random.default_rng(1)
    size = np.array([*kind.shape, 1, 1, 1][:4])
    points = np.concatenate([rng.uniform(-1.6, 2.6, (16, 4)), rng.uniform(-0.15, 1.15, (48, 4))]) * size
    is_layer = kind.layered & (np.arange(4) == len(kind.shape) - 1)
    kernel = cl.Program(queue.context, SAMPLE).build(f"-DIMAGE={name} -DAXES={kind.axes}").sample
    images = [image_of(queue, kind, pixels, type_=type_) for type_ in (TYPE.UNORM_INT8, TYPE.UNSIGNED_INT8)]
    out = cl.array.empty(queue, (len(points), 3, 4), np.float32)

    for mode, normalised, linear in product(MODES, (False, True), (0, 1)):
        if "REPEAT" in mode and not normalised:
            continue
        settings = normalised, getattr(cl.addressing_mode, mode), cl.filter_mode.NEAREST + linear
        at = cl.array.to_device(queue, np.float32(points / np.where(is_layer, 1, size) ** normalised))
        kernel(queue, (len(points),), None, *images, cl.Sampler(queue.context, *settings), at.data, out.data)
        filtered, nearest, by_index = out.get().swapaxes(0, 1)
        case = f"{mode}, normalised {normalised}, linear {linear}"
        assert_allclose(
            filtered, interpolated(kind, pixels, points, MODES[mode], linear), 0, 2e-3, err_msg=case
        )
        assert_array_equal(nearest, interpolated(kind, pixels, points, MODES[mode], 0), case)
        if not normalised:
            centres = np.floor(points) + 0.5 * ~is_layer
            assert_array_equal(by_index, interpolated(kind, pixels, centres, MODES[mode], 0), case)


def test_the_example_enlarges_its_image():
    assert (
        run_host([sys.executable, ROOT / "examples/host/resize.py"], exports(DEFAULT)).stdout
        == "[  0  50 150 200]\n"
    )


@hosted
def test_the_border_is_opaque_unless_the_format_has_alpha(queue):
    source = """constant sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    kernel void edge(read_only image1d_t image, global float4 *out) {
        out[0] = read_imagef(image, sampler, -3.0f), out[1] = read_imagef(image, sampler, 0.0f);
    }"""
    edge, out = cl.Program(queue.context, source).build().edge, cl.array.empty(queue, (2, 4), np.float32)
    expected = {
        ORDER.R: [[0, 0, 0, 1], [4, 0, 0, 1]],
        ORDER.A: [[0, 0, 0, 0], [0, 0, 0, 4]],
        ORDER.LUMINANCE: [[0, 0, 0, 1], [4, 4, 4, 1]],
        ORDER.INTENSITY: [[0, 0, 0, 0], [4, 4, 4, 4]],
    }
    for order, colours in expected.items():
        image = image_of(queue, KINDS["image1d_t"], np.full((7, 1), 8, np.float32), order, TYPE.FLOAT)
        edge(queue, (1,), None, image, out.data)
        assert out.get().tolist() == colours


@pytest.mark.parametrize("name", KINDS)
@hosted
def test_a_kernel_changes_an_image_in_place_and_writes_outside_it_are_dropped(queue, name):
    kind = KINDS[name]
    source = f"""kernel void invert(read_write {name} image) {{
        int4 at = (int4)((int)get_global_id(0) - 1, get_global_id(1), get_global_id(2), 0);
        write_imageui(image, at.{kind.axes}, 255 - read_imageui(image, at.{kind.axes}));
    }}"""
    pixels = noise(kind)
    image = image_of(queue, kind, pixels)
    invert = cl.Program(queue.context, source).build("-cl-std=CL3.0").invert
    invert(queue, (kind.shape[0] + 3, *kind.shape[1:]), None, image)
    assert_array_equal(pixels_of(queue, image, pixels), 255 - pixels)


PASSED_AROUND = """
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__attribute__((noinline)) uint4 at(read_only image2d_array_t image, sampler_t sampler, int x) {
    return read_imageui(image, sampler, (int4)(x, 1, 2, 0));
}

kernel void facts(read_only image2d_array_t image, sampler_t given, global uint4 *out) {
    out[0] = (uint4)(as_uint2(get_image_dim(image)), get_image_array_size(image), get_image_width(image));
    out[1] = (uint4)(get_image_channel_order(image), get_image_height(image), 0, 0);
    out[2] = at(image, edge, -1);
    out[3] = at(image, given, -1);
}"""


def facts(queue, program):
    kind, out = KINDS["image2d_array_t"], cl.array.empty(queue, (4, 4), np.uint32)
    sampler = cl.Sampler(queue.context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
    kernel, pixels = cl.Program(queue.context, program).build().facts, noise(kind)
    image = image_of(queue, kind, pixels)
    kernel(queue, (1,), None, image, sampler, out.data)
    expected = [[7, 5, 3, 7], [ORDER.RGBA, 5, 0, 0], pixels[2, 1, 0], [0, 0, 0, 0]]
    assert_array_equal(out.get(), expected)
    assert (
        kernel.get_arg_info(0, cl.kernel_arg_info.ACCESS_QUALIFIER)
        == cl.kernel_arg_access_qualifier.READ_ONLY
    )


@pytest.mark.parametrize("bits", [None, 32, 64], ids=["source", "spirv32", "spirv64"])
def test_images_and_samplers_pass_to_functions_and_answer_queries(host, tmp_path, bits):
    host.call(facts, module_of_text(PASSED_AROUND, bits, tmp_path) if bits else PASSED_AROUND)


@hosted
def test_halves_pass_between_images(queue):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void halve(read_only image1d_t from, write_only image1d_t to) {
        write_imageh(to, (int)get_global_id(0), read_imageh(from, (int)get_global_id(0)) / 2);
    }"""
    kind = KINDS["image1d_t"]
    pixels = noise(kind, dtype=np.float16)
    source_image, target = (image_of(queue, kind, pixels, type_=TYPE.HALF_FLOAT) for _ in range(2))
    cl.Program(queue.context, source).build().halve(queue, kind.shape, None, source_image, target)
    assert_array_equal(pixels_of(queue, target, pixels), pixels / 2)
