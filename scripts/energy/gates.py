"""Runs kernels on a netlist of cells, with `gates.cpp`."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vortex_hdl import Config
from vortex_hdl.backends.options import Options
from vortex_hdl.backends.simulator.backend import SimulatorBackend
from vortex_hdl.backends.simulator.build import native_recipe
from vortex_hdl.backends.simulator.verilate import build_simulator
from vortex_hdl.chip.liberty import evaluate
from vortex_hdl.chip.netlist import Gate, Netlist
from vortex_hdl.hierarchy import RamShape

_RAM_PORTS = "write_enable", "write_address", "write_data", "read_enable", "read_address", "read_data"
_GROUP = 64


class Activity(NamedTuple):
    cycles: int
    #: The bits that each macro read and wrote.
    ram_bits: np.ndarray
    #: By net.
    toggles: np.ndarray


class GateBackend(SimulatorBackend):
    """`netlist` is a file of `describe`'s lines. The activity is known once the backend is closed."""

    def __init__(self, config: Config, options: Options, netlist: Path) -> None:
        self._netlist, self._counts = netlist, netlist.with_suffix(".counts")
        self._counts.unlink(missing_ok=True)
        super().__init__(config, options)

    def command(self, waves: Path | None) -> tuple[list[str | Path], dict[str, str]]:
        # The testbench is built as ever, but its design is not the Verilog's.
        recipe = replace(native_recipe(), sources=[Path(__file__).with_name("gates.cpp")])
        program = build_simulator(recipe, f"module {recipe.top}; endmodule\n", "a netlist of cells")
        return [program], {"GATES": str(self._netlist), "COUNTS": str(self._counts)}

    def activity(self, macros: int) -> Activity:
        counts = np.array(self._counts.read_text().split(), np.int64)
        return Activity(int(counts[0]), counts[1 : 1 + macros], counts[1 + macros :])


def describe(netlist: Netlist, shapes: dict[str, RamShape]) -> Iterator[str]:
    """The lines that `gates.cpp` reads. `shapes` has the macros by their paths."""
    logic = _rows(netlist.in_order())
    gates = logic + _rows(gate for gate in netlist.gates if gate.cell.clock)
    yield f"{netlist.net_count} {len(gates)} {len(logic)} {len(netlist.macros)} {len(netlist.ports)}"
    readers: list[list[int]] = [[] for _ in range(netlist.net_count)]
    for number, (truth, output, inputs) in enumerate(gates):
        yield f"{truth} {output}"
        for index, net in enumerate(inputs):
            readers[net].append(8 * number + index)
    yield _counted(itertools.chain(*readers))
    yield _counted(itertools.accumulate(map(len, readers), initial=0))
    for macro in netlist.macros:
        shape = shapes[macro.unit]
        yield f"{shape.words} {shape.write_words} {shape.bits_per_enable}"
        yield from (_counted(macro.ports[name].nets if name in macro.ports else ()) for name in _RAM_PORTS)
    for name, port in netlist.ports.items():
        yield f"{name} {port.is_input:d} {_counted(port.nets)}"


def _rows(gates: Iterable[Gate]) -> list[tuple[int, int, list[int]]]:
    """A truth table, an output and inputs for each, and then gates that hold net 0 low, to fill a group."""
    rows = []
    for gate in gates:
        cell = gate.cell
        pins = [pin for pin in cell.inputs if pin != cell.clock]
        state = next(cell.group.each("ff")).attributes["next_state"] if cell.clock else ""
        inverts = bool(state and evaluate(state, {pins[0]: 0}))
        for pin, truth in cell.outputs.items():
            rows.append((truth ^ 0b11 * inverts, gate.nets[pin], [gate.nets[each] for each in pins]))
    return rows + [(0, 0, [])] * (-len(rows) % _GROUP)


def _counted(numbers: Iterable[int]) -> str:
    words = list(map(str, numbers))
    return " ".join([str(len(words)), *words])
