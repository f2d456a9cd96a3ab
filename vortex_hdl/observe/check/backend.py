"""The Verilator backend with the model beside it."""

from dataclasses import replace

from ...backends.interface import Backend, ConsoleByte, Launch, Outcome, Progress
from ...backends.model import new_machine
from ...backends.options import Options
from ...backends.stacks import StackLayout
from ...backends.verilator import NativeBackend
from ...config import Config
from ...errors import CheckError, Mismatch
from .. import probes
from ..probes import Probe
from .ending import Consoles, compare_ending
from .lockstep import LockStep
from .shadow import Shadow

_OBSERVED = Probe.ISSUE | Probe.WRITE | Probe.ACCESS | Probe.TRANSFER
#: The most cycles between comparisons, which bounds the records that wait in memory.
_SLICE_CYCLES = 4096


class CheckedBackend(Backend):
    """A difference ends the run at once, and `finish` raises it, so that the console up to it is shown."""

    def __init__(self, config: Config, options: Options) -> None:
        self.config = config
        self._options = options
        self._shadow = Shadow(config)
        self._run: LockStep | None = None
        self._outcome: Outcome | None = None
        self._error: CheckError | None = None
        self._rtl = NativeBackend(config, options, observer=self._observe, observe=_OBSERVED)
        # A shared cache shows a store to other cores before the memory port, where the checker learns of it.
        self._lag = self._rtl.drain_cycles // 4 if config.l2_bytes and config.cores > 1 else 0

    def read(self, address: int, size: int) -> bytes:
        return self._rtl.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._rtl.write(address, data)
        self._shadow.memory.write(address, data)
        if self._run and not self._outcome:
            self._shadow.changed_by_host.add(range(address, address + len(data)))

    def start(self, launch: Launch) -> None:
        if self._run and not self._outcome:
            self._stop()
        config, shadow = self.config, self._shadow
        bounds = launch.bounds
        shadow.begin_run(StackLayout.of(config, launch))
        machine = new_machine(config, shadow.memory, replace(launch, bounds=None), self._options.unmapped)
        # The best guess at undefined registers: Verilator starts from zeros, and a reset keeps them.
        for index, core in enumerate(machine.cores):
            for warp in core.warps:
                last = self._run.machine.cores[index].warps[warp.index] if self._run else None
                warp.registers = last.registers if last else [[0] * config.threads for _ in warp.registers]
        self._run = None
        self._rtl.start(launch)
        self._run = LockStep(machine, shadow, bounds if bounds and bounds.covers_loads else None)
        self._consoles = Consoles()
        self._outcome = self._error = None
        self._idle = self._hung = False
        self._cycles = self._last_compared = 0

    def advance(self, cycles: int) -> Progress:
        console: list[ConsoleByte] = []
        while cycles > 0 and not (self._idle or self._hung or self._error):
            self._idle, self._cycles, printed = self._rtl.advance(min(cycles, _SLICE_CYCLES))
            cycles -= _SLICE_CYCLES
            console += printed
            try:
                self._compare(printed)
            except CheckError as error:
                self._error = error
        return Progress(self._idle or self._hung or self._error is not None, self._cycles, console)

    def finish(self) -> Outcome:
        if self._outcome:
            return self._outcome
        run = self._run
        assert run is not None
        if self._error:
            self._stop()
            raise self._error
        outcome = self._outcome = self._rtl.finish()
        if outcome.stray:
            # Memory has ignored the last stores, so there is no ending to compare.
            self._shadow.reconcile(self._rtl.read_physical)
            return outcome
        try:
            run.compare(final=True, cut_short=bool(outcome.stops))
        finally:
            differences = self._shadow.reconcile(self._rtl.read_physical)
        compare_ending(run, outcome, differences, stopped_by_host=not (self._idle or self._hung))
        self._consoles.add(
            outcome.console, run.machine.console, final=run.complete and not run.machine.faulted
        )
        if self._hung:
            raise Mismatch(
                f"The RTL stayed busy for {self._cycles - self._last_compared:,} cycles after its end"
            )
        return outcome

    def close(self) -> None:
        self._rtl.close()

    def _observe(self, words: memoryview) -> None:
        if self._run:
            self._run.feed(probes.decode(words, self.config))

    def _compare(self, printed: list[ConsoleByte]) -> None:
        run = self._run
        assert run is not None
        compared = run.compared
        run.compare(lag=self._lag)
        self._consoles.add(printed, run.machine.console, final=False)
        run.machine.console.clear()
        if run.compared > compared:
            self._last_compared = self._cycles
        self._hung = not self._idle and self._cycles - self._last_compared > self._rtl.drain_cycles

    def _stop(self) -> None:
        """Ends the run without comparing it, and leaves the model's memory as the RTL's."""
        self._outcome = self._rtl.finish()
        self._shadow.reconcile(self._rtl.read_physical)
