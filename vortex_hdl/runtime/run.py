"""One run of a program, from its start to a result or an exception."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from ..backends.interface import Backend, Launch, Outcome, Stop
from ..backends.program import Location, Program
from ..config import Config
from ..errors import CheckError, SanitizerError, VortexError
from ..isa.control import Cause
from ..tools.interrupts import deferred_interrupt
from . import explain
from .console import Console
from .exit_code import exit_code
from .result import CycleLimit, Deadlock, Disagreement, HardwareFault, Result, RunError, StrayStore

if TYPE_CHECKING:
    from ..observe.energy.report import Energy
    from ..observe.profile.report import Profile
    from ..observe.recorder import Recorder

#: A step is short enough for output to look live and Ctrl-C prompt, and long enough to cost nothing.
_STEP_SECONDS = 0.05
_FIRST_STEP_CYCLES = 256

_log = logging.getLogger("vortex_hdl")


class Run:
    """Starts the GPU, which then advances only in `step` and `wait`."""

    def __init__(
        self,
        backend: Backend,
        config: Config,
        launch: Launch,
        *,
        program: Program | None,
        max_cycles: int | None,
        console: Callable[[bytes], object] | None,
        recorder: "Recorder | None" = None,
        on_result: Callable[[Result], object] | None = None,
    ) -> None:
        self._recorder, self._on_result = recorder, on_result
        self._profile: Profile | None = None
        self._energy: Energy | None = None
        self._backend, self._config, self._launch, self._program = backend, config, launch, program
        self._max_cycles = max_cycles
        self._text = bytearray()
        self._console = Console(console or self._text.extend)
        self._step_cycles = _FIRST_STEP_CYCLES
        self._seconds = 0.0
        self._idle = False
        self._outcome: Outcome | None = None
        self.cycles = 0
        #: Called when the program has run to its end, before the device does anything else.
        self.on_success: Callable[[], object] | None = None
        backend.start(launch)

    @property
    def over(self) -> bool:
        at_limit = self._max_cycles is not None and self.cycles >= self._max_cycles
        return self._idle or at_limit or self._outcome is not None

    def step(self) -> bool:
        """Simulates for a moment. Returns whether the run is over, so that `wait` would return at once."""
        if self.over:
            return True
        cycles = self._step_cycles
        if self._max_cycles is not None:
            cycles = min(cycles, self._max_cycles - self.cycles)
        with deferred_interrupt(), self._locating_check_errors():
            began = time.perf_counter()
            self._idle, self.cycles, console = self._backend.advance(cycles)
            elapsed = time.perf_counter() - began
            if self._recorder:
                self._recorder.digest()
        self._seconds += elapsed
        self._step_cycles = int(cycles * min(_STEP_SECONDS / max(elapsed, 1e-6), 4)) + 1
        self._console.add(console)
        return self.over

    def wait(self) -> Result:
        """Runs to the end. Raises a RunError for a fault, a deadlock or the cycle limit."""
        try:
            while not self.step():
                pass
        except KeyboardInterrupt as interrupt:
            warps = explain.warp_table(self._finish().warps, self._config, self._program)
            interrupt.add_note(f"The GPU had run for {self.cycles:,} cycles:\n{warps}")
            raise
        return self._conclude(self._finish())

    def abort(self) -> None:
        """Stops the GPU, if it is still running."""
        self._finish()

    def _finish(self) -> Outcome:
        if self._outcome is None:
            with deferred_interrupt(), self._locating_check_errors():
                try:
                    outcome = self._backend.finish()
                except VortexError:
                    # The trace up to a failed check is the one that is needed most.
                    self._end_recording(self.cycles, {})
                    raise
                # Starting takes a few cycles that are not the program's, so it may just have made the limit.
                self._idle |= not outcome.warps and outcome.cycles <= self.cycles
                # Nor are the cycles that a stopped GPU takes to drain.
                self._outcome = outcome if self._idle else replace(outcome, cycles=self.cycles)
            self._console.add(outcome.console)
            self._console.flush()
            self._end_recording(self._outcome.cycles, outcome.counters)
            self._energy = self._recorder and self._recorder.energy(self._outcome.cycles, outcome.counters)
        return self._outcome

    def _end_recording(self, cycles: int, counters: dict[str, int]) -> None:
        if self._recorder and self._recorder.running:
            with deferred_interrupt():
                self._profile = self._recorder.end(cycles, counters, stopped=not self._idle)

    @contextmanager
    def _locating_check_errors(self) -> Iterator[None]:
        try:
            yield
        except CheckError as error:
            self._console.flush()
            if isinstance(error, SanitizerError):
                raise
            if self._program and error.pc is not None and (location := str(self._program.locate(error.pc))):
                error.args = (f"{error}\n  PC 0x{error.pc:08x} is {location}",)
            raise

    def _conclude(self, outcome: Outcome) -> Result:
        program = self._program
        warnings = [explain.disagreement(pc, program) for pc in sorted(set(outcome.disagreements))]
        faults = [stop for stop in outcome.stops if stop.cause not in (Cause.ECALL, Cause.EBREAK)]
        # A store through a null pointer, or below a stack, is stray too, but its fault says more.
        if faults:
            message = explain.fault(faults[0], self._launch, program)
            raise self._faulted(HardwareFault, message, faults[0], outcome, warnings)
        if stray := outcome.stray:
            stop = Stop(Cause.BUS_ERROR, stray.core, stray.warp, stray.lane, stray.pc, stray.address, 0)
            message = explain.stray_store(stray, self._launch, program)
            raise self._faulted(StrayStore, message, stop, outcome, warnings)
        # Our own compiler's programs have the stack check. Another's may count on the lowest lane.
        if warnings and self._launch.stack_check:
            raise Disagreement(
                "\n".join(warnings), self._result(outcome, Disagreement.exit_status, []), outcome.warps
            )
        code, remarks = exit_code(outcome, program)
        if outcome.deadlock:
            headline = f"Deadlock after {outcome.cycles:,} cycles: every running warp waits for another"
            raise self._stalled(Deadlock, headline, outcome, warnings + remarks)
        if not self._idle:
            headline = f"The program was still running at the cycle limit of {outcome.cycles}"
            raise self._stalled(CycleLimit, headline, outcome, warnings + remarks)
        if self.on_success:
            self.on_success()
        return self._result(outcome, code, warnings + remarks)

    def _faulted(
        self, kind: type[HardwareFault], message: str, stop: Stop, outcome: Outcome, warnings: list[str]
    ) -> HardwareFault:
        location = self._program.locate(stop.pc) if self._program else Location()
        return kind(message, self._result(outcome, kind.exit_status, warnings), outcome.warps, stop, location)

    def _stalled(
        self, kind: type[RunError], headline: str, outcome: Outcome, warnings: list[str]
    ) -> RunError:
        table = explain.warp_table(outcome.warps, self._config, self._program)
        return kind(f"{headline}\n{table}", self._result(outcome, kind.exit_status, warnings), outcome.warps)

    def _result(self, outcome: Outcome, code: int, warnings: list[str]) -> Result:
        for warning in warnings:
            _log.warning("Warning: %s", warning)
        result = Result(
            exit_code=code, console=self._text.decode(errors="replace"), cycles=outcome.cycles,
            counters=outcome.counters, seconds=self._seconds, warnings=tuple(warnings), config=self._config,
            profile=self._profile, energy=self._energy, fast_forwarded=self._backend.fast_forwards,
        )  # fmt: skip
        if self._on_result:
            self._on_result(result)
        return result
