"""One run of the whole GPU, an instruction at a time."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..config import Config
from ..isa.control import Cause, Wait
from ..isa.reconvergence import Mode
from . import flow
from .core import Core
from .execute import Action, decode
from .memory import Memory
from .trap import Trap
from .warp import Warp


class Stacks(NamedTuple):
    top: int
    stride: int


class Halt(NamedTuple):
    """The instruction that stopped a core."""

    cause: Cause
    warp: Warp
    lane: int
    pc: int
    value: int


class Machine:
    """`run` gives the ready warps turns. Whoever wants another order calls `step`."""

    def __init__(
        self,
        config: Config,
        memory: Memory,
        *,
        start_address: int,
        argument: int = 0,
        checked_stacks: Stacks | None = None,
        unmapped: Sequence[range] = (),
        first_stray: Callable[[Sequence[int], int], int | None] | None = None,
    ) -> None:
        self.config = config
        self.memory = memory
        self.checked_stacks = checked_stacks
        #: Addresses that answer with a bus error.
        self.unmapped = unmapped
        #: Given a store's addresses and size, the index of one that must not be written.
        self.first_stray = first_stray
        #: The size of the store that was refused so. Its halt is a bus error.
        self.stray_size = 0
        #: Warp instructions so far, on all cores.
        self.cycles = 0
        #: Bytes as (core, warp, lane, value).
        self.console: list[tuple[int, int, int, int]] = []
        self.exit_word: int | None = None
        self.halts: list[Halt] = []
        self.faulted = False
        self._ready: deque[Warp] = deque()
        self._code: dict[int, tuple[Action, bool]] = {}

        memory.reservations.clear()
        self.cores = [Core(self, index) for index in range(config.cores)]
        for core in self.cores:
            core.scratch = argument
            core.warps[0].start(start_address, Mode(0))

    @property
    def finished(self) -> bool:
        return self.faulted or not any(warp.wait is Wait.RUNNING for warp in self._ready)

    @property
    def deadlocked(self) -> bool:
        return self.finished and not self.faulted and any(core.live_warps() for core in self.cores)

    def enqueue(self, warp: Warp) -> None:
        if not warp.queued:
            warp.queued = True
            self._ready.append(warp)

    def run(self, instructions: int) -> None:
        """Executes that many warp instructions, or until no warp can."""
        ready, running, end = self._ready, Wait.RUNNING, self.cycles + instructions
        while ready and self.cycles < end and not self.faulted:
            warp = ready[0]
            if warp.wait is running:
                ready.rotate(-1)
                self.step(warp)
            else:
                ready.popleft().queued = False

    def step(self, warp: Warp) -> None:
        """Executes the next instruction of a running warp."""
        pc, core = warp.pc, warp.core
        self.cycles += 1
        core.warp_instructions += 1
        core.thread_instructions += len(warp.lanes)
        try:
            action, chooses_path = self._code.get(pc) or self._fetch(pc)
            warp.pc = pc + 4
            action(warp)
            if not chooses_path and warp.paths.runnable:
                flow.fall_through(warp)
        except Trap as trap:
            warp.pc = pc
            self._halt(
                Halt(trap.cause, warp, warp.lanes[0] if trap.lane is None else trap.lane, pc, trap.value)
            )

    def check_mapped(self, address: int, lane: int | None = None) -> None:
        if any(address in hole for hole in self.unmapped):
            raise Trap(Cause.BUS_ERROR, address, lane)

    def _fetch(self, pc: int) -> tuple[Action, bool]:
        # Kept for the whole run, since self-modifying code is unsupported.
        self.check_mapped(pc)
        self._code[pc] = decode(self.memory.load(pc & ~3, 4))
        return self._code[pc]

    def _halt(self, halt: Halt) -> None:
        self.halts.append(halt)
        if halt.cause in (Cause.ECALL, Cause.EBREAK):
            for warp in halt.warp.core.warps:
                warp.wait = Wait.STOPPED
        else:
            self.faulted = True
