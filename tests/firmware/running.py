"""Runs the C programs beside these tests."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.support import VORTEX
from vortex_hdl import Device

BACKEND = "verilator"
PROGRAMS = Path(__file__).parent / "programs"
INPUT, OUTPUT = 0x1000_0000, 0x2000_0000


@contextmanager
def loaded(source, config=VORTEX, *, backend=BACKEND, **options):
    """A device that holds a program. `source` is the name of one here, or a whole path."""
    with Device(config, backend=backend, max_cycles=5_000_000) as device:
        device.load(PROGRAMS / source, **options)
        yield device


def run(source, config=VORTEX, **options):
    with loaded(source, config, **options) as device:
        return device.run()


def run_cleanly(device, **options):
    result = device.run(**options)
    assert (result.exit_code, list(result.warnings)) == (0, []), result.console
    return result


def read_array(device, count, dtype=np.uint32, address=OUTPUT):
    return np.frombuffer(device.read(address, count * np.dtype(dtype).itemsize), dtype)


def words(*values):
    return np.array(values, np.uint32)
