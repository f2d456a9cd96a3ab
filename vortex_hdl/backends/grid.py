"""The range of a launch, and the names that messages give to its work-items."""

from typing import NamedTuple

from ..config import Config

Triple = tuple[int, ...]


class Grid(NamedTuple):
    dimensions: int
    offset: Triple
    groups: Triple
    local_size: Triple

    def coordinates(self, group: int, index: int) -> tuple[Triple, Triple, Triple, Triple]:
        """CUDA's threadIdx, blockIdx, blockDim and gridDim, from the numbers that hints give an item."""
        local_id, group_id = _unravelled(index, self.local_size), _unravelled(group, self.groups)
        return local_id, group_id, self.local_size, self.groups

    def ids(self, group: int, index: int) -> tuple[str, str, str]:
        """The global, local and group id of an item, from the numbers that hints give it."""
        local_id, group_id, *_ = self.coordinates(group, index)
        parts = zip(self.offset, group_id, self.local_size, local_id, strict=True)
        global_id = tuple(offset + number * size + within for offset, number, size, within in parts)
        return self._text(global_id), self._text(local_id), self._text(group_id)

    def _text(self, ids: Triple) -> str:
        return str(ids[0]) if self.dimensions == 1 else f"({','.join(map(str, ids[: self.dimensions]))})"


def thread_name(config: Config, thread: int, grid: Grid | None, item: tuple[int, int] | None) -> str:
    """`item` is the group and the index that the thread plays. A C program has such items, and no grid."""
    if item and grid:
        return "work-item {} (local id {} in group {})".format(*grid.ids(*item))
    if item:
        return f"thread {item[1]} of block {item[0]}"
    warp, lane = divmod(thread, config.threads)
    return f"core {warp // config.warps}, warp {warp % config.warps}, lane {lane}"


def _unravelled(number: int, sizes: Triple) -> Triple:
    return number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])
