"""The runs from which a simulator is tuned."""

from contextlib import suppress
from pathlib import Path

from ..backends.interface import Backend
from ..backends.simulator.tuning import tune_simulator
from ..config import Config
from ..errors import InputError
from ..runtime.device import Device
from ..runtime.environment import Settings
from ..tools.progress import progress
from .apps import APPS
from .matrix import Product


def tune(config: Config) -> Path:
    """Code that the runs never reach is built for size, so they use every unit that the GPU has."""
    kernels = [*APPS.values(), *(Product(floats, 32) for floats in (True, False) if config.matrix_unit)]

    def train(backend: Backend) -> None:
        with (
            progress("Running the benchmarks"),
            Device(config, backend, settings=Settings(None, {}, {})) as gpu,
        ):
            for kernel in kernels:
                with suppress(InputError):  # It needs more local memory than this GPU has.
                    kernel.run(gpu)

    return tune_simulator(config, train)
