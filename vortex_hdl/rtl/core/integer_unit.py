"""The units whose results are written in the cycle after X."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import AluOp, ControlOp
from ..lanes.alu import AluLane
from ..lanes.exchange import Exchange
from ..lanes.multiplier import MultiplierLane
from ..layouts import Executing, InFlight, Unit
from ..lib.bits import gate, is_one_of, wire


class SharedResults(wiring.Signature):
    """What the shared units make of the instructions in stage X, for the slices that those came from.

    `csr_value`, `control_value` and `vote` are for all lanes; with `adds_lane` each lane ORs its number into
    the first. `control_mask` has the lanes that write the second. The `products` come a cycle later.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "csr_value": Out(32), "adds_lane": Out(1),
            "control_value": Out(32), "control_mask": Out(config.threads),
            "vote": Out(32), "is_shuffle": Out(1), "shuffled": Out(32).array(config.threads),
            "products": Out(32).array(config.threads),
        })  # fmt: skip


class IntegerUnit(wiring.Component):
    """A slice's ALU lanes, and the registers that take its results at the end of stage X.

    `fresh`, `less` and `equal` come from the ALU in X, and `write_mask` has the lanes in which that
    instruction writes. A cycle later `results` hold the outcome of anything but a multiplication.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "r": In(InFlight(config)),
            "x": In(Executing(config)),
            "shared": In(SharedResults(config)),
            "fresh": Out(32).array(config.threads),
            "less": Out(config.threads),
            "equal": Out(config.threads),
            "write_mask": Out(config.threads),
            "results": Out(32).array(config.threads),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x, unit, shared = self.r, self.x, self.x.needs.unit, self.shared

        # Each source of a result gives zero unless it is the one, so that an OR joins them.
        is_alu = wire(m, r.needs.unit == Unit.ALU, "is_alu")
        is_branch = (r.needs.unit == Unit.BRANCH) & (r.details.operation == ControlOp.BRANCH.value)
        comparison = Mux(r.details.funct3[1], AluOp.SLTU, AluOp.SLT)
        alu_operation = wire(m, Mux(is_alu, r.details.operation, comparison), "alu_operation")
        alu_idles = wire(m, ~is_alu & ~is_branch, "alu_idles")
        shuffles = wire(m, (unit == Unit.EXCHANGE) & shared.is_shuffle, "shuffles")
        uniform = wire(
            m,
            gate(unit == Unit.CSR, shared.csr_value)
            | gate(unit == Unit.EXCHANGE, shared.vote)
            | gate(is_one_of(unit, Unit.BRANCH, Unit.CONTROL), shared.control_value),
            "uniform",
        )
        adds_lane = wire(m, (unit == Unit.CSR) & shared.adds_lane, "adds_lane")

        alus = [AluLane() for _ in range(self._config.threads)]
        for index, alu in enumerate(alus):
            m.submodules[f"alu{index}"] = alu
            result = Signal(32, name=f"result{index}", reset_less=True)
            shuffled = gate(shuffles, shared.shuffled[index])
            m.d.sync += result.eq(alu.result | shuffled | uniform | gate(adds_lane, index))
            m.d.comb += [
                alu.operation.eq(alu_operation),
                alu.idle.eq(alu_idles),
                alu.a.eq(x.a[index]),
                alu.b.eq(x.b[index]),
                self.fresh[index].eq(alu.result),
                self.results[index].eq(result),
            ]
        m.d.comb += [
            self.less.eq(Cat(alu.less for alu in alus)),
            self.equal.eq(Cat(alu.equal for alu in alus)),
            self.write_mask.eq(Mux(unit == Unit.CONTROL, shared.control_mask, x.mask)),
        ]
        return m


class SharedIntegerUnit(wiring.Component):
    """Every lane's multiplier, and the exchange between lanes. The other `results` only pass through."""

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "r": In(InFlight(config)),
            "x": In(Executing(config)),
            "csr_value": In(32),
            "adds_lane": In(1),
            "control_value": In(32),
            "control_mask": In(config.threads),
            "results": Out(SharedResults(config)),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x, results = self.r, self.x, self.results
        m.submodules.exchange = exchange = Exchange(self._config)
        m.d.comb += [
            exchange.operation.eq(x.details.operation),
            exchange.mask.eq(x.mask),
            results.vote.eq(exchange.vote),
            results.is_shuffle.eq(exchange.is_shuffle),
            results.csr_value.eq(self.csr_value),
            results.adds_lane.eq(self.adds_lane),
            results.control_value.eq(self.control_value),
            results.control_mask.eq(self.control_mask),
        ]
        for index in range(self._config.threads):
            m.submodules[f"multiplier{index}"] = multiplier = MultiplierLane()
            m.d.comb += [
                multiplier.valid.eq(r.valid & (r.needs.unit == Unit.MULTIPLY)),
                multiplier.operation.eq(r.details.operation),
                multiplier.a.eq(x.a[index]),
                multiplier.b.eq(x.b[index]),
                exchange.a[index].eq(x.a[index]),
                exchange.b[index].eq(x.b[index]),
                results.shuffled[index].eq(exchange.shuffled[index]),
                results.products[index].eq(multiplier.result),
            ]
        return m
