"""Stages A and R: reading an issued instruction's operands."""

from typing import Any

from amaranth import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa.control import Cause
from ..layouts import DETAILS, NEEDS, Executing, InFlight, RegisterWrite, Unit
from ..lib.bits import index_of, lowest, pick, wire
from .issue import Slot
from .registers import SOURCE, LaneRegisters


class Operands(wiring.Component):
    """Holds the register files, and carries each instruction from stage A to stage X. It never stalls.

    `mask` is that of the slot's warp. For the instruction in R, `funct3` is its field with any rounding mode
    resolved, and a `trap` turns it into one that only faults. `cancel` empties stage X.
    `fresh` are the ALU's results in X, and `writing` the same a cycle later. A warp's mask cannot change
    while a result is being forwarded, so all lanes take their operands from the same place.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "slot": In(Slot(config)),
            "mask": In(config.threads),
            "r": Out(InFlight(config)),
            "funct3": In(3),
            "trap": In(Cause),
            "cancel": In(1),
            "x": Out(Executing(config)),
            "fresh": In(32).array(config.threads),
            "writing": In(32).array(config.threads),
            "written": Out(32).array(config.threads),
            "integer_write": In(RegisterWrite(config)),
            "float_write": In(RegisterWrite(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._advance(m)
        slot, x = self.slot, self.x
        sources = self._choose_sources(m)
        for index in range(self._config.threads):
            m.submodules[f"lane{index}"] = lane = LaneRegisters(self._config)
            for port in range(3):
                m.d.comb += [
                    lane.addresses[port].eq(Cat(slot.needs.sources[port].index, slot.warp)),
                    lane.sources[port].eq(sources[port]),
                    (x.a, x.b, x.c)[port][index].eq(lane.operands[port]),
                ]
            for file, write in (("integer", self.integer_write), ("float", self.float_write)):
                m.d.comb += [
                    getattr(lane, f"{file}_enable").eq(write.valid & write.mask[index]),
                    getattr(lane, f"{file}_address").eq(Cat(write.register, write.warp)),
                    getattr(lane, f"{file}_data").eq(write.data[index]),
                ]
            m.d.comb += [
                lane.immediate.eq(slot.details.immediate),
                lane.fresh.eq(self.fresh[index]),
                lane.writing.eq(self.writing[index]),
                self.written[index].eq(lane.written),
            ]
        m.d.comb += [x.first.eq(pick(x.leader, x.a)), x.second.eq(pick(x.leader, x.b))]
        return m

    def _advance(self, m: Module) -> None:
        slot, r, x = self.slot, self.r, self.x
        r_needs, x_needs = Signal(NEEDS, reset_less=True), Signal(NEEDS, reset_less=True)
        x_details, x_valid = Signal(DETAILS, reset_less=True), Signal()
        m.d.sync += [
            r.valid.eq(slot.valid),
            r.warp.eq(slot.warp),
            r.mask.eq(self.mask),
            r_needs.eq(slot.needs),
            x_valid.eq(r.valid),
            x.warp.eq(r.warp),
            x.mask.eq(r.mask),
            x.leader.eq(index_of(lowest(m, r.mask))),
            x_needs.eq(r_needs),
            x_details.eq(slot.details),
            x_details.funct3.eq(self.funct3),
        ]
        with m.If(self.trap != Cause.NONE):
            m.d.sync += [x_needs.unit.eq(Unit.TRAP), x_details.operation.eq(self.trap)]
        m.d.comb += [
            r.needs.eq(r_needs),
            r.details.eq(slot.details),
            x.valid.eq(x_valid & ~self.cancel),
            x.needs.eq(x_needs),
            x.details.eq(x_details),
        ]

    def _choose_sources(self, m: Module) -> list[Any]:
        """Decides in stage A where each operand will be when the instruction is in R."""
        slot = self.slot
        # The warp and register that the ALU's results in R, X and the write stage belong to.
        producers = [Signal(1 + 5 + log2(self._config.warps), name=f"producer{age}") for age in range(3)]
        produces = slot.valid & (slot.needs.unit == Unit.ALU) & slot.needs.target.index.any()
        m.d.sync += producers[0].eq(Cat(produces, slot.needs.target.index, slot.warp))
        m.d.sync += [producers[age].eq(producers[age - 1]) for age in (1, 2)]

        sources = []
        for port, register in enumerate(slot.needs.sources):
            wanted = Cat(Const(1), register.index, slot.warp)
            ahead: list[Value] = [Const(0)] * 3
            if self._config.forwarding and port < 2:
                ahead = [wire(m, ~register.is_float & (wanted == item), "ahead") for item in producers]
            source = Signal(SOURCE, name=f"source{port}", reset_less=True)
            m.d.sync += [
                source.integer.eq(~register.is_float & register.index.any() & ~Cat(ahead).any()),
                source.float.eq(register.is_float),
                source.immediate.eq(slot.needs.takes_immediate),
                source.fresh.eq(ahead[0]),
                source.writing.eq(ahead[1] & ~ahead[0]),
                source.written.eq(ahead[2] & ~ahead[1] & ~ahead[0]),
            ]
            sources.append(source)
        return sources
