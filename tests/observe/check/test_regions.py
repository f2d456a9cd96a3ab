import numpy
import pytest

from tests.support import TINY
from vortex_hdl import Device
from vortex_hdl.backends.regions import Bounds, Region
from vortex_hdl.errors import OutOfBounds

BOUNDS = Bounds(
    [
        Region("input", 0x10000, 100),
        Region("output", 0x10100, 6),
        Region("launch", 0x10080, 16, internal=True),
    ],
    stacks=range(0xFFFE_0000, 0xFFFF_0000),
    cores=1,
)


@pytest.mark.parametrize(
    "address", [0x10000, 0x10060, 0x1008C, 0x10100, 0xFFFE_0000, 0x40, 0x88, 0xFFFF_FFFC]
)
def test_buffers_stacks_and_the_console_are_inside(address):
    assert BOUNDS.first_outside([address, 0x10000], 4) is None


@pytest.mark.parametrize("address", [0xFFFC, 0x10064, 0x10104, 0xFFFF_0000, 0x1000])
def test_a_lane_between_two_good_ones_is_found_even_if_only_its_last_bytes_are_outside(address):
    assert BOUNDS.first_outside([0x10000, address, 0x10100], 4) == 1


def test_the_nearest_buffer_is_never_an_internal_region():
    assert BOUNDS.describe(0x10090) == "The nearest is input, 100 bytes at 0x00010000: this is at offset 144."
    assert BOUNDS.describe(0x100F8).endswith(
        "output, 6 bytes at 0x00010100: this is 8 bytes before its start."
    )


@pytest.mark.parametrize(
    ("kernel", "verb", "nearest"), [("copy", "reads", "source"), ("stage", "writes", "window")]
)
def test_a_kernel_s_access_one_past_the_end_names_the_buffer(request, kernel, verb, nearest):
    source = request.path.with_name("overrun.cl").read_text()
    numbers, target = numpy.arange(4, dtype=numpy.int32), numpy.zeros(4, numpy.int32)
    with Device(TINY, check=True) as device:
        with pytest.raises(OutOfBounds, match=f"(?s){verb} 4 bytes.*{nearest}.*offset 16") as caught:
            device.launch(source, kernel, (4,), (4,), numbers, target, numpy.int32(1))
        assert caught.value.exit_status == 125
        device.launch(source, kernel, (4,), (4,), numbers, target, numpy.int32(0))
    assert list(target) == [0, 1, 2, 3]
