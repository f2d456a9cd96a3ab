"""Puts the state in which a run ended into words."""

from collections.abc import Iterable
from itertools import groupby

from ..backends.interface import Launch, Stop, Stray, WarpState
from ..backends.program import Program
from ..config import Config
from ..isa.control import Cause, Wait
from ..isa.csrs import Csr
from ..isa.instructions import MATRIX_OPCODE

_FAULTS = {
    Cause.ILLEGAL_INSTRUCTION: "illegal instruction 0x{value:08x}",
    Cause.ILLEGAL_CSR: "illegal CSR access, to 0x{value:03x}",
    Cause.ILLEGAL_ROUNDING_MODE: "illegal rounding mode {value}",
    Cause.NULL_ACCESS: "null access to address 0x{value:08x}",
    Cause.MISALIGNED_ACCESS: "misaligned access to address 0x{value:08x}",
    Cause.BUS_ERROR: "bus error at address 0x{value:08x}",
    Cause.IPDOM_OVERFLOW: "IPDOM stack overflow: splits are nested too deeply, or lack their joins",
    Cause.IPDOM_UNDERFLOW: "IPDOM stack underflow: a join without a split",
    Cause.BAD_JUMP: "jump to the {kind} address 0x{value:08x}",
    Cause.STACK_OVERRUN: "stack overrun: sp became 0x{value:08x}, outside the thread's {stack:,}-byte stack",
    Cause.DIVIDED_QUAD: "a matrix instruction needs all or none of each four neighbouring lanes to be active",
}


def place(pc: int, program: Program | None) -> str:
    location = str(program.locate(pc)) if program else ""
    return f"PC 0x{pc:08x} {location}".rstrip()


def fault(stop: Stop, launch: Launch, program: Program | None) -> str:
    kind = "misaligned" if stop.value % 4 else "null"
    what = _FAULTS[stop.cause].format(value=stop.value, kind=kind, stack=launch.stack_stride)
    lines = [
        f"Hardware fault: {what}",
        f"  core {stop.core}, warp {stop.warp}, lane {stop.lane}: {place(stop.pc, program)}",
    ]
    if stop.cause is Cause.BUS_ERROR and stop.pc == 0:
        lines[1] = "  Memory refused a store. The core had gone on by then, so its PC is unknown."
    elif stop.cause is Cause.ILLEGAL_INSTRUCTION and stop.value == 0:
        lines.append("  Unwritten memory reads as zero: the warp may have left the program's code.")
    elif stop.cause is Cause.ILLEGAL_INSTRUCTION and stop.value & 3 != 3:
        lines.append("  This is data, or a compressed instruction, which the GPU lacks.")
    elif stop.cause is Cause.ILLEGAL_INSTRUCTION and stop.value & 0x7F == MATRIX_OPCODE:
        lines.append("  This opcode is the matrix unit's, which takes matrix_unit=true and at least 4 lanes.")
    elif stop.cause is Cause.ILLEGAL_CSR and stop.value == Csr.CYCLE_2020:
        lines.append("  `unimp` does this. A compiler puts it at a trap, and where no program should come.")
    return "\n".join(lines)


def stray_store(stray: Stray, launch: Launch, program: Program | None) -> str:
    assert launch.bounds is not None
    return (
        f"The kernel writes {stray.size} byte{'s' * (stray.size > 1)} at 0x{stray.address:08x}, "
        f"outside every buffer and local window\n  {launch.bounds.describe(stray.address)}\n"
        f"  core {stray.core}, warp {stray.warp}, lane {stray.lane}: {place(stray.pc, program)}"
    )


def disagreement(pc: int, program: Program | None) -> str:
    return (
        f"Lanes disagreed on the branch at {place(pc, program)}, and all followed the lowest. "
        "Put split and join around it, or build with `--api 2.x`, under which lanes diverge by themselves."
    )


def warp_table(warps: list[WarpState], config: Config, program: Program | None) -> str:
    """A line for each warp that has not stopped, and one for each core's others."""
    lines = []
    digits = max(config.threads // 4, 1)
    for core in range(config.cores):
        live = [warp for warp in warps if warp.core == core]
        for warp in live:
            lines.append(
                f"  core {core}, warp {warp.warp}: {place(warp.pc, program)}, mask 0x{warp.mask:0{digits}x}, "
                f"{_activity(warp, warps, config)}"
            )
        if stopped := set(range(config.warps)) - {warp.warp for warp in live}:
            lines.append(f"  core {core}, {_listed('warp', stopped)}: stopped")
    return "\n".join(lines)


def _activity(warp: WarpState, warps: list[WarpState], config: Config) -> str:
    neighbours = [other for other in warps if other.core == warp.core]

    def waits_too(other: WarpState) -> bool:
        return (other.wait, other.barrier) == (warp.wait, warp.barrier)

    match warp.wait:
        case Wait.BARRIER:
            arrived = {other.warp for other in neighbours if waits_too(other)}
            return f"waits at barrier {warp.barrier} {_attendance('warp', arrived, warp, config.warps)}"
        case Wait.GLOBAL_BARRIER:
            late = {other.core for other in warps if not waits_too(other)}
            arrived = {other.core for other in warps} - late
            return (
                f"waits at global barrier {warp.barrier} {_attendance('core', arrived, warp, config.cores)}"
            )
        case Wait.WSPAWN:
            others = {other.warp for other in neighbours} - {warp.warp}
            return f"waits at wspawn for {_listed('warp', others)} to stop" if others else "at wspawn"
        case Wait.SYNC:
            return "waits at sync for lanes that pred has parked"
        case _:
            return "running"


def _attendance(noun: str, arrived: set[int], warp: WarpState, total: int) -> str:
    text = f"for {warp.barrier_count} {noun}s, of which {len(arrived)} came"
    if missing := set(range(total)) - arrived:
        text += f"; missing: {_listed(noun, missing)}"
    return text + (f"; there are only {total}" if warp.barrier_count > total else "")


def _listed(noun: str, numbers: Iterable[int]) -> str:
    """Such as "warps 0, 1, 4-7"."""
    ordered = sorted(numbers)
    parts = []
    for _, pairs in groupby(enumerate(ordered), key=lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 3 else map(str, run)
    return f"{noun}{'s' * (len(ordered) > 1)} {', '.join(parts)}"
