"""One core: its warps, and the ways in which they wait for each other."""

from typing import TYPE_CHECKING

from ..config import Sizes
from ..isa.control import LARGEST_BARRIER_COUNT, Wait
from .integer import SIGN
from .load_store import LoadStoreUnit
from .warp import Request, Warp

if TYPE_CHECKING:
    from .machine import Machine


class Core:
    def __init__(self, machine: "Machine", index: int) -> None:
        self.machine = machine
        self.config = machine.config
        self.sizes = Sizes(machine.config)
        self.index = index
        self.load_store = LoadStoreUnit(machine)
        self.warps = [Warp(self, number) for number in range(self.config.warps)]
        self.scratch = 0
        self.warp_instructions = 0
        self.thread_instructions = 0
        #: The first conditional branch on which lanes disagreed in explicit mode.
        self.disagreement: int | None = None

    def live_warps(self) -> list[Warp]:
        return [warp for warp in self.warps if warp.wait is not Wait.STOPPED]

    def note_disagreement(self, pc: int) -> None:
        if self.disagreement is None:
            self.disagreement = pc

    def wake(self, warp: Warp) -> None:
        warp.wait, warp.request = Wait.RUNNING, None
        self.machine.enqueue(warp)

    def stop(self, warp: Warp) -> None:
        warp.wait = Wait.STOPPED
        warp.set_mask(0)
        self._try_spawn()
        self._try_global_barrier()

    def barrier_of(self, warp: Warp) -> tuple[int, int]:
        """The number and count of the barrier at which a warp waits, or zeros."""
        if warp.request is None or warp.wait not in (Wait.BARRIER, Wait.GLOBAL_BARRIER):
            return 0, 0
        return warp.request.first % self.sizes.barriers, min(warp.request.second, LARGEST_BARRIER_COUNT)

    def arrive(self, warp: Warp, request: Request) -> None:
        warp.wait = Wait.GLOBAL_BARRIER if request.first & SIGN else Wait.BARRIER
        warp.waiting_pc = request.pc
        number, count = self.barrier_of(warp)
        if count < 2:
            self.wake(warp)
        elif warp.wait is Wait.GLOBAL_BARRIER:
            self._try_global_barrier()
        elif len(waiters := self._waiters(Wait.BARRIER, number)) >= count:
            for waiter in waiters:
                self.wake(waiter)

    def wait_to_spawn(self, warp: Warp, request: Request) -> None:
        warp.wait, warp.waiting_pc = Wait.WSPAWN, request.pc
        self._try_spawn()

    def _waiters(self, wait: Wait, number: int) -> list[Warp]:
        return [warp for warp in self.warps if warp.wait is wait and self.barrier_of(warp)[0] == number]

    def _has_arrived(self, number: int) -> bool:
        waiters = self._waiters(Wait.GLOBAL_BARRIER, number)
        return bool(waiters) and waiters == self.live_warps()

    def _try_global_barrier(self) -> None:
        live = self.live_warps()
        if not live:
            return
        number, count = self.barrier_of(live[0])
        if not self._has_arrived(number):
            return
        arrived = [core for core in self.machine.cores if core._has_arrived(number)]
        if len(arrived) >= count:
            for core in arrived:
                for warp in core.live_warps():
                    core.wake(warp)

    def _try_spawn(self) -> None:
        match self.live_warps():
            case [caller] if caller.wait is Wait.WSPAWN and caller.request is not None:
                _, count, address, _ = caller.request
                for warp in self.warps[:count]:
                    if warp is not caller:
                        warp.start(address, caller.mode)
                self.wake(caller)
