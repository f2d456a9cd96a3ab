"""The core's side of the load-store unit."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import MemoryOp
from ..layouts import MEMORY_UNITS, Executing, Unit, destination_of, units_of
from ..lib.bits import any_of, gate, is_one_of, one_hot, wire
from ..memory.ports import AccessPort, Kind


class AccessMaker(wiring.Component):
    """Turns the memory instruction in stage X into an access, and keeps issue from making too many.

    `issued` has a bit for the Unit of each instruction in stage A. `full` says that one issued now might find
    no place in the queue. `remasked` has the warps whose thread mask has changed: their next atomic is told,
    since that ends a reservation. `atomics` has the warp that executes one.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "issued": In(len(units_of(config))),
            "x": In(Executing(config)),
            "remasked": In(config.warps),
            "accesses": Out(AccessPort(config)),
            "full": Out(1),
            "atomics": Out(config.warps),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, x, accesses = self._config, self.x, self.accesses
        depth = config.load_store_queue_depth

        # An instruction is counted two cycles after it issues, so one place is kept spare.
        outstanding, retired = Signal(range(depth + 1)), Signal()
        issued = wire(m, any_of(self.issued[unit.value] for unit in MEMORY_UNITS), "issued")
        in_r_and_x, squashed = Signal(2), Signal()
        m.d.sync += [in_r_and_x.eq(in_r_and_x << 1 | issued), squashed.eq(in_r_and_x[1] & ~accesses.valid)]
        count = wire(m, (outstanding - (retired + squashed) + issued)[: len(outstanding)], "count")
        m.d.sync += [retired.eq(accesses.retired), outstanding.eq(count), self.full.eq(count >= depth - 1)]

        changed = Signal(config.warps)
        is_atomic = wire(m, x.needs.unit == Unit.ATOMIC, "is_atomic")
        m.d.comb += self.atomics.eq(gate(x.valid & is_atomic, one_hot(x.warp, config.warps)))
        m.d.sync += changed.eq(changed & ~self.atomics | self.remasked)

        access, operation = accesses.payload, x.details.operation
        kind = Mux(operation == MemoryOp.STORE.value, Kind.STORE, Kind.LOAD)
        m.d.comb += [
            accesses.valid.eq(x.valid & is_one_of(x.needs.unit, *MEMORY_UNITS)),
            access.pc.eq(x.details.pc),
            access.kind.eq(
                Mux(is_atomic, Kind.ATOMIC, Mux(operation == MemoryOp.FENCE.value, Kind.FENCE, kind))
            ),
            access.size.eq(x.details.funct3[:2]),
            access.unsigned.eq(x.details.funct3[2]),
            access.atomic.eq(operation),
            access.path_changed.eq(changed.bit_select(x.warp, 1)),
            access.destination.eq(destination_of(config, x)),
        ]
        for lane in range(config.threads):
            m.d.comb += [
                accesses.addresses[lane].eq(x.a[lane] + x.details.immediate[:12].as_signed()),
                accesses.operands[lane].eq(x.b[lane]),
                accesses.comparands[lane].eq(x.comparands[lane]),
            ]
        return m
