"""Compares how a run ended: faults, waiting warps, counters, the console and memory."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from ...backends.interface import Outcome, Stop, WarpState
from ...backends.model import outcome_of
from ...errors import Mismatch
from ...isa.control import Cause, Wait
from ...isa.memory_map import EXIT_CODE_ADDRESS
from . import report
from .lockstep import LockStep
from .records import WrongByte

_NOT_FAULTS = (Cause.ECALL, Cause.EBREAK)
#: Causes for which the hardware records no value.
_VALUELESS = (*_NOT_FAULTS, Cause.IPDOM_OVERFLOW, Cause.IPDOM_UNDERFLOW)


def _differs(what: str, rtl: object, model: object) -> Mismatch:
    lines = [f"The RTL differs from the reference model: {what}", *report.sides(rtl, model)]
    return Mismatch("\n  ".join(lines))


class Consoles:
    """Matches each core's bytes, as (core, warp, lane, value), whichever side has them first."""

    def __init__(self) -> None:
        self._cores: dict[int, tuple[deque[tuple[int, ...]], ...]] = defaultdict(lambda: (deque(), deque()))

    def add(self, rtl: Iterable[tuple[int, ...]], model: Iterable[tuple[int, ...]], *, final: bool) -> None:
        for side, items in enumerate((rtl, model)):
            for item in items:
                self._cores[item[0]][side].append(item)
        for core, (ours, theirs) in self._cores.items():
            while (ours and theirs) or (final and (ours or theirs)):
                pair = [queue.popleft() if queue else None for queue in (ours, theirs)]
                if pair[0] != pair[1]:
                    texts = [f"0x{n[3]:02x} from warp {n[1]}, lane {n[2]}" if n else "nothing" for n in pair]
                    raise _differs(f"a byte on the console of core {core}", *texts)


def compare_ending(run: LockStep, rtl: Outcome, wrong: list[WrongByte], *, stopped_by_host: bool) -> None:
    model, state = outcome_of(run.machine), run.state()
    _compare_stops(run, rtl.stops, model.stops)
    if run.machine.state().faulted:
        return
    if not stopped_by_host:
        _compare_warps(run, rtl, model)
    if not state.guessed and rtl.disagreements != model.disagreements:
        pcs = ([f"0x{pc:08x}" for pc in outcome.disagreements] for outcome in (rtl, model))
        raise _differs("the branches on which lanes disagreed", *pcs)
    if not state.complete:
        return
    for name, count in model.counters.items():
        if rtl.counters[name] != count:
            raise _differs(f"the count of {name.replace('_', ' ')}", rtl.counters[name], count)
    if rtl.exit_word != model.exit_word and not (
        rtl.exit_word and model.exit_word and run.depends_on_order(EXIT_CODE_ADDRESS)
    ):
        raise _differs("the exit word", rtl.exit_word, model.exit_word)
    if wrong:
        what = f"memory after the run, in {len(wrong):,} bytes from 0x{wrong[0].address:08x} on"
        raise _differs(what, f"0x{wrong[0].rtl:02x}", f"0x{wrong[0].model:02x}")


def _compare_stops(run: LockStep, rtl: list[Stop], model: list[Stop]) -> None:
    """The RTL reports one of the faults of the instructions that it issued."""
    allowed = {_essence(stop) for stop in model}
    unexplained = [stop for stop in rtl if _essence(stop) not in allowed]
    if run.machine.state().faulted:
        if all(stop.cause in _NOT_FAULTS for stop in rtl):
            unexplained += [stop for stop in model if stop.cause not in _NOT_FAULTS]
    else:
        unexplained += [stop for stop in model if _essence(stop) not in map(_essence, rtl)]
    if unexplained:
        stop = unexplained[0]
        details = report.sides(*("; ".join(map(_describe, stops)) or "no stop" for stops in (rtl, model)))
        raise report.mismatch(
            run.machine.memory, stop.core, stop.warp, stop.pc, "why a core stopped", details
        )


def _essence(stop: Stop) -> Stop:
    if stop.cause is Cause.BUS_ERROR:  # memory answers a write late, and knows only the line
        return Stop(stop.cause, 0, 0, 0, 0, 0, 0)
    stop = replace(stop, value=0) if stop.cause in _VALUELESS else stop
    return replace(stop, global_pointer=0)


def _describe(stop: Stop) -> str:
    return (
        f"{stop.cause.name} on core {stop.core}, warp {stop.warp}, lane {stop.lane} "
        f"at PC 0x{stop.pc:08x} with 0x{stop.value:08x}"
    )


def _compare_warps(run: LockStep, rtl: Outcome, model: Outcome) -> None:
    for warp in model.warps:
        if warp.wait is Wait.RUNNING:
            problem = "the RTL ended the run, or hung, before this instruction"
            raise report.mismatch(run.machine.memory, warp.core, warp.warp, warp.pc, problem)
    if rtl.deadlock != model.deadlock:
        raise _differs("whether the run ended in a deadlock", rtl.deadlock, model.deadlock)
    halted = {stop.core for stop in rtl.stops}
    if rtl.deadlock and [warp for warp in rtl.warps if warp.core not in halted] != model.warps:
        raise _differs("what the deadlocked warps wait for", _waits(rtl.warps), _waits(model.warps))


def _waits(warps: list[WarpState]) -> str:
    return "; ".join(
        f"{warp.core}.{warp.warp} {warp.wait.name} {warp.barrier}/{warp.barrier_count} "
        f"at 0x{warp.pc:08x} mask 0x{warp.mask:x}"
        for warp in warps
    )
