"""The FPGA's top level: a PLL, a reset and pads around the board's system."""

# The stubs know neither the members of a signature nor that a buffer takes its direction as text.
# pyright: reportAttributeAccessIssue=false, reportArgumentType=false

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, ClockDomain, ClockSignal, Elaboratable, Instance, Module, Signal, Value
from amaranth.build import Pins, Resource
from amaranth.lib import io, wiring

from ..rtl.board.system import BoardSystem
from ..rtl.lib.replicated import ports_of
from .area import XILINX_7
from .clocks import ClockPlan

SYSTEM_MODULE = "vortex_system"
_RESET_CYCLES = 8


def request_pins(platform: Any, *, sdram: bool, high_pins: Sequence[str]) -> dict[str, Any]:
    """The ports that a design uses, by name. Raises ResourceError if one is absent or a pin is used twice."""
    platform.add_resources(
        [Resource("high", index, Pins(pin, dir="o")) for index, pin in enumerate(high_pins)]
    )
    wanted = {"oscillator": (platform.default_clk, 0), "uart": ("uart", 0)}
    wanted |= {"sdram": ("sdram", 0)} if sdram else {}
    wanted |= {f"high_{index}": ("high", index) for index in range(len(high_pins))}
    lights = {f"led_{index}": ("led", index) for index in range(4) if ("led", index) in platform.resources}
    wanted |= lights or ({"rgb_led": ("rgb_led", 0)} if ("rgb_led", 0) in platform.resources else {})
    return {name: platform.request(*resource, dir="-") for name, resource in wanted.items()}


class Top(Elaboratable):
    """Instantiates the Verilog of `system`, which is generated apart so that its lanes share modules."""

    def __init__(self, system: BoardSystem, clock: ClockPlan, high_pins: tuple[str, ...]) -> None:
        self._system, self._clock, self._high_pins = system, clock, high_pins

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        system = self._system
        pins = request_pins(platform, sdram="sdram" in system.signature.members, high_pins=self._high_pins)
        reset = self._clocks(m, pins["oscillator"])
        ports = [("i" if flow == wiring.In else "o", name, value) for name, flow, value in ports_of(system)]
        m.submodules.system = Instance(
            SYSTEM_MODULE, ("i", "clk", ClockSignal()), ("i", "rst", reset), *ports
        )

        m.submodules.uart_rx = rx = io.Buffer("i", pins["uart"].rx)
        m.d.comb += system.rx.eq(rx.i)
        _drive(m, "uart_tx", pins["uart"].tx, system.tx | reset)
        self._leds(m, pins)
        if "sdram" in pins:
            self._sdram(m, pins["sdram"])
        for index in range(len(self._high_pins)):
            _drive(m, f"high_{index}", pins[f"high_{index}"], 1)
        return m

    def _clocks(self, m: Module, pin: Any) -> Value:
        """Returns the reset, which is high from power-up until the PLL has been locked for a while."""
        m.submodules.oscillator = oscillator = io.Buffer("i", pin)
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

    def _leds(self, m: Module, pins: dict[str, Any]) -> None:
        leds = self._system.leds
        for index, value in enumerate([leds.ready, leds.running, leds.link, leds.error]):
            if (name := f"led_{index}") in pins:
                _drive(m, name, pins[name], value)
        if "rgb_led" in pins:
            for colour, value in {
                "g": leds.ready & ~leds.running,
                "b": leds.running,
                "r": leds.error,
            }.items():
                _drive(m, f"led_{colour}", getattr(pins["rgb_led"], colour), value)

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
