"""The RTL under Verilator, driven by the C++ harness in `sim/native`."""

from collections.abc import Callable
from pathlib import Path

from ..config import Config
from .options import Options
from .simulator.backend import SimulatorBackend
from .simulator.build import native_simulator
from .simulator.protocol import Probe


class NativeBackend(SimulatorBackend):
    """`observer` receives the records of the probes in `observe`, which `probes.decode` reads."""

    def __init__(
        self,
        config: Config,
        options: Options | None = None,
        *,
        observer: Callable[[memoryview], object] | None = None,
        observe: Probe | None = None,
    ) -> None:
        super().__init__(config, options or Options(), observer=observer, observe=observe or 0)

    def command(self, waves: Path | None) -> tuple[list[str | Path], dict[str, str]]:
        program = native_simulator(self.config, waves=waves is not None)
        return [program, *([waves] if waves else [])], {}
