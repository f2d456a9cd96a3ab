"""A backend that runs the model only as GDB says."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ...backends.interface import ConsoleByte, Launch, Outcome, Progress
from ...backends.program import Program
from ...errors import CheckError, VortexError
from ...isa.control import Cause
from ...tools.cache import digest
from ..sanitize.backend import SanitizedBackend
from ..watching import Modelled, Watcher
from .connection import Connection, Disconnected
from .session import Detached, Killed, Session, Signal
from .symbols import fit_for_gdb
from .target import Target, debugger_library

#: `advance` returns this often even while GDB has the GPU stopped, so that Ctrl-C still works.
_PATIENCE_SECONDS = 0.1
#: The GPU runs for this many cycles between looks for GDB's interrupt.
_SLICE_CYCLES = 1 << 16
_SIGNALS = {
    Cause.EBREAK: Signal.TRAP, Cause.ILLEGAL_INSTRUCTION: Signal.ILLEGAL, Cause.ILLEGAL_CSR: Signal.ILLEGAL,
    Cause.ILLEGAL_ROUNDING_MODE: Signal.ILLEGAL, Cause.DIVIDED_QUAD: Signal.ILLEGAL,
    Cause.MISALIGNED_ACCESS: Signal.BUS,
}  # fmt: skip


class KilledByGdb(VortexError):
    exit_status = 137


class DebuggedBackend(Watcher):
    """The first run waits for GDB. If GDB leaves, the runs go on without it."""

    def __init__(self, inner: Modelled, port: int) -> None:
        super().__init__(inner)
        debugger_library()
        self._connection: Connection | None = Connection(port)
        self._session: Session | None = None
        self._files = TemporaryDirectory(prefix="vortex-hdl-gdb-")
        self._status = 0

    def start(self, launch: Launch) -> None:
        super().start(launch)
        self._target = Target(self.inner, launch.grid, self.program.symbols if self.program else {})
        self._progress = Progress(False, 0, [])
        self._findings = self._halts = 0
        self._told_of_deadlock = False
        if self._connection is None:
            return
        file = self._file_of(self.program)
        if self._session is None:
            self._connection.invite()
            self._session = Session(self._connection, self._target, file)
        try:
            self._session.begin_run(self._target, file)
        except Disconnected as reason:
            self._go_on_alone(reason)

    def advance(self, cycles: int) -> Progress:
        if self._session is None:
            return super().advance(cycles)
        console: list[ConsoleByte] = []
        try:
            over = self._converse(self._session, self._progress.cycles + cycles, console)
        except Disconnected as reason:
            self._go_on_alone(reason)
            over = False
        except Killed:
            self._go_on_alone(Detached())
            raise KilledByGdb("GDB ended the program") from None
        return Progress(over, self._progress.cycles, console)

    def finish(self) -> Outcome:
        self._status = CheckError.exit_status
        outcome = super().finish()
        if not (self.machine.state().faulted or outcome.warps):
            self._status = (outcome.exit_word or 0) % 256 or int(bool(outcome.exit_word))
        return outcome

    def close(self) -> None:
        if self._session:
            with suppress(Disconnected):
                self._session.exit(self._status)
        self._go_on_alone(Detached())
        self._files.cleanup()
        super().close()

    def _converse(self, session: Session, end: int, console: list[ConsoleByte]) -> bool:
        """Serves GDB and runs the GPU for a moment. Returns whether the run is over, with GDB told of all."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._progress.cycles < end and (left := deadline - time.monotonic()) > 0:
            session.serve(left if session.stopped else 0)
            if session.stopped:
                continue
            if not self._progress.finished:
                self._progress = self._run(min(end - self._progress.cycles, _SLICE_CYCLES))
                console += self._progress.console
            if not self._stop_if_due(session) and self._progress.finished:
                return True
        return False

    def _run(self, cycles: int) -> Progress:
        """Goes round the sanitizer, which would end the run soon after a finding."""
        inner = self.inner
        return (inner.inner if isinstance(inner, SanitizedBackend) else inner).advance(cycles)

    def _stop_if_due(self, session: Session) -> bool:
        inner, target = self.inner, self._target
        if isinstance(inner, SanitizedBackend) and (new := inner.findings()[self._findings :]):
            self._findings += len(new)
            message = "\n".join(map(inner.report.describe, new))
            session.stop(Signal.ABORT, new[0].actor.thread, message=message)
        elif halts := [halt for halt in self.machine.halts()[self._halts :] if halt.cause != Cause.ECALL]:
            self._halts, halt = len(self.machine.halts()), halts[0]
            cause = "store outside the buffers" if halt.stray_bytes else Cause(halt.cause).name.lower()
            message = (
                f"The GPU stopped: {cause.replace('_', ' ')}{f', 0x{halt.value:08x}' * bool(halt.value)}"
            )
            signal = _SIGNALS.get(Cause(halt.cause), Signal.SEGMENTATION)
            session.stop(signal, target.thread_at(halt.core, halt.warp, halt.lane), message=message)
        elif (hit := target.hit()).pause:
            session.report(hit)
        elif self._progress.finished and not self._told_of_deadlock and not self.machine.state().faulted:
            self._told_of_deadlock = True
            for warp in self.machine.live_warps()[:1]:
                message = "Deadlock: every running warp waits for another"
                session.stop(Signal.ABORT, target.first_thread(warp), message=message)
        return session.stopped

    def _go_on_alone(self, reason: Disconnected) -> None:
        if self._connection:
            self._connection.close()
        if self._session:
            self._target.resume(0, (), None, None)
        self._connection = self._session = None
        if not isinstance(reason, Detached):
            print(f"vortex-hdl: Going on without GDB: {reason}", file=sys.stderr, flush=True)

    def _file_of(self, program: Program | None) -> Path | None:
        """A file from which GDB can read the program's symbols, named by its contents."""
        if program is None or program.elf_file is None:
            return None
        path = Path(self._files.name, f"program-{digest(program.elf_file)[:8]}.elf")
        if not path.exists():
            path.write_bytes(fit_for_gdb(program.elf_file))
        return path
