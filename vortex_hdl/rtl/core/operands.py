"""Stages A and R: reading an issued instruction's operands."""

from typing import Any

from amaranth import Cat, Const, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from ..layouts import NEEDS, Reading, RegisterWrite, SliceWarps, Unit, pipes_of
from ..lib.bits import gate, pick, wire
from ..lib.records import record
from .issue import Slot
from .registers import SOURCE, LaneRegisters


class Operands(wiring.Component):
    """Holds a slice's register files, and carries each instruction from stage A to stage R. It never stalls.

    `masks` are those of the slice's warps. `fresh` are the ALU's results in X, and `writing` the same a cycle
    later. A warp's mask cannot change while a result is being forwarded, so all lanes take their operands
    from the same place.
    """

    def __init__(self, warps: SliceWarps) -> None:
        self._warps, config = warps, warps.core
        super().__init__({
            "slot": In(Slot(warps.config)),
            "masks": In(config.threads).array(warps.config.warps),
            "r": Out(Reading(config)),
            "fresh": In(32).array(config.threads),
            "writing": In(32).array(config.threads),
            "written": Out(32).array(config.threads),
            "integer_write": In(RegisterWrite(config)),
            "float_write": In(RegisterWrite(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        warps, slot, r = self._warps, self.slot, self.r
        self._advance(m)
        sources = self._choose_sources(m)
        for index in range(warps.config.threads):
            m.submodules[f"lane{index}"] = lane = LaneRegisters(warps.config)
            for port in range(3):
                m.d.comb += [
                    lane.addresses[port].eq(Cat(slot.needs.sources[port].index, slot.warp)),
                    lane.sources[port].eq(sources[port]),
                ]
            for file, write in (("integer", self.integer_write), ("float", self.float_write)):
                m.d.comb += [
                    getattr(lane, f"{file}_enable").eq(write.valid & write.mask[index]),
                    getattr(lane, f"{file}_address").eq(Cat(write.register, warps.inner(write.warp))),
                    getattr(lane, f"{file}_data").eq(write.data[index]),
                ]
            m.d.comb += [
                lane.immediate.eq(slot.details.immediate),
                lane.fresh.eq(self.fresh[index]),
                lane.writing.eq(self.writing[index]),
                self.written[index].eq(lane.written),
                r.a[index].eq(lane.a),
                r.b[index].eq(lane.b),
                r.c[index].eq(lane.c),
                r.comparands[index].eq(lane.comparand),
            ]
        return m

    def _advance(self, m: Module) -> None:
        slot, r = self.slot, self.r
        needs, warp = Signal(NEEDS, reset_less=True), Signal.like(slot.warp)
        m.d.sync += [
            r.valid.eq(slot.valid),
            r.mask.eq(pick(slot.warp, self.masks)),
            r.pipes.eq(gate(slot.valid, pipes_of(slot.needs))),
            needs.eq(slot.needs),
            warp.eq(slot.warp),
        ]
        m.d.comb += [r.warp.eq(self._warps.outer(warp)), r.needs.eq(needs), r.details.eq(slot.details)]

    def _choose_sources(self, m: Module) -> list[Any]:
        """Decides in stage A where each operand will be when the instruction is in R."""
        config, slot = self._warps.config, self.slot
        # The warp and register that the ALU's results in R, X and the write stage belong to.
        layout = data.StructLayout({"valid": 1, "index": 5, "warp": log2(config.warps)})
        producers = [Signal(layout, name=f"producer{age}") for age in range(3)]
        target = slot.needs.target.index
        produces = slot.valid & (slot.needs.unit == Unit.ALU) & target.any()
        m.d.sync += producers[0].eq(record(layout, valid=produces, index=target, warp=slot.warp))
        m.d.sync += [producers[age].eq(producers[age - 1]) for age in (1, 2)]

        sources = []
        for port, register in enumerate(slot.needs.sources):
            wanted = record(layout, valid=1, index=register.index, warp=slot.warp)
            ahead: list[Value] = [Const(0)] * 3
            if config.forwarding and port < 2:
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
