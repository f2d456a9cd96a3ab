"""Finding out why a slice issued nothing in a cycle."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.control import Counter
from ..layouts import FLOAT_UNITS, MATRIX_UNITS, PC_BITS, Unit
from ..lib.bits import above, index_of, lowest, next_in_turn, select, wire
from ..lib.ram import Ram
from .issue import OBSTACLE, Slot

_BY_UNIT = {
    Counter.STALL_BRANCH: (Unit.BRANCH,),
    Counter.STALL_FPU: FLOAT_UNITS,
    Counter.STALL_DIVIDER: (Unit.DIVIDE, Unit.FLOAT_DIVIDE, Unit.SQUARE_ROOT),
}
_MATRIX = {Counter.STALL_MATRIX: MATRIX_UNITS}


class StallAnalysis(wiring.Component):
    """Has each empty issue slot describe one runnable warp, in turn, and names what kept that warp back.

    `cause` and `pc` belong to the slot in stage X. While the GPU is not `running` the slots describe the
    `selected` warp, which is how the host learns its PC. `fetch_pc` is that of the warp in stage R.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "running": In(1),
            "halted": In(1),
            "selected": In(log2(config.warps)),
            "live": In(config.warps),
            "runnable": In(config.warps),
            "viewed_warp": Out(log2(config.warps)),
            "slot": In(Slot(config)),
            "fetch_pc": In(PC_BITS),
            "missing": In(1),
            "replaying": In(1),
            "cause": Out(Counter, init=Counter.STALL_NO_WARP),
            "pc": Out(PC_BITS),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, slot, needs = self._config, self.slot, self.slot.needs
        preferred = Signal(config.warps)
        chosen = next_in_turn(m, self.runnable, preferred)
        m.d.sync += self.viewed_warp.eq(Mux(self.running, index_of(chosen), self.selected))
        with m.If(~slot.valid):
            m.d.sync += preferred.eq(above(m, chosen))

        # The unit that each pending register waits for.
        m.submodules.owners = owners = Ram(Unit, 64 * config.warps)
        awaited = select(lowest(m, slot.obstacle.hazards), [*needs.sources, needs.target])
        obstacle, own_unit, issued = (
            Signal(OBSTACLE, reset_less=True),
            Signal(Unit, reset_less=True),
            Signal(),
        )
        m.d.sync += [obstacle.eq(slot.obstacle), own_unit.eq(needs.unit), issued.eq(slot.valid)]
        m.d.comb += [
            owners.write_enable.eq(slot.valid & needs.marks),
            owners.write_address.eq(Cat(needs.target, slot.warp)),
            owners.write_data.eq(needs.unit),
            owners.read_address.eq(Cat(awaited, slot.warp)),
        ]

        unit = wire(m, Mux(obstacle.hazards.any(), owners.read_data, own_unit), "unit")
        m.d.sync += self.pc.eq(Mux(obstacle.empty, self.fetch_pc, slot.details.pc))
        with m.If(self.halted | ~self.live.any()):
            m.d.sync += self.cause.eq(Counter.STALL_NO_WARP)
        with m.Elif(~self.runnable.any()):
            m.d.sync += self.cause.eq(Counter.STALL_BARRIER)
        # What has issued counts as a stall only if it is squashed.
        with m.Elif(obstacle.held | issued):
            m.d.sync += self.cause.eq(Counter.STALL_BRANCH)
        with m.Elif(obstacle.empty):
            m.d.sync += self.cause.eq(Counter.STALL_FETCH)
        with m.Else(), m.Switch(unit):
            for cause, units in (_BY_UNIT | (_MATRIX if Sizes(config).matrix_unit else {})).items():
                with m.Case(*(item.value for item in units)):
                    m.d.sync += self.cause.eq(cause)
            with m.Case(Unit.MEMORY.value, Unit.ATOMIC.value):
                other = Mux(self.replaying, Counter.STALL_BANK_CONFLICT, Counter.STALL_LOAD_STORE)
                m.d.sync += self.cause.eq(Mux(self.missing, Counter.STALL_CACHE_MISS, other))
            with m.Default():
                m.d.sync += self.cause.eq(Counter.STALL_ALU)
        return m
