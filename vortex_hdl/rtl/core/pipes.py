"""The three pipes that a core's slices share: who may use each, and the way into it."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ...config import Config, Sizes
from ..layouts import OPERANDS, PIPES, Executing, InFlight, Reading
from ..lib.bits import wire
from .execute_stage import ExecuteStage, Rounding, show
from .issue import Bid

_INSTRUCTION = ("warp", "mask", "needs", "details")


class PipeArbiter(wiring.Component):
    """Stage I. Gives each pipe that both slices want to one of them, before their schedulers choose.

    It goes to the slice that has nothing else to issue. Failing that, one slice has the memory pipe and the
    other the rest, so that both can issue. In an eighth of the cycles one slice has them all, so that none
    starves. These choices follow a pseudo-random sequence, with which no loop can fall into step.
    """

    bids: In(Bid()).array(2)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        first, second = self.bids
        noise, lucky, takes_all = Signal(15, init=0x1D2B), Signal(), Signal()
        m.d.sync += [
            noise.eq(Cat(noise[4:], noise[:4] ^ noise[1:5])),
            lucky.eq(noise[0]),
            takes_all.eq(noise[1:4].all()),
        ]
        for pipe in PIPES.members:
            by_turn = ~lucky if pipe == "memory" else lucky
            by_need = Mux(first.spare[pipe] != second.spare[pipe], first.spare[pipe], by_turn)
            second_wins = wire(m, Mux(takes_all, lucky, by_need), f"second_wins_{pipe}")
            m.d.comb += [
                first.barred[pipe].eq(second.wanted[pipe] & second_wins),
                second.barred[pipe].eq(first.wanted[pipe] & ~second_wins),
            ]
        return m


class Pipes(wiring.Component):
    """Steers the instruction that each slice has in stage R to stage X of the pipes that it takes.

    `arithmetic_r` is that pipe's instruction while it is still in R, for the units that decode it early.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "slices": In(Reading(config)).array(Sizes(config).slices),
            "squashing": In(config.warps),
            "cancel": In(1),
            "arithmetic_r": Out(InFlight(config)),
            "rounding": In(Rounding()),
            **dict.fromkeys(PIPES.members, Out(Executing(config))),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if len(self.slices) == 1:
            # One instruction a cycle needs only one set of registers. Each unit picks out its own.
            m.submodules.stage = stage = ExecuteStage(self._config, rounds=True)
            connect(m, flipped(self.slices[0]), stage.r)
            stages = dict.fromkeys(PIPES.members, stage)
        else:
            stages = {pipe: self._steer(m, pipe) for pipe in PIPES.members}

        for stage in dict.fromkeys(stages.values()):
            m.d.comb += [stage.squashing.eq(self.squashing), stage.cancel.eq(self.cancel)]
        for pipe, stage in stages.items():
            connect(m, stage.x, flipped(getattr(self, pipe)))
        connect(m, flipped(self.rounding), stages["arithmetic"].rounding)
        show(m, stages["arithmetic"].r, self.arithmetic_r)

        # The control pipe needs no operand registers: an instruction that has operands for it takes the
        # arithmetic pipe too, and a branch is compared in its own slice.
        control, arithmetic = self.control, self.arithmetic
        m.d.comb += [control.first.eq(arithmetic.first), control.second.eq(arithmetic.second)]
        m.d.comb += [port.eq(word) for port, word in zip(control.a, arithmetic.a, strict=True)]
        return m

    def _steer(self, m: Module, pipe: str) -> ExecuteStage:
        m.submodules[pipe] = stage = ExecuteStage(self._config, rounds=pipe == "arithmetic")
        first, second = self.slices
        m.d.comb += stage.r.valid.eq(first.pipes[pipe] | second.pipes[pipe])
        choices: list[Any] = [[getattr(r, name) for r in (stage.r, first, second)] for name in _INSTRUCTION]
        for name in OPERANDS if pipe != "control" else ():
            choices += zip(*(getattr(r, name) for r in (stage.r, first, second)), strict=True)
        m.d.comb += [port.eq(Mux(second.pipes[pipe], other, one)) for port, one, other in choices]
        return stage
