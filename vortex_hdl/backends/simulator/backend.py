"""The host's side of a simulator that speaks `protocol`."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...config import Config
from ...errors import ToolError
from ...files import replacing
from ...isa.control import COUNTER_CYCLES, SELECT_CYCLES, Register
from ..control import Access
from ..hardware import HardwareBackend
from ..interface import CHUNK_BYTES, ConsoleByte, Launch, Outcome, Progress, Stray
from ..options import Options
from ..regions import Bounds
from .changed_lines import ChangedLines
from .process import SimulatorProcess
from .protocol import SUSPECT_WORDS, Event, Request, Step, Stores, pack, unpack

_LONGEST_RUN = (1 << 32) - 1


class SimulatorBackend(HardwareBackend):
    def __init__(
        self,
        config: Config,
        options: Options,
        *,
        observer: Callable[[memoryview], object] | None = None,
        observe: int = 0,
    ) -> None:
        super().__init__(config)
        self.drain_cycles += 1000 * (options.dram.slowest_access if options.dram else options.memory_latency)
        self._changed = ChangedLines(config.line_bytes) if options.warm_caches else None
        self._events: dict[str, int] = {}
        self._observers = [each for each in (observer, options.recorder) if each]
        self._has_run = False
        self._cycles = 0
        self._bounds: Bounds | None = None
        self._stray: Stray | None = None
        with ExitStack() as cleanup:
            waves = None if options.waves is None else cleanup.enter_context(replacing(options.waves))
            self._process = SimulatorProcess(*self.command(waves))
            cleanup.callback(self._process.close)
            self._process.request(Request.SETUP, _setup(options, observe | options.recorded))
            self._cleanup = cleanup.pop_all()
        self._waves = options.waves

    @abstractmethod
    def command(self, waves: Path | None) -> tuple[list[str | Path], dict[str, str]]:
        """Builds the simulator if need be, and gives its command line and the variables that it needs."""

    @property
    def pid(self) -> int:
        return self._process.pid

    def read_physical(self, address: int, size: int) -> bytes:
        return b"".join(
            self._process.request(Request.READ, pack([address + start, min(CHUNK_BYTES, size - start)]))
            for start in range(0, size, CHUNK_BYTES)
        )

    def write_physical(self, address: int, data: bytes) -> None:
        if self._changed:
            self._changed.before_write(address, data, self.read_physical)
        for start in range(0, len(data), CHUNK_BYTES):
            self._process.request(Request.WRITE, pack([address + start]) + data[start : start + CHUNK_BYTES])

    def transact(self, accesses: Sequence[Access]) -> list[int]:
        steps: list[int] = []
        for register, value in accesses:
            steps += (Step.READ, register, 0) if value is None else (Step.WRITE, register, value)
            if register is Register.SELECT:
                steps += Step.WAIT, 0, SELECT_CYCLES
        return unpack(self._process.request(Request.CONTROL, pack(steps))).tolist()

    def run_cycles(self, cycles: int) -> Progress:
        end, console = self._cycles + min(cycles, _LONGEST_RUN), []
        while True:
            reply = unpack(self._process.request(Request.RUN, pack([max(end - self._cycles, 0)])))
            busy, low, high, printed, suspected = reply[:5]
            self._cycles, reply = high << 32 | low, reply[5:]
            console += [ConsoleByte(*word.to_bytes(4, "little")) for word in reply[:printed]]
            if records := reply[printed + suspected :]:
                for observer in self._observers:
                    observer(records)
            if not suspected or not self._admit(reply[printed : printed + suspected]):
                return Progress(not busy, self._cycles, console)

    def _admit(self, suspects: memoryview) -> bool:
        """Lets the stores that the simulator paused at go on, unless one is stray."""
        assert self._bounds is not None
        spans = set()
        for at in range(0, len(suspects), SUSPECT_WORDS):
            thread, pc, address = suspects[at : at + SUSPECT_WORDS]
            core, warp, lane, size = thread.to_bytes(4, "little")
            if (span := self._bounds.find(address, size)) is None:
                self._stray = Stray(core, warp, lane, pc, address, size)
                self._guard(Stores.NOWHERE)
                self._distrust_caches()
                return False
            spans.add(span)
        self._guard(Stores.ALSO, spans)
        return True

    def _guard(self, stores: Stores, spans: Iterable[range] = ()) -> None:
        ends = [end for span in spans for end in (span[0], span[-1])]
        self._process.request(Request.GUARD, pack([stores, *ends]))

    def start(self, launch: Launch) -> None:
        self._has_run = True
        super().start(launch)
        if launch.bounds:
            self._guard(Stores.ONLY, launch.bounds.spans)
        elif self._bounds:
            self._guard(Stores.ANYWHERE)
        self._cycles, self._bounds, self._stray = 0, launch.bounds, None

    def prepare(self) -> None:
        if self._changed:
            lines = self._changed.take()
            self._process.request(Request.KEEP, pack([lines is not None, *(lines or ())]))

    def _distrust_caches(self) -> None:
        """They may hold what memory does not: a store that it ignored, or a line that never came."""
        if self._changed:
            self._changed.add_all()

    def advance(self, cycles: int) -> Progress:
        progress = super().advance(cycles)
        return progress._replace(finished=True) if self._stray else progress

    def settle(self) -> None:
        self._process.request(Request.CONTROL, pack([Step.WAIT, 0, COUNTER_CYCLES]))
        words = unpack(self._process.request(Request.EVENTS))
        self._events = {event.name.lower(): words[2 * event + 1] << 32 | words[2 * event] for event in Event}

    def finish(self) -> Outcome:
        outcome = super().finish()
        late = self.run_cycles(0)
        if not late.finished:
            # Only broken hardware ignores STOP. Its registers have told what they can.
            self.reset()
        counters = outcome.counters | self._events
        return replace(outcome, counters=counters, console=outcome.console + late.console, stray=self._stray)

    def reset(self) -> None:
        """Pulses the GPU's reset input. Memory is kept."""
        self._process.request(Request.RESET)
        self._distrust_caches()
        self._running = False

    def close(self) -> None:
        if self._process.close() and self._has_run:
            self._cleanup.close()
            return
        # Passing an exception through `replacing` leaves an older file of waves as it was.
        error = ToolError(f"The simulator ended before it had written {self._waves}")
        self._cleanup.__exit__(ToolError, error, None)
        if self._waves is not None and self._has_run:
            raise error


def _setup(options: Options, observe: int) -> bytes:
    words = [options.memory_latency, options.memory_bandwidth]
    for seed in options.jitter_seed, options.state_seed:
        words += seed is not None, seed or 0
    dram = options.dram.words() if options.dram else []
    words += observe, len(dram), *dram
    for hole in options.unmapped:
        words += hole.start, hole.stop - 1
    return pack(words)
