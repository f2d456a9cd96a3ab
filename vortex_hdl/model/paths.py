"""Automatic reconvergence, as `docs/divergence.md` defines it."""

from ..isa.reconvergence import BASE_DEPTH, DEPTH_BITS, YIELD_INTERVAL

#: Minus the call depth, and the PC: of two places, the smaller runs first.
Place = tuple[int, int]


def _add(group: dict[Place, int], place: Place, mask: int) -> None:
    group[place] = group.get(place, 0) | mask


def _move(source: dict[Place, int], target: dict[Place, int]) -> None:
    for place, mask in source.items():
        _add(target, place, mask)
    source.clear()


class Paths:
    """The live lanes of a warp that are not on its current path, as masks by place."""

    def __init__(self) -> None:
        self.runnable: dict[Place, int] = {}
        self.yielded: dict[Place, int] = {}
        self.synced: dict[Place, int] = {}
        self.dropped = 0
        #: The call depth of the current path.
        self.depth = BASE_DEPTH
        self.loop_count = 0
        self.did_atomic = False

    def add(self, pc: int, mask: int, depth_change: int = 0) -> None:
        """Makes lanes of the current path runnable at `pc`."""
        if mask:
            _add(self.runnable, (-((self.depth + depth_change) % (1 << DEPTH_BITS)), pc), mask)

    def add_synced(self, pc: int, mask: int) -> None:
        _add(self.synced, (-self.depth, pc), mask)

    def add_yielded(self, pc: int, mask: int) -> None:
        _add(self.yielded, (-self.depth, pc), mask)

    def back_edge(self, pc: int, mask: int, *, directed: bool = False) -> None:
        """Sends lanes back to `pc`. The rest of the current path must have been added already."""
        if directed or not (self.runnable or self.yielded):
            self.loop_count = 0
            self.add(pc, mask)
        elif self.did_atomic or self.yielded or self.loop_count == YIELD_INTERVAL - 1:
            self.loop_count = 0
            self.add_yielded(pc, mask)
        else:
            self.loop_count += 1
            self.add(pc, mask)
        self.did_atomic = False

    def forget_yields(self) -> None:
        _move(self.yielded, self.runnable)

    def release_synced(self) -> None:
        _move(self.synced, self.runnable)

    def clear(self) -> None:
        """Ends every lane that is not on the current path."""
        self.runnable.clear()
        self.yielded.clear()
        self.synced.clear()
        self.dropped = 0
        self.depth = BASE_DEPTH

    def take(self) -> tuple[int, int] | None:
        """Removes the path that runs next, and returns its PC and mask. None if no lane is runnable."""
        if not self.runnable:
            self.forget_yields()
            if not self.runnable:
                return None
        place = min(self.runnable)
        mask = self.runnable.pop(place)
        self.depth = -place[0] if self.runnable or self.yielded or self.synced else BASE_DEPTH
        return place[1], mask
