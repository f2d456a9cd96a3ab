"""What the host can learn of a core."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.control import Counter, Register
from ..layouts import FAULT, PC_BITS
from ..lib.bits import gate, pick
from .counters import COUNTER_BITS, EventCounters
from .warps import WarpView

#: The counters that programs can read too, and that therefore count in the CSR file.
_INSTRUCTION_COUNTERS = (Counter.WARP_INSTRUCTIONS, Counter.THREAD_INSTRUCTIONS)


class CoreStatus(wiring.Component):
    """The control registers that describe one core. `value` is that of `register`, in the same cycle.

    `selected` is the warp or counter. `events` feed the counters that follow those of `instructions`, each
    with as many bits as `sources` says. `pc` and `mask` are those of the selected warp.
    """

    def __init__(self, config: Config, sources: Sequence[int]) -> None:
        self._sources = sources
        super().__init__({
            "register": In(8),
            "selected": In(8),
            "value": Out(32),
            "events": In(max(sources, default=0)).array(len(sources)),
            "instructions": In(COUNTER_BITS).array(len(_INSTRUCTION_COUNTERS)),
            "fault": In(FAULT),
            "global_pointer": In(32),
            "disagreement": In(32),
            "view": In(WarpView(config)),
            "pc": In(PC_BITS),
            "mask": In(config.threads),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        skipped = len(_INSTRUCTION_COUNTERS)
        m.d.comb += self.view.warp.eq(self.selected)
        count = Signal(64)
        if self._sources:
            m.submodules.counters = counters = EventCounters(self._sources)
            m.d.comb += [port.eq(event) for port, event in zip(counters.events, self.events, strict=True)]
            m.d.comb += [
                counters.selected.eq(self.selected - skipped),
                count.eq(gate(self.selected < skipped + len(self.events), counters.value)),
            ]
        with m.If(self.selected < skipped):
            m.d.comb += count.eq(pick(self.selected, self.instructions))

        wait, pc = Signal.like(self.view.wait), Signal(PC_BITS, reset_less=True)
        m.d.sync += [wait.eq(self.view.wait), pc.eq(Mux(self.view.at_request, self.view.pc, self.pc))]
        registers = {
            Register.CAUSE: self.fault.cause,
            Register.CAUSE_PC: Cat(Const(0, 2), self.fault.pc),
            Register.CAUSE_THREAD: self.fault.warp << 8 | self.fault.lane,
            Register.CAUSE_VALUE: self.fault.value,
            Register.GLOBAL_POINTER: self.global_pointer,
            Register.DISAGREEMENT_PC: self.disagreement,
            Register.COUNTER: count[:32],
            Register.COUNTER_HIGH: count[32:],
            Register.WARP_WAIT: wait,
            Register.WARP_PC: Cat(Const(0, 2), pc),
            Register.WARP_MASK: self.mask,
        }
        with m.Switch(self.register):
            for register, value in registers.items():
                with m.Case(register):
                    m.d.comb += self.value.eq(value)
        return m
