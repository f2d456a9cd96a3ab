"""Starts the GPU and learns how a run ended, through its control registers."""

from collections.abc import Callable, Sequence

from ..config import POLICY_FIELDS, Config, Sizes
from ..isa.control import Cause, Command, Counter, Register, Status, Wait
from .interface import Launch, Outcome, Stop, WarpState

#: A register and the value to write to it, or None to read it.
Access = tuple[Register, int | None]
#: Performs accesses in order, and returns the values that were read. Batches keep a slow link busy.
Transact = Callable[[Sequence[Access]], list[int]]

STOP: Access = Register.COMMAND, Command.STOP


def stack_size(config: Config, launch: Launch) -> int:
    return (
        Sizes(config).total_threads * launch.stack_stride if launch.stack_size is None else launch.stack_size
    )


def start_sequence(config: Config, launch: Launch) -> list[Access]:
    return [
        (Register.START_ADDRESS, launch.start_address),
        (Register.ARGUMENT, launch.argument),
        (Register.STACK_TOP, launch.stack_top),
        (Register.STACK_SIZE, stack_size(config, launch)),
        (Register.STACK_STRIDE, launch.stack_stride),
        (Register.STACK_CHECK, int(launch.stack_check)),
        (Register.COMMAND, Command.START),
    ]


def counter_names(config: Config) -> list[str]:
    """In the order of their numbers. Raises InputError if the configuration names a bad policy."""
    names = [counter.name.lower() for counter in Counter]
    if any(getattr(config, name) for name in POLICY_FIELDS):
        from ..rtl import user_policies

        names += user_policies.counter_names(config)
    return names if config.counters else names[: Counter.THREAD_INSTRUCTIONS + 1]


def read_outcome(
    transact: Transact, config: Config, *, stopped: bool = False, counters: Sequence[str] | None = None
) -> Outcome:
    """The state of an idle GPU. `stopped` says that the host ended the run."""
    registers = Register.STATUS, Register.EXIT_CODE, Register.CYCLES, Register.CYCLES_HIGH
    [(status, exit_word, cycles, cycles_high)] = _read_each(transact, [(0, 0)], registers)
    deadlock = bool(status & Status.DEADLOCK)
    stops, disagreements = _read_causes(transact, config)
    return Outcome(
        cycles=cycles_high << 32 | cycles,
        counters=_read_counters(transact, config, counters or counter_names(config)),
        exit_word=exit_word if status & Status.EXIT_WRITTEN else None,
        stops=stops,
        deadlock=deadlock,
        warps=_read_warps(transact, config) if stopped or deadlock or stops else [],
        disagreements=disagreements,
    )


def _read_causes(transact: Transact, config: Config) -> tuple[list[Stop], list[int]]:
    registers = (
        Register.CAUSE, Register.CAUSE_THREAD, Register.CAUSE_PC, Register.CAUSE_VALUE,
        Register.GLOBAL_POINTER, Register.DISAGREEMENT_PC,
    )  # fmt: skip
    rows = _read_each(transact, [(core, 0) for core in range(config.cores)], registers)
    stops, disagreements = [], []
    for core, (cause, thread, pc, value, global_pointer, disagreement) in enumerate(rows):
        if cause:
            stops.append(
                Stop(Cause(cause), core, thread >> 8 & 0xFF, thread & 0xFF, pc, value, global_pointer)
            )
        if disagreement & 1:
            disagreements.append(disagreement & ~1)
    return stops, disagreements


def _read_counters(transact: Transact, config: Config, names: Sequence[str]) -> dict[str, int]:
    selections = [(core, counter) for core in range(config.cores) for counter in range(len(names))]
    rows = _read_each(transact, selections, (Register.COUNTER, Register.COUNTER_HIGH))
    totals = dict.fromkeys(names, 0)
    for (_, counter), (low, high) in zip(selections, rows, strict=True):
        totals[names[counter]] += high << 32 | low
    return totals


def _read_warps(transact: Transact, config: Config) -> list[WarpState]:
    selections = [(core, warp) for core in range(config.cores) for warp in range(config.warps)]
    rows = _read_each(transact, selections, (Register.WARP_WAIT, Register.WARP_PC, Register.WARP_MASK))
    warps = []
    for (core, warp), (state, pc, mask) in zip(selections, rows, strict=True):
        wait = Wait(state & 0xFF)
        barrier = (
            (state >> 8 & 0xFF, state >> 16 & 0xFF) if wait in (Wait.BARRIER, Wait.GLOBAL_BARRIER) else ()
        )
        if wait is not Wait.STOPPED:
            warps.append(WarpState(core, warp, wait, pc, mask, *barrier))
    return warps


def _read_each(
    transact: Transact, selections: Sequence[tuple[int, int]], registers: Sequence[Register]
) -> list[list[int]]:
    """The registers' values under each (core, warp or counter) selection."""
    accesses: list[Access] = []
    for core, index in selections:
        accesses += [(Register.SELECT, core << 8 | index), *((register, None) for register in registers)]
    values = transact(accesses)
    return [values[start : start + len(registers)] for start in range(0, len(values), len(registers))]
