"""The FPGA's top level: a PLL, a reset and pads around the board's system."""

from typing import Any

from amaranth import Cat, ClockDomain, ClockSignal, Elaboratable, Instance, Module, Signal, Value
from amaranth.build import Pins, Resource
from amaranth.lib import io, wiring

from ..rtl.replicated import ports_of
from ..rtl.soc.system import BoardSystem
from .area import XILINX_7
from .clocks import ClockPlan

SYSTEM_MODULE = "vortex_system"
_RESET_CYCLES = 8


class Top(Elaboratable):
    """Instantiates the Verilog of `system`, which is generated apart so that its lanes share modules."""

    def __init__(self, system: BoardSystem, clock: ClockPlan, high_pins: tuple[str, ...]) -> None:
        self._system, self._clock, self._high_pins = system, clock, high_pins

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        system = self._system
        reset = self._clocks(m, platform)
        ports = [("i" if flow == wiring.In else "o", name, value) for name, flow, value in ports_of(system)]
        m.submodules.system = Instance(
            SYSTEM_MODULE, ("i", "clk", ClockSignal()), ("i", "rst", reset), *ports
        )

        uart = platform.request("uart", 0, dir="-")
        m.submodules.rx = rx = io.Buffer("i", uart.rx)
        m.d.comb += system.rx.eq(rx.i)
        _drive(m, "tx", uart.tx, system.tx | reset)
        self._leds(m, platform)
        if "sdram" in system.signature.members:
            self._sdram(m, platform.request("sdram", 0, dir="-"))
        for index, pin in enumerate(self._high_pins):
            platform.add_resources([Resource("high", index, Pins(pin, dir="o"))])
            _drive(m, f"high_{index}", platform.request("high", index, dir="-"), 1)
        return m

    def _clocks(self, m: Module, platform: Any) -> Value:
        """Returns the reset, which is high from power-up until the PLL has been locked for a while."""
        m.submodules.oscillator = oscillator = io.Buffer("i", platform.request(platform.default_clk, dir="-"))
        outputs = {"sync": Signal(name="system_clock"), "sdram": Signal(name="sdram_clock")}
        locked = Signal()
        m.submodules.pll = self._clock.pll(oscillator.i, outputs["sync"], outputs["sdram"], locked)
        for name, clock in outputs.items():
            m.domains += ClockDomain(name, reset_less=True)
            if self._clock.family is XILINX_7:
                m.submodules[f"{name}_buffer"] = Instance("BUFG", i_I=clock, o_O=ClockSignal(name))
            else:
                m.d.comb += ClockSignal(name).eq(clock)

        history, reset = Signal(_RESET_CYCLES), Signal(init=1)
        m.d.sync += [history.eq(Cat(locked, history)), reset.eq(~history[2:].all())]
        return reset

    def _leds(self, m: Module, platform: Any) -> None:
        leds = self._system.leds
        if ("led", 0) not in platform.resources and ("rgb_led", 0) in platform.resources:
            pins = platform.request("rgb_led", 0, dir="-")
            lights = [(pins.g, leds.ready & ~leds.running), (pins.b, leds.running), (pins.r, leds.error)]
        else:
            lights = [
                (platform.request("led", index, dir="-"), value)
                for index, value in enumerate([leds.ready, leds.running, leds.link, leds.error])
                if ("led", index) in platform.resources
            ]
        for index, (pin, value) in enumerate(lights):
            _drive(m, f"led_{index}", pin, value)

    def _sdram(self, m: Module, chip: Any) -> None:
        """Every signal has a register in its pad, so that their timing does not depend on the routing."""
        pins = self._system.sdram
        m.submodules.sdram_clock = clock = io.DDRBuffer("o", chip.clk, o_domain="sdram")
        m.d.comb += [clock.o[0].eq(1), clock.o[1].eq(0)]
        outputs = {
            "clk_en": pins.clock_enable, "cs": 1, "ras": pins.ras, "cas": pins.cas, "we": pins.we,
            "ba": pins.bank, "a": pins.address, "dqm": pins.mask,
        }  # fmt: skip
        for name, value in outputs.items():
            if hasattr(chip, name):
                m.submodules[f"sdram_{name}"] = buffer = io.FFBuffer("o", getattr(chip, name))
                m.d.comb += buffer.o.eq(value)
        m.submodules.sdram_dq = data = io.FFBuffer("io", chip.dq)
        m.d.comb += [data.o.eq(pins.data_out), data.oe.eq(pins.data_enable), pins.data_in.eq(data.i)]


def _drive(m: Module, name: str, pin: Any, value: Value | int) -> None:
    m.submodules[name] = buffer = io.Buffer("o", pin)
    m.d.comb += buffer.o.eq(value)
