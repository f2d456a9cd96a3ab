"""Runs a computation of several launches, whose buffers stay on the device from one to the next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...compiler.opencl import build
from ...runtime.device import Device
from ...runtime.result import Result, total_of
from ..data import KERNELS, Array

#: Of the largest number in an output. Floats round, and numpy sums doubles in another order.
TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Buffer:
    address: int
    #: What it held at first, as doubles.
    first: Array


class Host:
    def __init__(self, device: Device) -> None:
        self._device, self._launcher = device, device.launcher
        self._binary = build((KERNELS / "polybench.cl").read_text(), name="polybench.cl", hints=device.hints)
        self._launcher.make_resident(self._binary)
        self._random = np.random.default_rng(1)
        self.results: list[Result] = []

    def buffer(self, contents: Array) -> Buffer:
        floats = contents.astype(np.float32)
        address = self._launcher.heap.allocate(floats.nbytes)
        self._device.write(address, floats)
        return Buffer(address, floats.astype(np.float64))

    def random(self, *shape: int, plus: Array | float = 0) -> Buffer:
        """From -1 to 1, so that a sum is sensitive to each of its terms."""
        return self.buffer(self._random.uniform(-1, 1, shape) + plus)

    def zeros(self, *shape: int) -> Buffer:
        return self.buffer(np.zeros(shape))

    def launch(self, kernel: str, size: int | tuple[int, int], *arguments: Buffer | float) -> None:
        """A scalar is a C `int` or `float`, as it is in Python."""
        values = [
            each.address if isinstance(each, Buffer)
            else (np.int32 if isinstance(each, int) else np.float32)(each).tobytes()
            for each in arguments
        ]  # fmt: skip
        self.results.append(self._launcher.start(self._binary, kernel, size, None, values).wait())

    def holds(self, buffer: Buffer, expected: Array) -> bool:
        found = np.frombuffer(self._device.read(buffer.address, 4 * expected.size), np.float32)
        return np.allclose(found, expected.ravel(), rtol=0, atol=TOLERANCE * abs(expected).max())


#: What numpy says that each output must hold.
Expected = dict[Buffer, Array]


@dataclass(frozen=True)
class Benchmark:
    computation: Callable[[Host, int], Expected]
    side: int

    def run(self, device: Device) -> tuple[Result, bool]:
        """The total of the launches, and whether every output is right."""
        host = Host(device)
        expected = self.computation(host, self.side)
        return total_of(host.results), all(host.holds(*output) for output in expected.items())
