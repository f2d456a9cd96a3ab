"""One run of the model in the RTL's order. `native/lockstep.h` does the comparing."""

from collections.abc import Callable, Iterable
from ctypes import CDLL, byref, c_bool, c_uint32
from functools import cache
from pathlib import Path

from ...backends.regions import Bounds
from ...backends.simulator.protocol import cxx_header
from ...backends.stacks import StackLayout
from ...config import Sizes
from ...model import tables
from ...model.library import Native, load_library, spans
from ...model.machine import Machine, span_finder
from . import report
from .records import HISTORY, RECORDS, CheckState, Difference, Layout, Problem, WrongByte


@cache
def check_library() -> CDLL:
    own = tables.header(
        tables.constant("HISTORY", HISTORY), tables.enum(Problem), *map(tables.structure, RECORDS)
    )
    headers = {"check_tables.h": own, "protocol.h": cxx_header()}
    return load_library("the lock-step check", Path(__file__).with_name("native"), headers)


class LockStep(Native):
    """The model takes its registers from the `earlier` run. It cannot know the memory that is `undefined`."""

    def __init__(
        self,
        machine: Machine,
        earlier: Machine | None,
        stacks: StackLayout,
        undefined: Iterable[range],
        bounds: Bounds | None,
    ) -> None:
        self.machine, self._bounds = machine, bounds
        self._find = span_finder(bounds.find if bounds else None)
        layout = Layout(*stacks, Sizes(machine.config).bus_bytes)
        super().__init__(
            check_library(), "lockstep", machine, earlier, byref(layout), *spans(undefined), self._find
        )

    def feed(self, words: memoryview) -> None:
        """Takes the probes' records of whole cycles."""
        self.work("feed", words.tobytes(), len(words))

    def compare(self, *, lag: int = 0, final: bool = False, cut_short: bool = False) -> None:
        """Leaves the instructions of the last `lag` cycles for later.

        `final` says that no more records will come; `cut_short`, that a fault or `ecall` explains that.
        """
        found = Difference()
        self.work("compare", lag, final, cut_short, byref(found))
        if found.problem == Problem.OUT_OF_BOUNDS and self._bounds:
            raise report.out_of_bounds(self.machine.memory, found, self._bounds)
        if found.problem:
            raise report.difference(self.machine.memory, found)

    def state(self) -> CheckState:
        state = CheckState()
        self.call("state", byref(state))
        return state

    def note_host_write(self, address: int, size: int) -> None:
        if size:
            self.call("host_wrote", address, address + size - 1)

    def depends_on_order(self, address: int) -> bool:
        """Whether the byte that the run leaves here depends on the order in which the cores wrote."""
        return self.call("depends_on_order", address, returns=c_bool)

    def reconcile(self, read_physical: Callable[[int, int], bytes]) -> list[WrongByte]:
        """Makes the model's memory the RTL's. Returns the bytes that should have been the same."""
        wrong = []
        for first, last in self.records("dirty_spans", c_uint32 * 2):
            wrong += self.records("adopt", WrongByte, first, last, read_physical(first, last + 1 - first))
        return sorted(wrong, key=lambda byte: byte.address)
