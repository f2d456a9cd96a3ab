"""The reference model as a backend. One of its cycles is one warp instruction, on any core."""

from collections.abc import Sequence

from ..config import Config
from ..isa.control import Counter, Wait
from ..isa.registers import GLOBAL_POINTER
from ..model.machine import Machine, Stacks
from ..model.memory import Memory
from ..model.warp import Warp
from .interface import Backend, ConsoleByte, Launch, Outcome, Progress, Stop, Stray, WarpState


def new_machine(config: Config, memory: Memory, launch: Launch, unmapped: Sequence[range] = ()) -> Machine:
    stacks = Stacks(launch.stack_top, launch.stack_stride) if launch.stack_check else None
    return Machine(
        config, memory, start_address=launch.start_address, argument=launch.argument,
        checked_stacks=stacks, unmapped=unmapped,
        first_stray=launch.bounds.first_outside if launch.bounds else None,
    )  # fmt: skip


def outcome_of(machine: Machine) -> Outcome:
    cores = machine.cores
    stops, halts, stray = [], list(machine.halts), None
    if machine.stray_size:
        _, warp, lane, pc, address = halts.pop()
        stray = Stray(warp.core.index, warp.index, lane, pc, address, machine.stray_size)
    for cause, warp, lane, pc, value in sorted(halts, key=lambda halt: halt.warp.global_index):
        global_pointer = warp.core.warps[0].registers[GLOBAL_POINTER][0]
        stops.append(Stop(cause, warp.core.index, warp.index, lane, pc, value, global_pointer))
    return Outcome(
        cycles=machine.cycles,
        counters={
            Counter.WARP_INSTRUCTIONS.name.lower(): sum(core.warp_instructions for core in cores),
            Counter.THREAD_INSTRUCTIONS.name.lower(): sum(core.thread_instructions for core in cores),
        },
        exit_word=machine.exit_word,
        stops=stops,
        stray=stray,
        deadlock=machine.deadlocked,
        warps=[_state_of(warp) for core in cores for warp in core.live_warps()],
        disagreements=[core.disagreement for core in cores if core.disagreement is not None],
    )


def _state_of(warp: Warp) -> WarpState:
    pc = warp.pc if warp.wait is Wait.RUNNING else warp.waiting_pc
    return WarpState(warp.core.index, warp.index, warp.wait, pc, warp.mask, *warp.core.barrier_of(warp))


class ModelBackend(Backend):
    """`unmapped` lists the addresses that answer with a bus error."""

    def __init__(self, config: Config, *, unmapped: Sequence[range] = ()) -> None:
        self._config = config
        self._unmapped = unmapped
        self._memory = Memory()
        self.start(Launch())

    def read(self, address: int, size: int) -> bytes:
        return self._memory.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._memory.write(address, data)

    def start(self, launch: Launch) -> None:
        self._machine = new_machine(self._config, self._memory, launch, self._unmapped)

    def advance(self, cycles: int) -> Progress:
        machine = self._machine
        machine.run(cycles)
        console = [ConsoleByte(*item) for item in machine.console]
        machine.console.clear()
        return Progress(machine.finished, machine.cycles, console)

    def finish(self) -> Outcome:
        return outcome_of(self._machine)

    def close(self) -> None:
        """The model holds nothing but memory."""
