"""The core's side of the load-store unit."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import MemoryOp
from ..layouts import Executing, Unit, destination_of
from ..lib.bits import any_of, gate, is_one_of, one_hot, wire
from ..memory.load_store import AccessPort
from ..memory.ports import Kind
from .issue import Slot

_UNITS = (Unit.MEMORY, Unit.ATOMIC)


class AccessMaker(wiring.Component):
    """Turns the memory instruction in stage X into an access, and keeps issue from making too many.

    `full` says that one issued now might find no place in the queue. `remasked` has the warps whose thread
    mask has changed: their next atomic is told, since that ends a reservation.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "slot": In(Slot(config)),
            "x": In(Executing(config)),
            "remasked": In(config.warps),
            "accesses": Out(AccessPort(config)),
            "full": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, x, accesses = self._config, self.x, self.accesses
        depth = config.load_store_queue_depth

        # An instruction is counted two cycles after it issues, so one place is kept spare.
        outstanding, retired = Signal(range(depth + 1)), Signal()
        issued = any_of(self.slot.units[unit.value] for unit in _UNITS)
        count = wire(m, (outstanding + issued - retired)[: len(outstanding)], "count")
        m.d.sync += [retired.eq(accesses.retired), outstanding.eq(count), self.full.eq(count >= depth - 1)]

        changed = Signal(config.warps)
        is_atomic = wire(m, x.needs.unit == Unit.ATOMIC, "is_atomic")
        told = gate(x.valid & is_atomic, one_hot(x.warp, config.warps))
        m.d.sync += changed.eq(changed & ~told | self.remasked)

        access, operation = accesses.payload, x.details.operation
        kind = Mux(operation == MemoryOp.STORE.value, Kind.STORE, Kind.LOAD)
        m.d.comb += [
            accesses.valid.eq(x.valid & is_one_of(x.needs.unit, *_UNITS)),
            access.pc.eq(x.details.pc),
            access.kind.eq(
                Mux(is_atomic, Kind.ATOMIC, Mux(operation == MemoryOp.FENCE.value, Kind.FENCE, kind))
            ),
            access.size.eq(x.details.funct3[:2]),
            access.unsigned.eq(x.details.funct3[2]),
            access.atomic.eq(operation),
            access.path_changed.eq(changed.bit_select(x.warp, 1)),
            access.destination.eq(destination_of(x)),
        ]
        for lane in range(config.threads):
            m.d.comb += [
                accesses.addresses[lane].eq(x.a[lane] + x.details.immediate[:12].as_signed()),
                accesses.operands[lane].eq(x.b[lane]),
                accesses.comparands[lane].eq(x.c[lane]),
            ]
        return m
