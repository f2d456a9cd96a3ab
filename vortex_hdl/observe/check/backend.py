"""The Verilator backend with the model beside it."""

from dataclasses import replace

from ...backends.interface import Backend, ConsoleByte, Launch, Outcome, Progress
from ...backends.model import console_of, new_machine
from ...backends.options import Options
from ...backends.stacks import StackLayout
from ...backends.verilator import NativeBackend
from ...config import Config
from ...errors import CheckError, Mismatch
from ...isa.memory_map import LOCAL_MEMORY_BASE
from ...model.machine import Machine
from ...model.memory import Memory
from ..probes import Probe
from .ending import Consoles, compare_ending
from .lockstep import LockStep, check_library

_OBSERVED = Probe.ISSUE | Probe.WRITE | Probe.ACCESS | Probe.TRANSFER
#: The most cycles between comparisons, which bounds the records that wait in memory.
_SLICE_CYCLES = 4096


class CheckedBackend(Backend):
    """A difference ends the run at once, and `finish` raises it, so that the console up to it is shown."""

    def __init__(self, config: Config, options: Options) -> None:
        self.config = config
        self._options = options
        check_library()
        self._memory = Memory()
        #: Local memory, and wherever stacks have been: the model knows there only what the run has stored.
        self._undefined = {range(LOCAL_MEMORY_BASE, LOCAL_MEMORY_BASE + config.local_memory_bytes)}
        self._run: LockStep | None = None
        self._outcome: Outcome | None = None
        self._error: CheckError | None = None
        self._rtl = NativeBackend(config, options, observer=self._observe, observe=_OBSERVED)
        # A shared cache shows a store to other cores before the memory port, where the checker learns of it.
        self._lag = self._rtl.drain_cycles // 4 if config.l2_bytes and config.cores > 1 else 0

    @property
    def machine(self) -> Machine:
        assert self._run is not None
        return self._run.machine

    def read(self, address: int, size: int) -> bytes:
        return self._rtl.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._rtl.write(address, data)
        self._memory.write(address, data)
        if self._run and not self._outcome:
            self._run.note_host_write(address, len(data))

    def start(self, launch: Launch) -> None:
        if self._run and not self._outcome:
            self._stop()
        config, bounds, stacks = self.config, launch.bounds, StackLayout.of(self.config, launch)
        self._undefined.add(range(stacks.bottom, stacks.top))
        machine = new_machine(config, self._memory, replace(launch, bounds=None), self._options.unmapped)
        earlier, self._run = self._run.machine if self._run else None, None
        self._rtl.start(launch)
        self._run = LockStep(
            machine, earlier, stacks, self._undefined, bounds if bounds and bounds.covers_loads else None
        )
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
            run.reconcile(self._rtl.read_physical)
            return outcome
        try:
            run.compare(final=True, cut_short=bool(outcome.stops))
        finally:
            differences = run.reconcile(self._rtl.read_physical)
        compare_ending(run, outcome, differences, stopped_by_host=not (self._idle or self._hung))
        whole = bool(run.state().complete) and not run.machine.state().faulted
        self._consoles.add(outcome.console, console_of(run.machine), final=whole)
        if self._hung:
            raise Mismatch(
                f"The RTL stayed busy for {self._cycles - self._last_compared:,} cycles after its end"
            )
        return outcome

    def close(self) -> None:
        self._rtl.close()

    def _observe(self, words: memoryview) -> None:
        if self._run:
            self._run.feed(words)

    def _compare(self, printed: list[ConsoleByte]) -> None:
        run = self._run
        assert run is not None
        compared = run.state().compared
        run.compare(lag=self._lag)
        self._consoles.add(printed, console_of(run.machine), final=False)
        if run.state().compared != compared:
            self._last_compared = self._cycles
        self._hung = not self._idle and self._cycles - self._last_compared > self._rtl.drain_cycles

    def _stop(self) -> None:
        """Ends the run without comparing it, and leaves the model's memory as the RTL's."""
        assert self._run is not None
        self._outcome = self._rtl.finish()
        self._run.reconcile(self._rtl.read_physical)
