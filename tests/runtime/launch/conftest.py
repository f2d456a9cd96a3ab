import pytest

from tests.support import DEFAULT, MULTICORE, TINY, VORTEX, WIDE
from vortex_hdl import Config, Device

SHAPES = {"tiny": TINY, "vortex": VORTEX, "default": DEFAULT, "wide": WIDE, "multicore": MULTICORE}
# These show that the launcher suits every shape. The model runs them, since each would cost a build.
ODD_SHAPES = {
    "1x1": Config(warps=1, threads=1),
    "1x32": Config(warps=1, threads=32),
    "32x2": Config(warps=32, threads=2),
    "8 cores": Config(cores=8, warps=2, threads=4),
}


@pytest.fixture(scope="module")
def devices():
    """Gives the device of a named shape. It lives on, so each launch must leave it fit for use."""
    opened = {}

    def device_of(name):
        if name not in opened:
            config, backend = (SHAPES[name], "verilator") if name in SHAPES else (ODD_SHAPES[name], "model")
            opened[name] = Device(config, backend, max_cycles=20_000_000)
        return opened[name]

    yield device_of
    for device in opened.values():
        device.close()


@pytest.fixture
def device(devices):
    return devices("default")


@pytest.fixture(params=[*SHAPES, *ODD_SHAPES])
def any_device(request, devices):
    return devices(request.param)
