import numpy as np
import pytest

from tests.support import DEFAULT

from .harness import WHOLE_VECTORS, Target, on_device, on_host


@pytest.fixture(scope="module")
def device():
    from vortex_hdl import Device

    with Device(DEFAULT) as device:
        yield device


@pytest.fixture(params=["rtl", pytest.param("host", marks=pytest.mark.soak)])
def target(request):
    """The RTL takes each function at one vector width, in rotation. The host takes all, and more operands."""
    if request.param == "rtl":
        return Target(on_device(request.getfixturevalue("device")), 2 * WHOLE_VECTORS, every_width=False)
    return Target(on_host, 100 * WHOLE_VECTORS, every_width=True)


@pytest.fixture
def random():
    return np.random.default_rng(2024)
