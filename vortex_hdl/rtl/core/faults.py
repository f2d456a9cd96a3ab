"""The record of why a core stopped early."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.control import Cause
from ...isa.registers import GLOBAL_POINTER
from ..layouts import FAULT, PC_BITS, Executing, RegisterWrite, Unit
from ..lib.bits import is_one_of


class FaultLog(wiring.Component):
    """Keeps the oldest fault, from the cycle after it is reported; one from `control` takes two.

    Nothing enters stage X once there is a `record`. So a fault that the `memory` system or the `stack` check
    reports later belongs to an older instruction, and replaces one from X or from `control`.
    `failed` leaves out `ecall` and `ebreak`, which set `ended`.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "x": In(Executing(config)),
            "control": In(FAULT),
            "memory": In(FAULT),
            "stack": In(FAULT),
            "disagreement": In(1),
            "disagreement_pc": In(PC_BITS),
            "write": In(RegisterWrite(config)),
            "record": Out(FAULT),
            "failed": Out(1),
            "ended": Out(1),
            "first_disagreement": Out(32),
            "global_pointer": Out(32),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x, record, write = self.x, self.record, self.write

        # With one warp or lane some fields are constant, and must not be written under any condition.
        trap, value = Signal(FAULT), Signal(32)
        m.d.comb += [
            trap.valid.eq(x.valid & (x.needs.unit == Unit.TRAP)),
            trap.cause.eq(x.details.operation),
            trap.value.eq(value),
            trap.pc.eq(x.details.pc),
            trap.warp.eq(x.warp),
            trap.lane.eq(x.leader),
        ]
        with m.Switch(trap.cause):
            with m.Case(Cause.ILLEGAL_CSR):
                m.d.comb += value.eq(x.details.immediate[:12])
            with m.Case(Cause.ILLEGAL_ROUNDING_MODE):
                m.d.comb += value.eq(x.details.funct3)
            with m.Case(Cause.BUS_ERROR):
                m.d.comb += value.eq(Cat(Const(0, 2), x.details.pc))
            with m.Default():
                m.d.comb += value.eq(x.details.immediate)

        # The thread mask unit decides late in its cycle.
        control, control_valid, final = Signal(FAULT, reset_less=True), Signal(), Signal()
        m.d.sync += [control.eq(self.control), control_valid.eq(self.control.valid)]
        with m.If(~final):
            with m.If(self.stack.valid):
                m.d.sync += [record.eq(self.stack), final.eq(1)]
            with m.Elif(self.memory.valid):
                m.d.sync += [record.eq(self.memory), final.eq(1)]
            with m.Elif(~record.valid & control_valid):
                m.d.sync += record.eq(control)
            with m.Elif(~record.valid & trap.valid):
                m.d.sync += record.eq(trap)
        m.d.comb += [
            self.ended.eq(is_one_of(record.cause, Cause.ECALL, Cause.EBREAK)),
            self.failed.eq(record.valid & ~self.ended),
        ]

        with m.If(self.disagreement & ~self.first_disagreement[0]):
            m.d.sync += self.first_disagreement.eq(Cat(Const(1, 2), self.disagreement_pc))
        with m.If(write.valid & (write.warp == 0) & (write.register == GLOBAL_POINTER) & write.mask[0]):
            m.d.sync += self.global_pointer.eq(write.data[0])
        return m
