"""FabIO's CBF compression of X-ray detector images, through unmodified pyopencl."""

import struct

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
from numpy.testing import assert_array_equal

from tests.host.support import POCL, PythonHost
from tests.support import shared_program


@pytest.fixture(scope="module")
def source():
    """The file without `dec_byte_offset1`, which is unfinished."""
    lines = shared_program("opencl/byte_offset.cl").read_text().splitlines(keepends=True)
    return "".join(lines[:130] + lines[243:])


def detector_image(side):
    """Counting noise and a powder ring, with Bragg peaks, hot pixels and a gap between modules."""
    random = np.random.default_rng(7)
    radius = np.hypot(*(np.mgrid[:side, :side] - side / 2))
    image = random.poisson(20 + 3000 * np.exp(-((radius - side / 3) ** 2) / 8))
    for brightness, count in (20_000, side), (1 << 20, side // 4):
        image.flat[random.choice(image.size, count)] = random.integers(0, brightness, count)
    image[side // 2 : side // 2 + 3] = -1
    return image.astype(np.int32).ravel()


def encode(pixels):
    """CBF's byte offsets: each difference in 1, 2 or 4 bytes, after the narrower types' least values."""
    output, previous = bytearray(), 0
    for pixel in pixels.tolist():
        step, previous = pixel - previous, pixel
        if abs(step) < 1 << 7:
            output += struct.pack("<b", step)
        elif abs(step) < 1 << 15:
            output += struct.pack("<bh", -(1 << 7), step)
        else:
            output += struct.pack("<bhi", -(1 << 7), -(1 << 15), step)
    return bytes(output)


def zeros(queue, count, dtype=np.int32):
    return cl.array.to_device(queue, np.zeros(count, dtype))


def scratch(group):
    return [cl.LocalMemory(4 * group) for _ in range(3)]


def build_log(queue, source):
    with pytest.raises(cl.RuntimeError, match="BUILD_PROGRAM_FAILURE") as error:
        cl.Program(queue.context, source).build()
    return str(error.value)


def cumulative_sum(queue, source, data, group):
    output, size = zeros(queue, data.size), np.int32(data.size)
    items = -(-data.size // group) * group
    arguments = cl.array.to_device(queue, data).data, output.data, size, size, *scratch(group)
    cl.Program(queue.context, source).build().cumsum(queue, (items,), (group,), *arguments)
    return output.get()


def compress(queue, source, pixels, group, writer="comp_byte_offset2"):
    program = cl.Program(queue.context, source).build()
    groups = min(group, 16)
    size, chunk = np.uint32(pixels.size), np.uint32(-(-pixels.size // (groups * group)))
    image, places, totals = cl.array.to_device(queue, pixels), zeros(queue, pixels.size), zeros(queue, group)
    counter, *debug = (zeros(queue, groups).data for _ in range(4))
    sizes = (groups * group,), (group,)
    program.comp_byte_offset1(
        queue, *sizes, image.data, places.data, size, chunk, totals.data, counter, *scratch(group), *debug
    )
    output = zeros(queue, int(totals.get()[groups - 1]), np.uint8)
    cl.Kernel(program, writer)(
        queue, *sizes, image.data, places.data, totals.data, output.data, size, np.uint32(output.size), chunk
    )
    return output.get().tobytes()


def other_kernels(queue, source, pixels):
    program = cl.Program(queue.context, source).build()
    indices, widths = zeros(queue, 40), zeros(queue, pixels.size + 9)
    program.dec_byte_offset0(queue, (6 * 35,), (6,), indices.data, np.int32(30))
    image = cl.array.to_device(queue, pixels)
    program.comp_byte_offset0(queue, widths.shape, None, image.data, widths.data, np.uint32(pixels.size))
    return list(indices.get()), list(widths.get()), compress(queue, source, pixels, 12, "dec_byte_offset2")


def test_the_whole_file_gives_a_log_that_names_its_errors(host):
    log = host.call(build_log, shared_program("opencl/byte_offset.cl").read_text())
    assert all(f":{line}:" in log for line in (225, 231, 240))


@pytest.mark.parametrize("group", [1, 7, 64, 100, 1024])
def test_cumsum_sums_within_each_group(host, source, group):
    data = np.random.default_rng(group).integers(-128, 128, 2 * group + 5, np.int8)
    expected = np.concatenate(
        [np.cumsum(data[start : start + group]) for start in range(0, data.size, group)]
    )
    assert_array_equal(host.call(cumulative_sum, source, data, group), expected)


@pytest.mark.parametrize(
    "group", [16, 24, 64, *(pytest.param(size, marks=pytest.mark.soak) for size in (100, 256))]
)
def test_an_image_compresses_to_the_bytes_of_an_independent_encoder(host, source, group):
    pixels = detector_image(256)
    assert host.call(compress, source, pixels, group) == encode(pixels)


def test_the_other_kernels_match_pocl(host, source, tmp_path):
    pixels = detector_image(32)
    vendors = POCL.directory().parent / "etc" / "OpenCL" / "vendors"
    with PythonHost({"OCL_ICD_VENDORS": str(vendors)}, tmp_path) as pocl:
        expected = pocl.call(other_kernels, source, pixels)
    assert set(expected[1]) == {0, 1, 3, 7}
    assert host.call(other_kernels, source, pixels) == expected
