"""The units whose results are written in the cycle after X."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from ...isa.instructions import AluOp
from ..bits import gate, wire
from ..lanes.alu import AluLane
from ..lanes.exchange import Exchange
from ..lanes.multiplier import MultiplierLane
from .layouts import Executing, InFlight, Unit


class IntegerUnit(wiring.Component):
    """Every lane's ALU and multiplier, and the exchange between lanes.

    In stage X, `csr_value` and `control_value` are the results of those two units, for all lanes; with
    `adds_lane` each lane ORs its number into the first. `fresh`, `less` and `equal` come from the ALU in X.
    A cycle later `products` hold a multiplication's results, and `results` those of anything else.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "r": In(InFlight(config)),
            "x": In(Executing(config)),
            "csr_value": In(32),
            "adds_lane": In(1),
            "control_value": In(32),
            "fresh": Out(32).array(config.threads),
            "less": Out(config.threads),
            "equal": Out(config.threads),
            "results": Out(32).array(config.threads),
            "products": Out(32).array(config.threads),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        r, x, unit = self.r, self.x, self.x.needs.unit
        m.submodules.exchange = exchange = Exchange(self._config)
        m.d.comb += [exchange.operation.eq(x.details.operation), exchange.mask.eq(x.mask)]

        comparison = Mux(r.details.funct3[1], AluOp.SLTU, AluOp.SLT)
        alu_operation = wire(
            m, Mux(r.needs.unit == Unit.ALU, r.details.operation, comparison), "alu_operation"
        )
        from_alu = Signal(reset_less=True)
        m.d.sync += from_alu.eq(r.needs.unit == Unit.ALU)
        shuffles = wire(m, (unit == Unit.EXCHANGE) & exchange.is_shuffle, "shuffles")
        uniform = wire(
            m,
            Mux(
                unit == Unit.CSR,
                self.csr_value,
                Mux(unit == Unit.EXCHANGE, exchange.vote, self.control_value),
            ),
            "uniform",
        )
        adds_lane = wire(m, (unit == Unit.CSR) & self.adds_lane, "adds_lane")

        alus = [AluLane() for _ in range(self._config.threads)]
        for index, alu in enumerate(alus):
            m.submodules[f"alu{index}"] = alu
            m.submodules[f"multiplier{index}"] = multiplier = MultiplierLane()
            for lane in (alu, multiplier):
                m.d.comb += [lane.a.eq(x.a[index]), lane.b.eq(x.b[index])]
            result = Signal(32, name=f"result{index}", reset_less=True)
            other = Mux(shuffles, exchange.shuffled[index], uniform | gate(adds_lane, index))
            m.d.sync += result.eq(Mux(from_alu, alu.result, other))
            m.d.comb += [
                alu.operation.eq(alu_operation),
                multiplier.valid.eq(x.valid & (unit == Unit.MULTIPLY)),
                multiplier.operation.eq(x.details.operation),
                exchange.a[index].eq(x.a[index]),
                exchange.b[index].eq(x.b[index]),
                self.fresh[index].eq(alu.result),
                self.results[index].eq(result),
                self.products[index].eq(multiplier.result),
            ]
        m.d.comb += [
            self.less.eq(Cat(alu.less for alu in alus)),
            self.equal.eq(Cat(alu.equal for alu in alus)),
        ]
        return m
