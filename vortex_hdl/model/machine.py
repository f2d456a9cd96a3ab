"""One run of the whole GPU."""

from collections.abc import Callable, Sequence
from ctypes import byref, c_uint32, c_uint64
from typing import Any, NamedTuple

from ..config import Config, Sizes
from .library import Native, model_library, spans
from .memory import Memory
from .records import FindSpan, Halt, LiveWarp, MachineState, Printed, Settings

#: Takes an access's address and size, and gives a range within bounds that holds it, if there is one.
Find = Callable[[int, int], range | None]


class Stacks(NamedTuple):
    top: int
    stride: int


class Machine(Native):
    """`unmapped` addresses answer with a bus error. A store that `find` has no range for stops the run."""

    def __init__(
        self,
        config: Config,
        memory: Memory,
        *,
        start_address: int,
        argument: int = 0,
        checked_stacks: Stacks | None = None,
        unmapped: Sequence[range] = (),
        find: Find | None = None,
    ) -> None:
        self.config, self.memory, sizes = config, memory, Sizes(config)
        self._settings = Settings(
            config.cores, config.warps, config.threads, config.local_memory_bytes, sizes.barriers,
            sizes.ipdom_depth, sizes.matrix_unit, start_address, argument, checked_stacks is not None,
            *(checked_stacks or (0, 0)), span_finder(find),
        )  # fmt: skip
        super().__init__(model_library(), "machine", byref(self._settings), memory, *spans(unmapped))

    def run(self, instructions: int) -> None:
        """Executes that many warp instructions, or until no warp can, or until an observer pauses it."""
        self.work("run", c_uint64(instructions))

    def state(self) -> MachineState:
        state = MachineState()
        self.call("state", byref(state))
        return state

    def take_console(self) -> list[Printed]:
        return self.records("take_console", Printed)

    def halts(self) -> list[Halt]:
        return self.records("halts", Halt)

    def live_warps(self) -> list[LiveWarp]:
        return self.records("live_warps", LiveWarp)

    def next_warp(self) -> LiveWarp | None:
        """The warp that `run` would go on with."""
        return next(iter(self.records("next_warp", LiveWarp)), None)

    def disagreements(self) -> list[int]:
        return self.records("disagreements", c_uint32)


def span_finder(find: Find | None) -> Any:
    """`find` as C++ calls it. It lasts only as long as the result is kept."""
    if find is None:
        return FindSpan()

    def find_span(address: int, size: int, first: Any, last: Any) -> bool:
        if span := find(address, size):
            first[0], last[0] = span[0], span[-1]
        return bool(span)

    return FindSpan(find_span)
