"""What a library says that its cells spend, in picojoules. Every edge is taken to last one gate delay."""

from collections import Counter
from functools import cache
from statistics import fmean

import numpy as np

from vortex_hdl.chip.library import Cell, Library, unit
from vortex_hdl.chip.netlist import Netlist
from vortex_hdl.errors import InputError
from vortex_hdl.observe.energy.units import UNITS, unit_of

#: Leakage is charged to cycles of this length.
CYCLE_NS = 10
#: The flip-flops that one buffer of the clock tree drives.
_CLOCK_FANOUT = 16
#: A RAM's cell, with its piece of wire, is taken to load a bit line with this share of an inverter's input.
_BIT_LINE_LOAD = 0.25


class CellEnergy:
    def __init__(self, library: Library) -> None:
        self._library, attributes = library, library.group.attributes
        if "nom_voltage" not in attributes or "internal_power" not in library.text:
            raise InputError(f"The library {library.name} lacks a nom_voltage, or tables of internal_power")
        volt = unit(attributes.get("voltage_unit", "1V"), "v")
        self.volts = float(attributes["nom_voltage"]) * volt
        self._pj = library.pf * volt**2
        self._watts = unit(attributes.get("leakage_power_unit", "1nW"), "w")
        self.internal = cache(self._internal)

    def charging(self, load: float) -> float:
        """For one edge."""
        return load * self.volts**2 / 2

    def leakage(self, cell: Cell) -> float:
        """In a cycle."""
        return float(cell.group.attributes.get("cell_leakage_power", 0)) * self._watts * CYCLE_NS * 1e3

    def clocking(self, flip_flop: Cell) -> float:
        """In a cycle, with its share of a tree of buffers."""
        library, pin = self._library, flip_flop.clock or ""
        buffer = min(library.buffers, key=lambda cell: self._tree_delay(cell, flip_flop.inputs[pin]))
        [source], [output] = buffer.inputs.values(), buffer.outputs
        wires = library.wire_load(_CLOCK_FANOUT)
        tree = self.internal(buffer, output, _CLOCK_FANOUT * flip_flop.inputs[pin] + wires)
        tree += self.charging(source + wires)
        own = self.internal(flip_flop, pin, 0) + self.charging(flip_flop.inputs[pin])
        return 2 * (own + tree / (_CLOCK_FANOUT - 1))

    def ram_costs(self) -> tuple[float, float]:
        """The table's `ram_bit_pj` and `ram_line_pj`: a flip-flop's cycle, and a bit line's full swing."""
        library = self._library
        return self.clocking(library.flip_flop), 2 * self.charging(_BIT_LINE_LOAD * library.gate_load)

    def _tree_delay(self, buffer: Cell, load: float) -> float:
        """Weighted by area, so that the choice is neither the weakest buffer nor the largest."""
        return buffer.delay(self._library.gate_delay, _CLOCK_FANOUT * load) ** 2 * buffer.area

    def _internal(self, cell: Cell, pin: str, load: float) -> float:
        """Within the cell, for one edge of the pin: the mean over its arcs and both directions."""
        library = self._library
        [group] = (group for group in cell.group.each("pin") if pin in group.names)
        tables = [
            library.table(table, self._pj)
            for arc in group.each("internal_power")
            for table in arc.each("rise_power", "fall_power", "power")
        ]
        return fmean(table.at(library.gate_delay, load) for table in tables) if tables else 0


class NetlistEnergy:
    """By unit. A net's charge belongs to the unit that drives it."""

    def __init__(self, netlist: Netlist, cells: CellEnergy) -> None:
        library, numbers = netlist.library, {name: number for number, name in enumerate(UNITS)}
        loads, fanouts = [0.0] * netlist.net_count, [0] * netlist.net_count
        #: For each cycle: the clock, and leakage.
        self.clock: dict[str, float] = dict.fromkeys(UNITS, 0.0)
        for (path, cell), count in Counter((gate.unit, gate.cell) for gate in netlist.gates).items():
            cost = cells.leakage(cell) + (cells.clocking(cell) if cell.clock else 0)
            self.clock[unit_of(path)] += count * cost

        # A net, a unit, and what that spends on each of the net's edges.
        rows: list[tuple[int, int, float]] = []
        for gate in netlist.gates:
            for pin, load in gate.cell.inputs.items():
                loads[net := gate.nets[pin]] += load
                fanouts[net] += 1
                if pin != gate.cell.clock and (energy := cells.internal(gate.cell, pin, 0)):
                    rows.append((net, numbers[unit_of(gate.unit)], energy))
        ram_nets = [
            (net, macro.unit, port.is_input)
            for macro in netlist.macros
            for port in macro.ports.values()
            for net in port.nets
        ]
        for net, _, is_input in ram_nets:
            loads[net] += is_input * library.gate_load
            fanouts[net] += is_input
        # Rounding lets most nets share a look-up.
        loads = [
            round(load + library.wire_load(fanout), 4) for load, fanout in zip(loads, fanouts, strict=True)
        ]
        for gate in netlist.gates:
            for pin in gate.cell.outputs:
                load = loads[net := gate.nets[pin]]
                energy = cells.charging(load) + cells.internal(gate.cell, pin, load)
                rows.append((net, numbers[unit_of(gate.unit)], energy))
        for net, path, is_input in ram_nets:
            if not is_input:
                rows.append((net, numbers[unit_of(path)], cells.charging(loads[net])))
        self._nets, self._units, self._energies = map(np.array, zip(*rows, strict=True))

    def logic(self, toggles: np.ndarray) -> dict[str, float]:
        totals = np.bincount(self._units, self._energies * toggles[self._nets], len(UNITS))
        return dict(zip(UNITS, totals.tolist(), strict=True))
