"""The range of a launch: checked, in three dimensions, and with a local size chosen if none was given."""

import operator
from math import prod
from typing import Any, NamedTuple

from ...compiler.opencl import Kernel
from ...config import Config, Sizes
from .limits import MAX_GROUP_SIZE, MAX_ITEMS, LaunchError, max_group_size

Triple = tuple[int, ...]


class Range(NamedTuple):
    dimensions: int
    offset: Triple
    global_size: Triple
    local_size: Triple

    @property
    def groups(self) -> Triple:
        return tuple(map(operator.floordiv, self.global_size, self.local_size))


def checked_range(config: Config, kernel: Kernel, global_size: Any, local_size: Any, offset: Any) -> Range:
    sizes = _numbers("global_size", global_size, "CL_INVALID_GLOBAL_WORK_SIZE")
    dimensions = len(sizes)
    if not 1 <= dimensions <= 3:
        raise LaunchError(f"A range has 1 to 3 dimensions, not {dimensions}", "CL_INVALID_WORK_DIMENSION")
    if prod(max(size, 1) for size in sizes) > MAX_ITEMS:
        raise LaunchError(
            f"A range has at most {MAX_ITEMS:,} work-items, and global_size is {_shown(sizes)}",
            "CL_INVALID_GLOBAL_WORK_SIZE",
        )
    sizes = (*sizes, 1, 1)[:3]

    def triple(name: str, value: Any, filler: int, code: str) -> Triple:
        numbers = _numbers(name, value, code)
        if len(numbers) != dimensions:
            raise LaunchError(
                f"{name} must have {dimensions} dimensions as global_size has, not {value!r}", code
            )
        return (*numbers, filler, filler)[:3]

    offsets = (0, 0, 0) if offset is None else triple("offset", offset, 0, "CL_INVALID_GLOBAL_OFFSET")
    if any(start + size > 1 << 32 for start, size in zip(offsets, sizes, strict=True)):
        raise LaunchError(f"With offset {offset!r}, global ids exceed 32 bits", "CL_INVALID_GLOBAL_OFFSET")
    if local_size is None:
        group = kernel.required_group_size or _chosen(config, sizes)
    else:
        group = triple("local_size", local_size, 1, "CL_INVALID_WORK_GROUP_SIZE")
    _check_group(config, kernel, sizes, group, dimensions)
    return Range(dimensions, offsets, sizes, group)


def _check_group(config: Config, kernel: Kernel, sizes: Triple, group: Triple, dimensions: int) -> None:
    shown, code = _shown(group[:dimensions]), "CL_INVALID_WORK_GROUP_SIZE"
    required, largest = kernel.required_group_size, max_group_size(config, kernel)
    if required and group != required:
        raise LaunchError(f"Kernel {kernel.name} requires groups of {_shown(required)}, not {shown}", code)
    if not 1 <= prod(group) <= largest:
        stack = kernel.context_bytes or 0
        cause = "it is recursive" if kernel.recursive else f"each needs {stack:,} bytes of stack"
        reason = "" if largest == MAX_GROUP_SIZE else f", since {cause}"
        # OpenCL has an error of its own for a single dimension that is too long.
        raise LaunchError(
            f"A group of kernel {kernel.name} has 1 to {largest:,} work-items{reason}, "
            f"and local_size is {shown}",
            "CL_INVALID_WORK_ITEM_SIZE" if max(group) > MAX_GROUP_SIZE else code,
        )
    if any(size % step for size, step in zip(sizes, group, strict=True)):
        raise LaunchError(
            f"Groups of {shown} do not divide a range of {_shown(sizes[:dimensions])}; round the range up, "
            "or leave the local size to the device",
            code,
        )


def _chosen(config: Config, sizes: Triple) -> Triple:
    """The largest group that divides the range and fits in a core, x first."""
    room, group = min(Sizes(config).core_threads, MAX_GROUP_SIZE), []
    for size in sizes:
        group.append(next(step for step in range(room, 0, -1) if size % step == 0))
        room //= group[-1]
    return tuple(group)


def _numbers(name: str, value: Any, code: str) -> Triple:
    try:
        items = list(value)
    except TypeError:
        items = [value]
    try:
        numbers = tuple(map(operator.index, items))
        if not isinstance(value, bytes) and all(number >= 0 for number in numbers):
            return numbers
    except TypeError:
        pass
    raise LaunchError(f"{name} must be a whole number from 0 up, or a tuple of them, not {value!r}", code)


def _shown(sizes: Triple) -> str:
    return " x ".join(map(str, sizes))
