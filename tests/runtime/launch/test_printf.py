import numpy as np
import pytest

from tests.runtime.launch.sources import PRINTING

# One call has too few arguments, on purpose.
OPTIONS = "-Wno-format"


@pytest.mark.parametrize("shape", ["default", "multicore"])
def test_every_item_prints_a_whole_line(devices, shape):
    console = devices(shape).launch(PRINTING, "lines", 70, None, options=OPTIONS).console
    expected = [f"item {i} of 70 says {'odd' if i % 2 else 'even'}" for i in range(70)]
    assert sorted(console.splitlines()) == sorted(expected)


def test_scalars_and_vectors_are_formatted_as_the_specification_says(device):
    status = np.ones(2, np.int32)
    console = device.launch(PRINTING, "formats", 1, 1, status, 1.25, options=OPTIONS).console
    assert console.splitlines() == [
        "-7     8|ff   |-5000000000 18446744073709551615 -56 65535 z%",
        "1.250000 1.25e+00 1.25 0x1.4p+0      spi|",
        "1,-2,3,4 0xfa,0x1 -1,0,1 1099511627776,1099511627776",
        "  1.2,  2.0, -3.0,  inf then 9, @printf(a) spir_func noundef",
        "0.000000,0.000000 ",
    ]
    assert status.tolist() == [0, -1]
