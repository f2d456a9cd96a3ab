"""What bounds a run: the fewest cycles that issue, each unit and memory would need for its work."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from ...backends.options import Options
from ...config import Config, Sizes
from ...isa.instructions import (
    AluOp,
    AtomicOp,
    ControlOp,
    DivideOp,
    DotOp,
    FloatDivideOp,
    FpuOp,
    MatrixOp,
    MemoryOp,
    SquareRootOp,
)

ISSUE, UNIT, MEMORY = "issue", "unit", "memory"
#: A run that reaches this share of a roof is bound by it. One further below is bound by what it waits for.
NEAR = 0.7

#: What warps may wait for: the kind of bound, its name, and the stalls that show it.
_WAITS = (
    (MEMORY, "memory's latency", ("stall_cache_miss",)),
    (UNIT, "the load-store unit's latency", ("stall_load_store", "stall_bank_conflict")),
    (UNIT, "the FPU's latency", ("stall_fpu",)),
    (UNIT, "the matrix unit's latency", ("stall_matrix",)),
    (UNIT, "the dividers", ("stall_divider",)),
    (UNIT, "the integer units' latency", ("stall_alu",)),
    (
        ISSUE,
        "too few warps that are ready",
        ("stall_fetch", "stall_branch", "stall_barrier", "stall_no_warp"),
    ),
)
_FLOPS = {
    **dict.fromkeys((FpuOp.MADD, FpuOp.MSUB, FpuOp.NMSUB, FpuOp.NMADD), 2),
    **dict.fromkeys((FpuOp.ADD, FpuOp.SUB, FpuOp.MUL, FloatDivideOp.DIV, SquareRootOp.SQRT), 1),
    **dict.fromkeys((MatrixOp.F16, MatrixOp.BF16), 8),
}
#: The bits that a divider finds, at the least. With an early exit an integer one may stop after three cycles.
_FLOAT_BITS, _INTEGER_BITS, _SHORTEST_DIVISION = 25, 32, 3


class Roof(NamedTuple):
    kind: str
    name: str
    #: The run could not have taken fewer, whatever else were faster.
    cycles: float


@dataclass(frozen=True)
class Roofline:
    #: "issue", "unit" or "memory".
    bound: str
    verdict: str
    #: The tightest first.
    roofs: list[Roof]
    #: Floating-point operations of all lanes, of which a fused multiply-add is two.
    flops: int
    #: Read and written at the memory port.
    bytes: int


def roofline(
    config: Config, memory: Options, cycles: int, slots: Mapping[str, int], traffic: Mapping[str, int],
    work: Iterable[tuple[Enum, Mapping[str, int]]],
) -> Roofline:  # fmt: skip
    """`work` has the operation of each instruction that issued, and its counts."""
    issues, lanes, passes = Counter[Enum](), Counter[Enum](), 0
    for operation, counts in work:
        issues[operation] += counts["warp_instructions"]
        lanes[operation] += counts["lanes"]
        passes += counts["passes"]
    units = _unit_cycles(config, issues, lanes) | {"the load-store unit": passes}
    roofs = [
        Roof(ISSUE, "the issue slots", slots["warp_instructions"] / Sizes(config).slices / config.cores),
        *(Roof(UNIT, name, count / config.cores) for name, count in units.items() if count),
        Roof(MEMORY, "memory's bandwidth", _memory_cycles(config, memory, traffic)),
    ]
    roofs.sort(key=lambda roof: -roof.cycles)
    flops = sum(count * _FLOPS.get(operation, 0) for operation, count in lanes.items())
    moved = traffic["memory_bytes_read"] + traffic["memory_bytes_written"]
    return Roofline(*_judge(roofs[0], max(cycles, 1), slots), roofs, flops, moved)


def _judge(tightest: Roof, cycles: int, slots: Mapping[str, int]) -> tuple[str, str]:
    reached = min(tightest.cycles / cycles, 1)
    if reached >= NEAR:
        kind, reason = tightest.kind, f"the run uses {reached:.0%} of {tightest.name}"
    else:
        lost, kind, name = max((sum(map(slots.__getitem__, stalls)), *wait) for *wait, stalls in _WAITS)
        reason = (
            f"it loses {lost / max(sum(slots.values()), 1):.0%} of the issue slots to {name}, and uses only "
            f"{reached:.0%} of {tightest.name}, the nearest roof"
        )
    return kind, f"Bound by {'a unit' if kind == UNIT else kind}: {reason}."


def _unit_cycles(config: Config, issues: Counter[Enum], lanes: Counter[Enum]) -> dict[str, float]:
    sizes, rate = Sizes(config), config.divider_bits_per_cycle

    def rounds(kind: type[Enum], width: int) -> float:
        """A unit with fewer lanes than a warp takes them in turn."""
        return max(sum(map(issues.__getitem__, kind)), sum(map(lanes.__getitem__, kind)) / width)

    elsewhere = {*AluOp, *MemoryOp, *AtomicOp, ControlOp.BRANCH, ControlOp.JAL}
    float_cycles = -(-_FLOAT_BITS // rate)
    integer_cycles = _SHORTEST_DIVISION if config.divider_early_exit else -(-_INTEGER_BITS // rate)
    return {
        "the FPU": rounds(FpuOp, sizes.fpu_lanes),
        "the matrix unit": rounds(MatrixOp, config.threads) + rounds(DotOp, config.threads),
        "the arithmetic pipe": sum(
            count for operation, count in issues.items() if operation not in elsewhere
        ),
        "the integer divider": rounds(DivideOp, sizes.divider_lanes) * integer_cycles,
        "the float divider": rounds(FloatDivideOp, sizes.divider_lanes) * float_cycles,
        "the square root": rounds(SquareRootOp, sizes.divider_lanes) * float_cycles,
    }


def _memory_cycles(config: Config, memory: Options, count: Mapping[str, int]) -> float:
    """The port and the L2 each take a request a cycle, and a DRAM moves whole bursts."""
    beats = config.line_bytes // Sizes(config).bus_bytes
    if dram := memory.dram:
        moving = (count["dram_row_hits"] + count["dram_row_misses"]) * dram.burst_bytes / dram.peak_bandwidth
    else:
        moving = (count["memory_bytes_read"] + count["memory_bytes_written"]) / memory.memory_bandwidth
    at_l2 = max((count["l2_hits"] + count["l2_misses"]) * beats, count["l2_stores"])
    return max(moving, count["memory_reads"] + count["memory_writes"], at_l2)
