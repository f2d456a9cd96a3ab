"""The model as a backend. One of its cycles is one warp instruction, on any core."""

from collections.abc import Sequence

from ..config import Config
from ..isa.control import Cause, Counter, Wait
from ..model.machine import Machine, Stacks
from ..model.memory import Memory
from .interface import Backend, ConsoleByte, Launch, Outcome, Progress, Stop, Stray, WarpState
from .rows import Rows

#: Moving this many bytes costs about as much as one more call.
_CALL_BYTES = 2048


def new_machine(config: Config, memory: Memory, launch: Launch, unmapped: Sequence[range] = ()) -> Machine:
    stacks = (
        Stacks(launch.stack_top, launch.stack_stride) if launch.stack_check and config.stack_check else None
    )
    config = config.replace(warps=launch.warps) if launch.warps else config
    return Machine(
        config, memory, start_address=launch.start_address, argument=launch.argument,
        checked_stacks=stacks, unmapped=unmapped, find=launch.bounds.find if launch.bounds else None,
    )  # fmt: skip


def console_of(machine: Machine) -> list[ConsoleByte]:
    """What was printed since the last call."""
    return [ConsoleByte(byte.core, byte.warp, byte.lane, byte.value) for byte in machine.take_console()]


def outcome_of(machine: Machine) -> Outcome:
    state, stops, stray = machine.state(), [], None
    for halt in sorted(machine.halts(), key=lambda halt: (halt.core, halt.warp)):
        place = halt.core, halt.warp, halt.lane, halt.pc, halt.value
        if halt.stray_bytes:
            stray = Stray(*place, halt.stray_bytes)
        else:
            stops.append(Stop(Cause(halt.cause), *place, halt.global_pointer))
    warps = [
        WarpState(warp.core, warp.warp, Wait(warp.wait), warp.pc, warp.mask, warp.barrier, warp.barrier_count)
        for warp in machine.live_warps()
    ]
    return Outcome(
        cycles=state.cycles,
        counters={
            Counter.WARP_INSTRUCTIONS.name.lower(): state.warp_instructions,
            Counter.THREAD_INSTRUCTIONS.name.lower(): state.thread_instructions,
        },
        exit_word=state.exit_word if state.has_exit_word else None,
        stops=stops,
        stray=stray,
        deadlock=bool(warps) and not state.faulted and not state.running_warps,
        warps=warps,
        disagreements=machine.disagreements(),
    )


class ModelBackend(Backend):
    """`unmapped` lists the addresses that answer with a bus error."""

    def __init__(self, config: Config, *, unmapped: Sequence[range] = ()) -> None:
        self.config = config
        self._unmapped = unmapped
        self.memory = Memory()
        self.machine = new_machine(config, self.memory, Launch())

    def read(self, address: int, size: int) -> bytes:
        return self.memory.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self.memory.write(address, data)

    def moves_rows(self, rows: Rows) -> bool:
        return rows.pitch - rows.width > _CALL_BYTES

    def start(self, launch: Launch) -> None:
        self.machine = new_machine(self.config, self.memory, launch, self._unmapped)

    def advance(self, cycles: int) -> Progress:
        self.machine.run(cycles)
        state = self.machine.state()
        return Progress(
            bool(state.faulted) or not state.running_warps, state.cycles, console_of(self.machine)
        )

    def finish(self) -> Outcome:
        return outcome_of(self.machine)

    def close(self) -> None:
        """The model holds nothing but memory."""
