"""What every backend that runs the RTL shares: the control registers and the interleaved stacks."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from ..config import Config
from . import control
from .interface import Backend, ConsoleByte, Launch, Outcome, Progress
from .stacks import LogicalMemory, StackLayout


class HardwareBackend(Backend):
    """A subclass reaches the GPU's control port, its memory and its console."""

    #: How long a stopped GPU may take to finish what it had issued.
    drain_cycles = 100_000

    def __init__(self, config: Config) -> None:
        self.config = config
        # A policy's file may change while this hardware lives.
        self._counters = control.counter_names(config)
        self._memory = LogicalMemory(
            StackLayout.of(config, Launch()), self.read_physical, self.write_physical
        )
        self._running = False

    @abstractmethod
    def transact(self, accesses: Sequence[control.Access]) -> list[int]:
        """Reads and writes control registers in order, and returns the values that were read."""

    @abstractmethod
    def read_physical(self, address: int, size: int) -> bytes: ...

    @abstractmethod
    def write_physical(self, address: int, data: bytes) -> None: ...

    @abstractmethod
    def run_cycles(self, cycles: int) -> Progress:
        """Lets the GPU run until it is idle, or for about `cycles` cycles."""

    def read(self, address: int, size: int) -> bytes:
        return self._memory.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._memory.write(address, data)

    def start(self, launch: Launch) -> None:
        if self._running:
            self._stop()
        self._memory.begin_run(StackLayout.of(self.config, launch))
        self.prepare()
        self.transact(control.start_sequence(self.config, launch))
        self._running = True

    def prepare(self) -> None:
        """Comes just before START, when the GPU is idle and the host has written all that it will."""

    def advance(self, cycles: int) -> Progress:
        progress = self.run_cycles(cycles)
        self._running = not progress.finished
        return progress

    def finish(self) -> Outcome:
        stopped = self._running
        console = self._stop() if stopped else []
        self.settle()
        outcome = control.read_outcome(self.transact, self.config, stopped=stopped, counters=self._counters)
        return replace(outcome, console=console)

    def settle(self) -> None:
        """Waits until the counters of an idle GPU are exact. On a real clock they already are."""

    def _stop(self) -> list[ConsoleByte]:
        self.transact([control.STOP])
        progress = self.run_cycles(1)
        console, deadline = list(progress.console), progress.cycles + self.drain_cycles
        while not progress.finished and progress.cycles < deadline:
            progress = self.run_cycles(deadline - progress.cycles)
            console += progress.console
        self._running = not progress.finished
        return console
