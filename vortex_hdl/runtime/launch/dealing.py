"""Deals a range out to the threads: the descriptor's fields that the firmware's loops read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf, prod

from ...compiler.lowering.descriptor import divisor
from ...compiler.opencl import Kernel
from ...config import Config, Sizes, align, log2
from .limits import max_stack_bytes
from .ranges import Range

Fields = dict[str, int | Sequence[int]]

#: What it costs to start a loop over items and to meet at a barrier, in items.
_LOOP_OVERHEAD = 1.5
#: What the barriers alone cost.
_BARRIER_OVERHEAD = 0.6
#: How much slower a kernel is with its contexts on the stacks, behind the data cache.
_STACK_PENALTY = 1.5


def _ceiling(count: int, each: int) -> int:
    return -(-count // each)


def _rounds(config: Config, units: int, core_units: int) -> Fields:
    round_units = config.cores * core_units
    last = units % round_units
    return {
        "core_units": core_units,
        "round_units": round_units,
        "whole_units": units - last,
        "last_units": last,
    }


def deal_items(config: Config, range_: Range, rank: int) -> Fields:
    """For a kernel whose items do not cooperate, and ask for their ids in `rank` dimensions."""
    sizes = range_.global_size
    items = prod(sizes[: 1 if rank == 1 else 3]) if all(sizes) else 0
    # A small range takes few warps of every core, and not every warp of a few.
    warps = max(min(config.warps, _ceiling(items, config.cores * config.threads)), 1)
    fields = {"warps": warps, "repeats": prod(sizes[1:])} | _rounds(config, items, warps * config.threads)
    if rank > 1:
        x, y, z = _tile(sizes, config.cores * warps * config.threads, config.threads) if items else (1, 1, 0)
        fields |= {"tile_x": divisor(x), "tile_y": divisor(y), "tile_z": z, "round_units": x * y * z}
    return fields


@lru_cache
def _tile(sizes: tuple[int, ...], threads: int, lanes: int) -> tuple[int, int, int]:
    """The box of at most `threads` items that covers the range in the fewest steps, and is widest."""

    def cost(tile: tuple[int, int, int]) -> tuple[float, int]:
        x, y, z = (_ceiling(size, side) for size, side in zip(sizes, tile, strict=True))
        # A warp that spans rows needs more passes of the load-store unit.
        scattered = tile[0] % lanes and tile[0] < sizes[0]
        return x * (y + _LOOP_OVERHEAD / 4) * z * (1 + bool(scattered) / min(tile[0], 4)), -tile[0]

    tiles = []
    for x in range(1, min(sizes[0], threads) + 1):
        y = min(sizes[1], threads // x)
        tiles.append((x, y, min(sizes[2], threads // (x * y))))
    return min(tiles, key=cost)


@dataclass(frozen=True)
class Slots:
    """A core runs `count` groups at once, each on threads and in a window of local memory of its own."""

    count: int
    window_bytes: int
    fields: Fields
    large: bool = False
    #: The offsets in a window at which the contexts lie, or else the room that they take on each stack.
    contexts: range = range(0)
    stack_bytes: int = 0


# A launch is planned when it is queued and again when it starts, and most are like the one before.
@lru_cache
def deal_groups(config: Config, range_: Range, kernel: Kernel, local_bytes: int, alignment: int) -> Slots:
    items = prod(range_.local_size)
    fits = items <= Sizes(config).core_threads and not kernel.by_warps
    choices = [_plain_slots(config, range_, kernel, align(local_bytes, alignment))] if fits else []
    if not fits or (kernel.loops_are_cheap and items > config.threads):
        # A slot that reads part of a line at a time may fetch it twice, which plain slots do not.
        fewest = _ceiling(config.line_bytes // 4, config.threads) if fits and kernel.rank == 1 else 1
        choices += [
            _large_slots(
                config, range_, kernel, warps * config.threads, align(local_bytes, 4), alignment, in_local
            )
            for warps in range(fewest, 2 if kernel.by_warps else config.warps + 1)
            for in_local in (False, True)
        ]
    # If none fits, that with the smallest stack gives the error.
    return min(choices, key=lambda choice: (choice[0], bool(choice[1].contexts), choice[1].stack_bytes))[1]


def _plain_slots(config: Config, range_: Range, kernel: Kernel, window_bytes: int) -> tuple[float, Slots]:
    """Slots with a thread for each item, and an estimate of their time."""
    items = prod(range_.local_size)
    # Groups of up to half a warp share one, each in a segment that the shuffle hardware keeps apart.
    lanes = config.threads if kernel.own_warps else min(1 << (items - 1).bit_length(), config.threads)
    count, fields = _slots(config, range_, align(items, lanes), lanes, window_bytes)
    time = _ceiling(prod(range_.groups), config.cores * count) * (1 + _BARRIER_OVERHEAD)
    return time, Slots(count, window_bytes, fields | {"busy_threads": items})


def _large_slots(
    config: Config,
    range_: Range,
    kernel: Kernel,
    threads: int,
    local_bytes: int,
    alignment: int,
    in_local: bool,
) -> tuple[float, Slots]:
    """Slots of so many threads; and an estimate of their time, which is infinite if they do not fit."""
    row_items = prod(range_.local_size) if kernel.rank == 3 else range_.local_size[kernel.rank - 1]
    rows = prod(range_.local_size) // row_items
    # Neighbouring lanes take neighbours in x, which in two dimensions are in different rows.
    rows_at_once = min(rows, threads) if kernel.rank == 2 else 1
    items_at_once = min(row_items, threads // rows_at_once)
    threads = align(rows_at_once * items_at_once, config.threads)
    row_turns, turns = _ceiling(rows, rows_at_once), _ceiling(row_items, items_at_once)
    size = kernel.context_bytes or 0
    step = size * (threads if in_local else 1)
    contexts = range(local_bytes, local_bytes + in_local * row_turns * turns * step)
    window_bytes, stack_bytes = align(contexts.stop, alignment), (not in_local) * row_turns * turns * step
    count, fields = _slots(config, range_, threads, config.threads, window_bytes)
    fields |= {
        "rows": rows, "row_items": row_items, "rows_at_once": divisor(rows_at_once),
        "items_at_once": items_at_once, "busy_threads": rows_at_once * items_at_once,
        "context_offset": contexts.start,
        "context_spacing": size * in_local, "context_step": step, "context_row_step": turns * step,
    }  # fmt: skip
    fits = not kernel.context_has_arrays and contexts.stop <= config.local_memory_bytes
    fits = fits if in_local else stack_bytes + kernel.private_bytes <= max_stack_bytes(config)
    time = _ceiling(prod(range_.groups), config.cores * count) * row_turns * (turns + _LOOP_OVERHEAD)
    time *= _STACK_PENALTY if stack_bytes else 1
    return time if fits else inf, Slots(count, window_bytes, fields, True, contexts, stack_bytes)


def _slots(config: Config, range_: Range, threads: int, lanes: int, window_bytes: int) -> tuple[int, Fields]:
    """How many groups a core runs at once on so many threads each, and the fields that say so."""
    sizes, groups = Sizes(config), prod(range_.groups)
    count = min(sizes.core_threads // threads, _ceiling(groups, config.cores))
    if window_bytes:
        count = min(count, config.local_memory_bytes // window_bytes)
    count = max(count, 1)
    return count, _rounds(config, groups, count) | {
        "warps": _ceiling(count * threads, config.threads),
        "group_items": prod(range_.local_size),
        "group_threads": divisor(threads),
        "group_warps": _ceiling(threads, config.threads),
        "end_barrier": count if 2 * count <= sizes.barriers else 0,
        "window_bytes": window_bytes,
        "lane_bits": log2(lanes),
        "shuffle_control": (config.threads - lanes) << 12 | (lanes - 1) << 6,
    }
