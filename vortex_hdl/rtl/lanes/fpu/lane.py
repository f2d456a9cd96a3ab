"""One lane of the FPU: all of RV32F but divide and square root, on one fused multiply-add datapath."""

from itertools import pairwise
from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....isa.instructions import FpuOp
from ...lib.replicated import Replicated
from .align import Align
from .multiply import Multiply
from .normalise import Add, Normalise
from .round import Round


class FpuLane(Replicated):
    """Takes an operation in every cycle and never stalls.

    `valid` and `operation` come a cycle before the other inputs, so that they are decoded by then. `result`
    and `flags` follow those by `LATENCY` cycles, through an incrementer. `a` is rs1, integer or float.
    Operands that the operation does not use are ignored. `rounding` is a static mode, never DYNAMIC.
    """

    LATENCY = 5
    module_name = "fpu_lane"

    valid: In(1)
    operation: In(FpuOp)
    rounding: In(3)
    a: In(32)
    b: In(32)
    c: In(32)
    result: Out(32)
    flags: Out(5)

    def build(self, platform: Any) -> Module:
        m = Module()
        m.submodules.multiply = first = Multiply()
        m.submodules.align = align = Align()
        m.submodules.add = add = Add(32)
        m.submodules.normalise = normalise = Normalise(16, 8, 4)
        m.submodules.round = last = Round(2, 1)
        for before, after in pairwise([first, align, add, normalise, last]):
            wiring.connect(m, before.output, after.input)
        m.d.comb += [
            first.valid.eq(self.valid),
            first.operation.eq(self.operation),
            first.rounding.eq(self.rounding),
            first.a.eq(self.a),
            first.b.eq(self.b),
            first.c.eq(self.c),
            self.result.eq(last.result),
            self.flags.eq(last.flags),
        ]
        return m
