"""The exit code of a run that met no fault, by the conventions of each generation of programs."""

from ..backends.interface import Outcome, Stop
from ..backends.program import Program
from ..isa.control import Cause
from .explain import place

#: riscv-tests end in `ecall` with `gp` = 1, or 2n + 1 if case n failed. A C program's `gp` is an address.
_PASSED = 1
_LARGEST_VERDICT = 0xFFFF


def exit_code(outcome: Outcome, program: Program | None) -> tuple[int, list[str]]:
    """The code, and a remark for each core that stopped in a way that is a failure."""
    if word := outcome.exit_word:
        return word - (word >> 31 << 32), []
    failures = [_failure(stop, outcome, program) for stop in outcome.stops]
    failures = [failure for failure in failures if failure]
    return failures[0][0] if failures else 0, [remark for _, remark in failures]


def _failure(stop: Stop, outcome: Outcome, program: Program | None) -> tuple[int, str] | None:
    verdict = stop.global_pointer
    if verdict == _PASSED:
        return None
    where = (
        f"Core {stop.core}, warp {stop.warp} stopped at {stop.cause.name.lower()}, {place(stop.pc, program)}"
    )
    if verdict % 2 and verdict <= _LARGEST_VERDICT:
        return verdict // 2, f"{where}, with gp = {verdict}: test case {verdict // 2} failed"
    if stop.cause is Cause.EBREAK:
        return 1, where
    if outcome.exit_word is None:
        return 1, f"{where}, with gp = 0x{verdict:08x} and no exit code. The GPU has no system calls."
    return None
