"""The check that a thread's `sp` stays within its own stack."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import log2
from ...isa.control import Cause
from ...isa.memory_map import MAX_STACK_STRIDE, MIN_STACK_STRIDE
from ...isa.registers import STACK_POINTER
from ..layouts import FAULT, PC_BITS, InFlight, RegisterWrite, SliceWarps
from ..lib.bits import any_of, gate, index_of, lowest, select, wire
from ..lib.ram import Ram
from ..memory.ports import Stacks


class StackCheck(wiring.Component):
    """Faults two cycles after a write to `sp` of a value outside the thread's stack, if `stacks.check`.

    Each slice has one. `written` repeats the previous cycle's `write.data`.
    """

    def __init__(self, warps: SliceWarps) -> None:
        self._warps, config = warps, warps.core
        super().__init__({
            "core": In(log2(config.cores)),
            "stacks": In(Stacks()),
            "x": In(InFlight(config)),
            "write": In(RegisterWrite(config)),
            "written": In(32).array(config.threads),
            "fault": Out(FAULT),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        warps, x, write, stacks = self._warps, self.x, self.write, self.stacks
        config = warps.core

        # A load's result comes long after its PC has gone by, so each warp's last writer of `sp` is noted.
        m.submodules.writers = writers = Ram(PC_BITS, warps.config.warps, asynchronous=True)
        m.d.sync += [
            writers.write_enable.eq(x.valid & (x.needs.target.as_value() == STACK_POINTER)),
            writers.write_address.eq(warps.inner(x.warp)),
            writers.write_data.eq(x.details.pc),
        ]

        def strides(count: Any) -> Any:
            shifts = range(log2(MIN_STACK_STRIDE), log2(MAX_STACK_STRIDE) + 1)
            return any_of(gate(stacks.stride[shift], count << shift) for shift in shifts)

        mask, warp = Signal(config.threads), Signal.like(write.warp)
        warp_top = Signal(32, reset_less=True)
        checks = stacks.check & write.valid & (write.register == STACK_POINTER)
        m.d.sync += mask.eq(gate(checks, write.mask))
        with m.If(checks):
            first_thread = Cat(write.warp, self.core) << log2(config.threads)
            m.d.sync += [warp.eq(write.warp), warp_top.eq(stacks.top - strides(first_thread))]

        # Lane n's stack is from n to n + 1 strides below the warp's top, both ends included.
        outside, pointers = Signal(config.threads), []
        bounds = [wire(m, strides(lane), "bound") for lane in range(config.threads + 1)]
        m.d.sync += outside.eq(0)
        with m.If(mask.any()):
            strays = []
            for lane, pointer in enumerate(self.written):
                below = wire(m, (warp_top - pointer)[:32], "below")
                strays.append(((below & ~stacks.within) != bounds[lane]) & (below != bounds[lane + 1]))
                pointers.append(Signal(32, name=f"pointer{lane}", reset_less=True))
                m.d.sync += pointers[lane].eq(pointer)
            pc, faulty_warp = Signal(PC_BITS, reset_less=True), Signal.like(warp)
            m.d.sync += [outside.eq(mask & Cat(strays)), pc.eq(writers.read_data), faulty_warp.eq(warp)]

        culprit = lowest(m, outside)
        m.d.comb += [
            writers.read_address.eq(warps.inner(warp)),
            self.fault.valid.eq(outside.any()),
            self.fault.cause.eq(Cause.STACK_OVERRUN),
            self.fault.value.eq(select(culprit, pointers)),
            self.fault.pc.eq(pc),
            self.fault.warp.eq(faulty_warp),
            self.fault.lane.eq(index_of(culprit)),
            self.busy.eq(mask.any() | outside.any()),
        ]
        return m
