"""Where the results of a unit of fixed latency are going."""

from typing import Any

from amaranth import Module, Signal, Value

from ...config import Config, Sizes, log2
from ..lanes.ports import Destination
from ..layouts import destination_of, is_stack_pointer
from ..lib.bits import gate, one_hot, wire

#: Cycles from issue to stage X.
_ISSUE_TO_EXECUTE = 3


class ResultsInFlight:
    """Adds to `m` a shift register beside the unit's lanes, for each instruction that `starts` in stage `x`.

    `reserves_integer_port` has a bit for the slice, if any, in which an integer instruction issued now would
    want the write port in the same cycle as one of these results. One for `sp` reserves the ports of all
    slices, which share the stack check.
    """

    def __init__(self, m: Module, config: Config, x: Any, starts: Value, latency: int) -> None:
        layout, starts = Destination(config), wire(m, starts, "starts")
        later = Signal(latency)
        self._valid = [starts, *later]
        self._destinations = [layout(wire(m, destination_of(config, x), "destination0"))]
        m.d.sync += later.eq(later << 1 | starts)
        for age in range(1, latency + 1):
            self._destinations.append(Signal(layout, name=f"destination{age}", reset_less=True))
            m.d.sync += self._destinations[age].eq(self._destinations[age - 1])
        self.busy = later.any()

        valid, rival = self.at(latency - 1 - _ISSUE_TO_EXECUTE)
        slices = Sizes(config).slices
        its_slice = one_hot(rival.warp[: log2(slices)], slices)
        its_slice |= is_stack_pointer(rival.register).replicate(slices)
        self.reserves_integer_port = gate(valid & ~rival.register.is_float, its_slice)

    def at(self, age: int) -> tuple[Value, Any]:
        """Whether an instruction was in stage X that many cycles ago, and its Destination."""
        return self._valid[age], self._destinations[age]
