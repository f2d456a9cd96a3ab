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
from ..lib.bits import gate, wire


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

        # Each source of a result gives zero unless it is the one, so that an OR joins them.
        is_alu = wire(m, r.needs.unit == Unit.ALU, "is_alu")
        is_branch = (r.needs.unit == Unit.CONTROL) & (r.details.operation == ControlOp.BRANCH.value)
        comparison = Mux(r.details.funct3[1], AluOp.SLTU, AluOp.SLT)
        alu_operation = wire(m, Mux(is_alu, r.details.operation, comparison), "alu_operation")
        alu_idles = wire(m, ~is_alu & ~is_branch, "alu_idles")
        shuffles = wire(m, (unit == Unit.EXCHANGE) & exchange.is_shuffle, "shuffles")
        uniform = wire(
            m,
            gate(unit == Unit.CSR, self.csr_value)
            | gate(unit == Unit.EXCHANGE, exchange.vote)
            | gate(unit == Unit.CONTROL, self.control_value),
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
            shuffled = gate(shuffles, exchange.shuffled[index])
            m.d.sync += result.eq(alu.result | shuffled | uniform | gate(adds_lane, index))
            m.d.comb += [
                alu.operation.eq(alu_operation),
                alu.idle.eq(alu_idles),
                multiplier.valid.eq(r.valid & (r.needs.unit == Unit.MULTIPLY)),
                multiplier.operation.eq(r.details.operation),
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
