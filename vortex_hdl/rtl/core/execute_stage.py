"""The registers between stages R and X."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.control import Cause
from ..lanes.datapath import delayed
from ..layouts import DETAILS, NEEDS, OPERANDS, Executing, Reading, Unit
from ..lib.bits import index_of, lowest, pick


def show(m: Module, stage: Any, *ports: Any) -> None:
    """Joins a stage to units that need its instruction, but not the operands."""
    for name in ports[0].signature.members:
        m.d.comb += [getattr(port, name).eq(getattr(stage, name)) for port in ports]


class Rounding(wiring.Signature):
    """For the instruction in R: its `funct3` with any rounding mode resolved, or a `trap` for a bad one."""

    def __init__(self) -> None:
        super().__init__({"funct3": Out(3), "trap": Out(Cause)})


class ExecuteStage(wiring.Component):
    """Carries an instruction from stage R to stage X, unless its warp is among those `squashing`.

    `cancel` empties stage X at once. A stage that feeds floating-point units `rounds`, and has that port.
    """

    def __init__(self, config: Config, *, rounds: bool = False) -> None:
        self._rounds = rounds
        super().__init__({
            "r": In(Reading(config)),
            "squashing": In(config.warps),
            "cancel": In(1),
            "x": Out(Executing(config)),
            **({"rounding": In(Rounding())} if rounds else {}),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x = self.r, self.x
        valid, needs, details = Signal(), Signal(NEEDS, reset_less=True), Signal(DETAILS, reset_less=True)
        m.d.sync += [
            valid.eq(r.valid & ~self.squashing.bit_select(r.warp, 1)),
            x.warp.eq(r.warp),
            x.mask.eq(r.mask),
            x.leader.eq(index_of(lowest(m, r.mask))),
            needs.eq(r.needs),
            details.eq(r.details),
        ]
        if self._rounds:
            m.d.sync += details.funct3.eq(self.rounding.funct3)
            with m.If(self.rounding.trap != Cause.NONE):
                m.d.sync += [needs.unit.eq(Unit.TRAP), details.operation.eq(self.rounding.trap)]
        for name in OPERANDS:
            for lane, (word, operand) in enumerate(zip(getattr(r, name), getattr(x, name), strict=True)):
                m.d.comb += operand.eq(delayed(m, f"{name}{lane}", word))
        m.d.comb += [
            x.valid.eq(valid & ~self.cancel),
            x.needs.eq(needs),
            x.details.eq(details),
            x.first.eq(pick(x.leader, x.a)),
            x.second.eq(pick(x.leader, x.b)),
        ]
        return m
