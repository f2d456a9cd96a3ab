"""The RTL under Verilator, driven by the C++ harness in `sim/native`."""

from collections.abc import Callable
from pathlib import Path

from ..config import Config
from .options import Options
from .rows import Rows
from .simulator.backend import SimulatorBackend
from .simulator.build import native_simulator
from .simulator.protocol import Probe, Request, pack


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

    def moves_rows(self, rows: Rows) -> bool:
        # Warm caches must hear of each line that the host changes.
        return self._changed is None and self._memory.is_physical(rows.address, rows.end)

    def read_rows(self, rows: Rows) -> bytes:
        if not self.moves_rows(rows):
            return super().read_rows(rows)
        return bytes(self._process.request(Request.READ_ROWS, pack(rows)))

    def write_rows(self, rows: Rows, data: bytes) -> None:
        if not self.moves_rows(rows):
            return super().write_rows(rows, data)
        self._memory.note_write(rows.address, rows.end)
        self._process.request(Request.WRITE_ROWS, pack(rows) + data)
