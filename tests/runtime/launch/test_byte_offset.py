"""FabIO's compression of detector images, as its authors wrote it."""

import re
import struct

import numpy as np
import pytest

from tests.support import shared_program
from vortex_hdl import CompileError


@pytest.fixture(scope="module")
def source():
    lines = shared_program("opencl/byte_offset.cl").read_text().splitlines(keepends=True)
    return "".join(lines[:130] + lines[243:])


def encoded(pixels):
    """CBF's byte-offset code: each difference in one byte, or in two or four after an escape."""
    output = b""
    for delta in np.diff(pixels, prepend=0).tolist():
        if abs(delta) < 1 << 7:
            output += struct.pack("<b", delta)
        elif abs(delta) < 1 << 15:
            output += b"\x80" + struct.pack("<h", delta)
        else:
            output += b"\x80\x00\x80" + struct.pack("<i", delta)
    return output


def test_the_log_names_the_lines_of_the_unfinished_kernel(device):
    with pytest.raises(CompileError) as caught:
        device.launch(shared_program("opencl/byte_offset.cl"), "cumsum", 1, 1)
    assert {"225", "231", "240"} <= set(re.findall(r"byte_offset\.cl:(\d+):\d+: error", str(caught.value)))


@pytest.mark.parametrize("size", [8, 100, 256])
def test_cumsum(device, source, size):
    x, out = np.random.default_rng(size).integers(-128, 128, size - 3, np.int8), np.zeros(size - 3, np.int32)
    device.launch(source, "cumsum", size, size, x, out, len(x), len(x), *[4 * size] * 3)
    np.testing.assert_array_equal(out, np.cumsum(x))


@pytest.mark.parametrize(
    ("shape", "side", "size"),
    [
        ("default", 48, 32), ("default", 48, 100), ("multicore", 32, 12), ("wide", 32, 16),
        *(pytest.param("default", 256, size, marks=pytest.mark.soak) for size in (64, 100, 256)),
    ],
)  # fmt: skip
def test_compression_gives_the_bytes_of_an_independent_encoder(devices, source, shape, side, size):
    random, count = np.random.default_rng(size), side * side
    pixels = random.poisson(20, count) + random.choice([0, 3000, 900_000], count, p=[0.95, 0.04, 0.01])
    pixels = pixels.astype(np.int32)
    chunk = -(-count // size**2)
    groups = -(-count // (chunk * size))
    positions, ends, counter = np.zeros(count, np.int32), np.zeros(size, np.int32), np.zeros(1, np.uint32)
    debug = [np.zeros(groups, np.int32) for _ in range(3)]
    device, range_ = devices(shape), (groups * size, size)
    device.launch(
        source, "comp_byte_offset1", *range_, pixels, positions, count, chunk, ends, counter,
        *[4 * size] * 3, *debug,
    )  # fmt: skip
    out = np.zeros(ends[groups - 1], np.int8)
    device.launch(source, "comp_byte_offset2", *range_, pixels, positions, ends, out, count, len(out), chunk)
    assert out.tobytes() == encoded(pixels)
