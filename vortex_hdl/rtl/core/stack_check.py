"""The check that a thread's `sp` stays within its own stack."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.control import Cause
from ...isa.memory_map import MAX_STACK_STRIDE, MIN_STACK_STRIDE
from ...isa.registers import STACK_POINTER
from ..layouts import FAULT, PC_BITS, Executing, RegisterWrite, is_stack_pointer
from ..lib.bits import any_of, gate, index_of, lowest, pick, select, wire
from ..lib.ram import Ram
from ..memory.ports import Stacks


class StackCheck(wiring.Component):
    """Faults two cycles after a write to `sp` of a value outside the thread's stack, if `stacks.check`.

    It watches each slice's port in `writes`, of which at most one writes `sp` in a cycle. `written` repeats
    their data of the previous cycle. `x` is the arithmetic pipe.
    """

    def __init__(self, config: Config) -> None:
        self._config, slices = config, Sizes(config).slices
        super().__init__({
            "core": In(log2(config.cores)),
            "stacks": In(Stacks()),
            "x": In(Executing(config)),
            "writes": In(RegisterWrite(config)).array(slices),
            "written": In(32).array(slices, config.threads),
            "fault": Out(FAULT),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, x, stacks = self._config, self.x, self.stacks

        # A load's result comes long after its PC has gone by, so each warp's last writer of `sp` is noted.
        m.submodules.writers = writers = Ram(PC_BITS, config.warps, asynchronous=True)
        m.d.sync += [
            writers.write_enable.eq(x.valid & is_stack_pointer(x.needs.target)),
            writers.write_address.eq(x.warp),
            writers.write_data.eq(x.details.pc),
        ]

        def strides(count: Any) -> Any:
            shifts = range(log2(MIN_STACK_STRIDE), log2(MAX_STACK_STRIDE) + 1)
            return any_of(gate(stacks.stride[shift], count << shift) for shift in shifts)

        mask, warp = Signal(config.threads), Signal.like(x.warp)
        warp_top = Signal(32, reset_less=True)
        writing = Cat(write.valid & (write.register == STACK_POINTER) for write in self.writes)
        checks = wire(m, gate(stacks.check, writing), "checks")
        m.d.sync += mask.eq(select(checks, [write.mask for write in self.writes]))
        with m.If(checks.any()):
            writer = wire(m, select(checks, [write.warp for write in self.writes]), "writer")
            first_thread = Cat(writer, self.core) << log2(config.threads)
            m.d.sync += [warp.eq(writer), warp_top.eq(stacks.top - strides(first_thread))]

        # Lane n's stack is from n to n + 1 strides below the warp's top, both ends included.
        outside, pointers = Signal(config.threads), []
        bounds = [wire(m, strides(lane), "bound") for lane in range(config.threads + 1)]
        m.d.sync += outside.eq(0)
        with m.If(mask.any()):
            strays = []
            for lane, words in enumerate(zip(*self.written, strict=True)):
                pointer = wire(m, pick(warp, words), "pointer")
                below = wire(m, (warp_top - pointer)[:32], "below")
                strays.append(((below & ~stacks.within) != bounds[lane]) & (below != bounds[lane + 1]))
                pointers.append(Signal(32, name=f"pointer{lane}", reset_less=True))
                m.d.sync += pointers[lane].eq(pointer)
            pc, faulty_warp = Signal(PC_BITS, reset_less=True), Signal.like(warp)
            m.d.sync += [outside.eq(mask & Cat(strays)), pc.eq(writers.read_data), faulty_warp.eq(warp)]

        culprit = lowest(m, outside)
        m.d.comb += [
            writers.read_address.eq(warp),
            self.fault.valid.eq(outside.any()),
            self.fault.cause.eq(Cause.STACK_OVERRUN),
            self.fault.value.eq(select(culprit, pointers)),
            self.fault.pc.eq(pc),
            self.fault.warp.eq(faulty_warp),
            self.fault.lane.eq(index_of(culprit)),
            self.busy.eq(mask.any() | outside.any()),
        ]
        return m
