"""Runs a kernel on the RTL, for its events, and on the netlist, for the energy that they should explain."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vortex_hdl import Config, Device, Result
from vortex_hdl.backends.control import counter_names
from vortex_hdl.backends.options import Options
from vortex_hdl.backends.simulator.verilog import TOP
from vortex_hdl.chip.estimate import chip_verilog, synthesize
from vortex_hdl.chip.library import Library
from vortex_hdl.hierarchy import instances
from vortex_hdl.observe.energy.report import Parts
from vortex_hdl.observe.energy.units import UNITS, access_pj, unit_of

from .gates import GateBackend, describe
from .power import CellEnergy, NetlistEnergy

#: Runs a kernel, and gives what it computed or whether that is right.
Work = Callable[[Device], tuple[Result, object]]

KERNELS = Path(__file__).with_name("kernels.cl")
_WORDS, _ROUNDS, _GROUP = 8192, 24, 16


class Sample(NamedTuple):
    name: str
    #: Of the RTL, with its events.
    result: Result
    #: The gate-level count.
    units: dict[str, Parts]


def fitting_work(name: str) -> Work:
    def work(device: Device) -> tuple[Result, object]:
        random = np.random.default_rng(1)
        words, reals = random.integers(0, 1 << 32, _WORDS, np.uint32), random.random(_WORDS, np.float32)
        config, out = device.config, np.zeros(_WORDS, np.uint32)
        items = 2 * config.warps * config.threads
        arguments = words, reals, out, np.uint32(_ROUNDS)
        result = device.launch(KERNELS, name, items, min(items // 2, _GROUP), *arguments)
        return result, out.tobytes()

    return work


class Sampler:
    """For one design. `directory` takes its scratch files."""

    def __init__(self, config: Config, library: Library, directory: Path) -> None:
        self._config, self._file = config, directory / "netlist.txt"
        netlist = synthesize(verilog := chip_verilog(config), library)
        shapes = {part.path: part.macro for part in instances(verilog, TOP) if part.macro}
        with self._file.open("w") as file:
            file.writelines(f"{line}\n" for line in describe(netlist, shapes))
        cells = CellEnergy(library)
        self._energy, costs = NetlistEnergy(netlist, cells), cells.ram_costs()
        #: Each macro's unit, and the cost of a bit.
        self._rams = [
            (unit_of(macro.unit), access_pj(shapes[macro.unit], *costs) / shapes[macro.unit].width)
            for macro in netlist.macros
        ]

    def sample(self, name: str, work: Work, table: Path, latency: int = Options.memory_latency) -> Sample:
        with Device(self._config, "verilator", memory_latency=latency, energy=table) as device:
            result, expected = work(device)
        gates = GateBackend(self._config, Options(memory_latency=latency), self._file)
        with Device(self._config, gates, max_cycles=2 * result.cycles) as device:
            again, computed = work(device)
        same = all(
            again.counts[key] == result.counts[key] for key in ("cycles", *counter_names(self._config))
        )
        if not (expected and computed == expected and same):
            raise SystemExit(f"{name} gives a wrong result, or the netlist does not do what the RTL does")

        activity, rams = gates.activity(len(self._rams)), dict.fromkeys(UNITS, 0.0)
        for (unit, cost), bits in zip(self._rams, activity.ram_bits.tolist(), strict=True):
            rams[unit] += cost * bits
        clock, logic = self._energy.clock, self._energy.logic(activity.toggles)
        units = {unit: Parts(clock[unit] * activity.cycles, logic[unit], rams[unit]) for unit in UNITS}
        return Sample(name, result, units)
