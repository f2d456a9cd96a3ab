"""The controller against the chip's model, and the model against controllers that are too hasty."""

import subprocess
from pathlib import Path

import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from vortex_hdl.backends.simulator.verilate import Recipe, build_simulator
from vortex_hdl.files import bundled
from vortex_hdl.rtl.board.memories import Sdram
from vortex_hdl.rtl.board.sdram import SdramController, SdramPins
from vortex_hdl.rtl.verilog import to_verilog

SOUND = {
    "20 MHz": (Sdram(), 20e6),
    "60 MHz": (Sdram(), 60e6),
    "100 MHz": (Sdram(), 100e6),
    "CAS 3": (Sdram(cas_latency=3, column_bits=10), 75e6),
    "8 MiB": (Sdram(row_bits=12, column_bits=8), 50e6),
}
HASTY = {
    "tRCD": (Sdram(t_rcd=1, cas_latency=3), 125e6),
    "tRP": (Sdram(t_rp=1, t_rc=1), 100e6),
    "tRAS": (Sdram(t_ras=1, t_rc=1, t_rp=50), 100e6),
    "tRFC": (Sdram(t_rfc=60), 100e6),
    "tREF": (Sdram(refresh_interval=8200), 60e6),
    "power-up": (Sdram(power_up=150_000), 60e6),
    "tCK": (Sdram(), 120e6),
}
CONTROLLERS = SOUND | HASTY


class Controllers(wiring.Component):
    """All of them in one build."""

    choice: In(8)
    valid: In(1)
    write: In(1)
    address: In(32)
    mask: In(4)
    data: In(32)
    ready: Out(1)
    answered: Out(1)
    answer: Out(32)
    initialized: Out(1)
    sdram: Out(SdramPins)

    def elaborate(self, platform):
        m = Module()
        for index, (chip, clock_hz) in enumerate(CONTROLLERS.values()):
            m.submodules[f"controller_{index}"] = controller = SdramController(chip, clock_hz)
            request, response = controller.bus.request, controller.bus.response
            m.d.comb += [request.payload[name].eq(getattr(self, name)) for name, _ in request.payload.shape()]
            with m.If(self.choice == index):
                wiring.connect(m, controller.pins, wiring.flipped(self.sdram))
                m.d.comb += [request.valid.eq(self.valid), self.ready.eq(request.ready)]
                m.d.comb += [self.answered.eq(response.valid), self.answer.eq(response.payload)]
                m.d.comb += self.initialized.eq(controller.initialized)
        return m


@pytest.fixture(scope="module")
def traffic():
    sources = [bundled("sim") / "board" / "sdram_model.h", Path(__file__).with_name("sdram_traffic.cpp")]
    recipe = Recipe(top="controllers", prefix="Vcontrollers", sources=sources)
    program = build_simulator(recipe, to_verilog(Controllers(), "controllers"), "the SDRAM controllers")

    def run(name, pattern, count):
        chip, clock_hz = CONTROLLERS[name]
        arguments = list(CONTROLLERS).index(name), clock_hz, chip.row_bits, chip.column_bits, pattern, count
        return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, timeout=300)

    return run


@pytest.mark.parametrize("name", SOUND)
def test_random_traffic_reads_back_and_breaks_no_rule(traffic, name):
    done = traffic(name, "random", 20_000)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_stream_keeps_rows_open_and_the_data_pins_busy(traffic):
    done = traffic("60 MHz", "stream", 16_384)
    cycles, activations, refreshes = map(int, done.stdout.split())
    assert cycles < 1.05 * 2 * 16_384
    assert activations <= 16_384 // 256 + refreshes


@pytest.mark.parametrize("rule", HASTY)
def test_the_model_fails_a_controller_that_breaks_a_rule(traffic, rule):
    done = traffic(rule, "random", 20_000)
    assert done.returncode == 3
    assert rule in done.stderr
