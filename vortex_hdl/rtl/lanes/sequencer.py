"""The controller that the lanes of an iterative unit share."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ..lib.bits import wire
from .ports import Destination

#: What the lanes are told. `load` and `capture` move an instruction into the first two stages. The result
#: registers take the second's outcome whenever they may, with `deliver`, until it is the finished one.
STEPS = wiring.Signature({
    "load": Out(1),
    "iterating": Out(1),
    "capture": Out(1),
    "finishing": Out(1),
    "deliver": Out(1),
})  # fmt: skip


class Sequencer(wiring.Component):
    """Moves instructions through three stages, each of which holds one: iterate, finish and result.

    An instruction leaves the first stage when `last` says that this iteration is its final one, and the next
    is loaded in the same cycle. It leaves the second when `finished`. Nothing depends combinationally on
    `result_ready`, so at most one instruction passes in two cycles.
    """

    def __init__(self, config: Config) -> None:
        self._destination = Destination(config)
        super().__init__({
            "job_valid": In(1),
            "job_destination": In(self._destination),
            "last": In(1),
            "finished": In(1),
            "steps": Out(STEPS),
            "iterating_mask": Out(config.threads),
            "finishing_mask": Out(config.threads),
            "result_valid": Out(1),
            "result_ready": In(1),
            "result_destination": Out(self._destination),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        steps = self.steps
        iterating = Signal(self._destination, reset_less=True)
        finishing = Signal(self._destination, reset_less=True)
        delivered = Signal(self._destination, reset_less=True)
        m.d.comb += [
            steps.deliver.eq(steps.finishing & ~self.result_valid),
            steps.capture.eq(steps.iterating & self.last & ~steps.finishing),
            steps.load.eq(self.job_valid & (~steps.iterating | steps.capture)),
            self.iterating_mask.eq(iterating.mask),
            self.finishing_mask.eq(finishing.mask),
            self.result_destination.eq(delivered),
            self.busy.eq(steps.iterating | steps.finishing | self.result_valid),
        ]
        leaves = wire(m, steps.deliver & self.finished, "leaves")
        m.d.sync += [
            steps.iterating.eq(steps.load | steps.iterating & ~steps.capture),
            steps.finishing.eq(steps.capture | steps.finishing & ~leaves),
            self.result_valid.eq(leaves | self.result_valid & ~self.result_ready),
        ]
        with m.If(steps.load):
            m.d.sync += iterating.eq(self.job_destination)
        with m.If(steps.capture):
            m.d.sync += finishing.eq(iterating)
        with m.If(steps.deliver):
            m.d.sync += delivered.eq(finishing)
        return m
