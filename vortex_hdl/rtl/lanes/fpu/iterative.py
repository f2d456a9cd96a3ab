"""What the float divider and the square root share: the warp-wide unit, and a lane's rounding.

Neither has a barrel shifter. A lane iterates until its result has enough significant bits, and shifts a
subnormal result into place one bit a cycle, so only subnormals take longer than usual.
"""

from enum import Enum
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ....config import Config
from ...lib.bits import any_of, wire
from ...lib.replicated import Replicated
from ..datapath import register
from ..ports import divider_ports
from ..sequencer import STEPS, Sequencer
from .format import CANONICAL_NAN, INFINITY, LARGEST, exception_flags, overflows_to_infinity, rounds_up

#: A significand and the half bit below it.
PRECISION = 25

#: What the operands alone decide. If `special`, the result is a NaN, an infinity or else zero.
VERDICT = data.StructLayout(
    {"sign": 1, "special": 1, "nan": 1, "infinite": 1, "invalid": 1, "divide_by_zero": 1}
)


class IterativeLane(Replicated):
    """One lane's datapath. It waits before its final iteration for the other lanes.

    Both `special`, of the offered operands, and `nearly_done` say that it will be there in the next cycle.
    `rounding` and `flags` belong to the instruction that is finishing; `result` is a register.
    """

    def __init__(self, bits_per_cycle: int) -> None:
        self.bits_per_cycle = bits_per_cycle
        super().__init__({
            "a": In(32),
            "b": In(32),
            "rounding": In(3),
            "steps": In(STEPS),
            "special": Out(1),
            "nearly_done": Out(1),
            "finished": Out(1),
            "flags": Out(5),
            "result": Out(32),
        })  # fmt: skip

    def iterates(self, m: Module, special: Value, completes: Value) -> Value:
        """Whether to take another step, given whether this one `completes` all but the final iteration."""
        done = Signal(init=1)
        m.d.comb += [self.special.eq(special), self.nearly_done.eq(done | completes)]
        m.d.sync += done.eq(Mux(self.steps.load, special, self.nearly_done))
        return ~done

    def finish(
        self, m: Module, given: Any, *, digits: Value, inexact: Value, scale: Value, full_range: bool
    ) -> None:
        """Builds the stage that rounds the outcome of the final iteration.

        `digits` has its leading one at bit `PRECISION - 1` or above, and `scale` is the biased exponent of
        that bit. Without `full_range`, the result is known to be normal.
        """
        steps = self.steps
        verdict = VERDICT(register(m, "finishing_verdict", given, steps.capture))
        bits = Signal(len(digits), reset_less=True)
        sticky = Signal(reset_less=True)
        exponent = Signal(signed(10) if full_range else 8, reset_less=True)

        # No quotient of two significands lies between the largest significand and the next power of two.
        # So overflow and tininess are the same before rounding as after.
        misplaced, normal, overflow = bits[PRECISION:].any(), Const(1), Const(0)
        if full_range:
            misplaced |= (exponent[-1] | (exponent == 0)) & bits.any()
            normal = bits[PRECISION - 1]
            overflow = wire(m, ~exponent[-1] & (exponent[8] | exponent[:8].all()), "overflow")
        saturating = steps.finishing & overflow
        saturated = register(m, "saturated", saturating, steps.capture | saturating)
        m.d.comb += self.finished.eq(verdict.special | Mux(overflow, saturated, ~misplaced))

        shifting = steps.finishing & ~overflow & misplaced
        with m.If(steps.capture):
            m.d.sync += [sticky.eq(inexact), exponent.eq(scale)]
        with m.Elif(shifting):
            m.d.sync += [sticky.eq(sticky | bits[0]), exponent.eq(exponent + 1)]
        with m.If(saturating):
            m.d.sync += bits.eq(-1)
        with m.Elif(steps.capture | shifting):
            m.d.sync += bits.eq(Mux(steps.finishing, bits[1:], digits))

        lost = bits[0] | sticky
        up = rounds_up(self.rounding, sign=verdict.sign, odd=bits[1], half=bits[0], sticky=sticky)
        field = Mux(overflow, LARGEST >> 23, Mux(normal, exponent[:8], 0))
        increment = Mux(overflow, overflows_to_infinity(self.rounding, verdict.sign), up)
        rounded = (Cat(bits[1 : PRECISION - 1], field) + increment)[:31]
        constant = Mux(verdict.nan, CANONICAL_NAN, Mux(verdict.infinite, INFINITY, 0))
        result = Cat(Mux(verdict.special, constant, rounded), verdict.sign & ~verdict.nan)
        m.d.comb += [
            self.result.eq(register(m, "delivered", result, steps.deliver)),
            self.flags.eq(
                Mux(
                    verdict.special,
                    exception_flags(invalid=verdict.invalid, divide_by_zero=verdict.divide_by_zero),
                    exception_flags(overflow=overflow, underflow=~normal & lost, inexact=lost | overflow),
                )
            ),
        ]


class IterativeUnit(wiring.Component):
    """A lane for each thread under one sequencer. Inactive lanes neither delay it nor raise flags.

    The result comes from registers and holds until `result.ready`.
    """

    def __init__(self, config: Config, operation: type[Enum], lane: type[IterativeLane]) -> None:
        self._config = config
        self._lane = lane
        super().__init__(divider_ports(config, operation))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        job, result = self.job, self.result
        m.submodules.sequencer = sequencer = Sequencer(self._config)
        steps = sequencer.steps
        iterating_rounding = register(m, "iterating_rounding", job.rounding, steps.load)
        finishing_rounding = register(m, "finishing_rounding", iterating_rounding, steps.capture)

        lanes = [self._lane(self._config.divider_bits_per_cycle) for _ in range(self._config.threads)]
        for index, lane in enumerate(lanes):
            m.submodules[f"lane_{index}"] = lane
            wiring.connect(m, steps, lane.steps)
            m.d.comb += [
                lane.a.eq(job.a[index]),
                lane.b.eq(job.b[index]),
                lane.rounding.eq(finishing_rounding),
                result.data[index].eq(lane.result),
            ]

        special = Cat(lane.special for lane in lanes) | ~job.destination.mask
        nearly_done = Cat(lane.nearly_done for lane in lanes) | ~sequencer.iterating_mask
        m.d.sync += sequencer.last.eq(Mux(steps.load, special.all(), nearly_done.all()))
        flags = [Mux(sequencer.finishing_mask[index], lane.flags, 0) for index, lane in enumerate(lanes)]
        m.d.comb += [
            sequencer.job_valid.eq(job.valid),
            sequencer.job_destination.eq(job.destination),
            sequencer.finished.eq((Cat(lane.finished for lane in lanes) | ~sequencer.finishing_mask).all()),
            sequencer.result_ready.eq(result.ready),
            job.ready.eq(~steps.iterating | steps.capture),
            result.valid.eq(sequencer.result_valid),
            result.destination.eq(sequencer.result_destination),
            result.last.eq(1),
            result.flags.eq(register(m, "flags", any_of(flags), steps.deliver)),
            self.busy.eq(sequencer.busy),
        ]
        return m
