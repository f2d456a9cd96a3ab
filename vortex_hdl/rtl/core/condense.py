"""Stage X of a held instruction: from each lane's operands to a few facts about the warp."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.instructions import ControlOp
from ...isa.reconvergence import LINK_REGISTERS
from ..layouts import PC_BITS, Executing, Unit
from ..lib.bits import is_one_of, wire
from .paths import PathSummary

#: The operation of an instruction that is held for some other reason.
NO_OPERATION = len(ControlOp)


class Facts(data.StructLayout):
    def __init__(self, config: Config) -> None:
        super().__init__({
            # The first operand; and a jump's target, or else the second operand.
            "first": 32, "target": 32,
            "pc": PC_BITS, "next_pc": PC_BITS, "operation": range(NO_OPERATION + 1),
            "warp": log2(config.warps), "leader": log2(config.threads), "mask": config.threads,
            # The lanes that take a jump, whose predicate holds, or that a `tmc` names.
            "chosen": config.threads,
            "automatic": 1, "parked": 1, "others": 1, "yielded": 1,
            "meets": 1, "predicted": 1, "ends_fetch": 1,
            # A branch or plain `jal` is an edge: it may close a loop, and changes no call depth.
            "is_edge": 1, "backward": 1, "passes_next": 1, "calls": 1, "returns": 1,
            "token_matches": 1,
        })  # fmt: skip


class Condenser(wiring.Component):
    """Gives the `facts` of the instruction in X a cycle later.

    Its result is `value`, for the lanes of `write_mask`, in the same cycle.
    `depth` is that of the warp's IPDOM stack.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "x": In(Executing(config)),
            "less": In(config.threads),
            "equal": In(config.threads),
            "automatic": In(config.warps),
            "paths": In(PathSummary(config)),
            "depth": In(range(Sizes(config).ipdom_depth + 1)),
            "value": Out(32),
            "write_mask": Out(config.threads),
            "facts": Out(Facts(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x, details, threads = self.x, self.x.details, self._config.threads
        c = Signal(Facts(self._config), reset_less=True)

        def of_warp(vector: Value) -> Value:
            return vector.bit_select(x.warp, 1)

        def inverted(bits: Value, inverts: Value) -> Value:
            return Mux(inverts, ~bits, bits) & x.mask

        controls = is_one_of(x.needs.unit, Unit.BRANCH, Unit.CONTROL)
        operation = wire(m, Mux(controls, details.operation, NO_OPERATION), "operation")
        target = Signal(32)
        chosen = Signal(threads)
        m.d.comb += [target.eq(x.second), self.write_mask.eq(x.mask)]
        with m.Switch(operation):
            with m.Case(ControlOp.BRANCH.value):
                condition = Mux(details.funct3[2], self.less, self.equal)
                m.d.comb += [chosen.eq(inverted(condition, details.funct3[0])), target.eq(details.immediate)]
            with m.Case(ControlOp.JAL.value):
                m.d.comb += [chosen.eq(x.mask), target.eq(details.immediate)]
            with m.Case(ControlOp.JALR.value):
                # Were `write_mask` taken from `chosen`, a false path would lead to it from the comparisons.
                agreeing = Cat(base == x.first for base in x.a)
                m.d.comb += [
                    self.write_mask.eq(Mux(of_warp(self.automatic), x.mask & agreeing, x.mask)),
                    chosen.eq(self.write_mask),
                    target.eq((x.first + details.immediate) & ~1),
                ]
            with m.Case(ControlOp.TMC.value):
                m.d.comb += chosen.eq(x.first)
            with m.Case(ControlOp.TMC_COUNT.value):
                few = ~(Const(-1, threads) << x.first[: log2(threads)])
                m.d.comb += chosen.eq(Mux(x.first[log2(threads) :].any(), -1, few))
            with m.Default():
                m.d.comb += chosen.eq(inverted(Cat(value[0] for value in x.a), details.variant))

        link, base = x.needs.target.index, x.needs.sources[0].index
        next_pc = wire(m, (details.pc + 1)[:PC_BITS], "next_pc")
        m.d.comb += self.value.eq(
            Mux(operation == ControlOp.SPLIT.value, self.depth, Cat(Const(0, 2), next_pc))
        )
        with m.If(x.needs.holds):
            m.d.sync += [
                c.first.eq(x.first),
                c.target.eq(target),
                c.pc.eq(details.pc),
                c.next_pc.eq(next_pc),
                c.operation.eq(Mux(operation == ControlOp.TMC_COUNT.value, ControlOp.TMC.value, operation)),
                c.warp.eq(x.warp),
                c.leader.eq(x.leader),
                c.mask.eq(x.mask),
                c.chosen.eq(chosen),
                c.automatic.eq(of_warp(self.automatic)),
                c.parked.eq(of_warp(self.paths.parked)),
                c.others.eq(of_warp(self.paths.others)),
                c.yielded.eq(of_warp(self.paths.yielded)),
                c.meets.eq(details.meets),
                c.predicted.eq(details.predicted),
                c.ends_fetch.eq(details.ends_fetch),
                c.backward.eq(details.immediate[2:] <= details.pc),
                c.passes_next.eq(of_warp(self.paths.others) & (details.immediate[2:] >= self.paths.next_pc)),
                c.is_edge.eq((operation != ControlOp.JALR.value) & (link == 0)),
                c.calls.eq(is_one_of(link, *LINK_REGISTERS)),
                c.returns.eq(
                    (link == 0) & is_one_of(base, *LINK_REGISTERS) & (operation == ControlOp.JALR.value)
                ),
                c.token_matches.eq(x.first[: len(self.depth)] == self.depth),
            ]
        m.d.comb += self.paths.warp.eq(x.warp)
        m.d.comb += self.facts.eq(c)
        return m
