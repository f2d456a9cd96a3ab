"""Gives every net a driver that suits its load: a larger cell, or a tree of buffers.

Yosys maps each module without knowing what its outputs drive, and some drive thousands of gates. This goes
once from the ends of all paths to their starts. The longer a gate's path, the more area its speed is worth.
"""

import heapq
import itertools
from collections import defaultdict
from typing import NamedTuple

from .library import Cell
from .macros import ACCESS_GATE_DELAYS
from .netlist import CONSTANTS, Gate, Netlist

#: The most that one cell drives, in inputs of the smallest inverter.
_HEAVIEST_LOAD = 32
#: On the longest path, a gate delay is worth the area of this many inverters.
_WORTH = 12
#: Even the shortest paths have this share of that, since slow edges waste energy.
_LEAST_WORTH = 0.05
#: A load also slows the cell's edges, and so the cells that follow.
_SLEW_PENALTY = 1.4


class _Sink(NamedTuple):
    #: The delay from here to the end of the longest path.
    tail: float
    #: Tells equals apart.
    number: int
    load: float
    #: The sink's net is `nets[key]`.
    nets: dict[str, int] | list[int]
    key: str | int


def add_buffers(netlist: Netlist) -> None:
    _Buffering(netlist).run()


class _Buffering:
    def __init__(self, netlist: Netlist) -> None:
        self._netlist, self._library = netlist, (library := netlist.library)
        self._heaviest = _HEAVIEST_LOAD * library.gate_load
        #: Each cell's delay as a straight line: without a load, and for each pF.
        self._lines: dict[Cell, tuple[float, float]] = {}
        for cell in library.sizes:
            light, heavy = (cell.delay(library.gate_delay, load) for load in (0, self._heaviest / 2))
            self._lines[cell] = light, _SLEW_PENALTY * (heavy - light) / (self._heaviest / 2)
        self._sinks: dict[int, list[_Sink]] = defaultdict(list)
        self._numbers = itertools.count()
        self._order = netlist.in_order()
        self._arrivals = self._estimate_arrivals()
        self._longest = max(self._arrivals.values(), default=0) + library.gate_delay

    def run(self) -> None:
        netlist = self._netlist
        flip_flops = [gate for gate in netlist.gates if gate.cell.clock]
        ports = [
            (macro.unit, port.is_input, port) for macro in netlist.macros for port in macro.ports.values()
        ]
        ports += [("", not port.is_input, port) for port in netlist.ports.values()]
        for gate in flip_flops:
            self._add_inputs(gate, 0)
        for nets in (port.nets for _, is_sink, port in ports if is_sink):
            for index, net in enumerate(nets):
                self._sinks[net].append(_Sink(0, next(self._numbers), self._library.gate_load, nets, index))

        for gate in reversed(self._order):
            self._add_inputs(gate, self._size(gate))
        for gate in flip_flops:
            self._size(gate)
        for unit, net in ((unit, net) for unit, is_sink, port in ports if not is_sink for net in port.nets):
            if net >= CONSTANTS and net != netlist.clock:
                self._reduce(net, unit)

    def _estimate_arrivals(self) -> dict[int, float]:
        """As if every cell had an ordinary load."""
        library = self._library
        arrivals = dict.fromkeys(
            (net for macro in self._netlist.macros for net in macro.ports["read_data"].nets),
            ACCESS_GATE_DELAYS * library.gate_delay,
        )
        for gate in (*(gate for gate in self._netlist.gates if gate.cell.clock), *self._order):
            inputs = () if gate.cell.clock else gate.cell.inputs
            latest = max((arrivals.get(gate.nets[pin], 0) for pin in inputs), default=0)
            for pin in gate.cell.outputs:
                arrivals[gate.nets[pin]] = latest + self._delay(gate.cell, 2 * library.gate_load)
        return arrivals

    def _size(self, gate: Gate) -> float:
        """Chooses its cell, and returns the delay from its inputs to the end of the longest path."""
        tails = []
        for net in (gate.nets[pin] for pin in gate.cell.outputs):
            sinks = self._reduce(net, gate.unit)
            load, tail = self._load(sinks), max((sink.tail for sink in sinks), default=0)
            worth, sizes = self._worth(net, tail), self._library.sizes[gate.cell]
            cost, cell = self._choose(sizes, load, worth)
            if load > 4 * self._library.gate_load:
                buffer_cost, buffer = self._choose(self._library.buffers, load, worth)
                light = sum(buffer.inputs.values()) + self._library.wire_load(1)
                small_cost, small = self._choose(sizes, light, worth)
                if buffer_cost + small_cost < cost:
                    cell, load, tail = small, light, self._buffer(net, sinks, gate.unit, buffer).tail
            gate.cell = cell
            tails.append(tail + self._delay(cell, load))
        return max(tails)

    def _reduce(self, net: int, unit: str) -> list[_Sink]:
        """Puts the least urgent sinks behind buffers until the rest are light enough, and returns those."""
        sinks = self._sinks.pop(net, [])
        heapq.heapify(sinks)
        total, wire = sum(sink.load for sink in sinks), self._library.wire_load
        while total + wire(len(sinks)) > self._heaviest and len(sinks) > 2:
            group = [heapq.heappop(sinks), heapq.heappop(sinks)]
            while sinks and self._load([*group, sinks[0]]) <= self._heaviest:
                group.append(heapq.heappop(sinks))
            _, cell = self._choose(self._library.buffers, self._load(group), self._worth(net, group[-1].tail))
            heapq.heappush(sinks, buffer := self._buffer(net, group, unit, cell))
            total += buffer.load - sum(sink.load for sink in group)
        return sinks

    def _buffer(self, net: int, sinks: list[_Sink], unit: str, cell: Cell) -> _Sink:
        [(source, load)], [output] = cell.inputs.items(), cell.outputs
        gate = Gate(cell, unit, {source: net, output: self._netlist.new_net()})
        self._netlist.gates.append(gate)
        for sink in sinks:
            sink.nets[sink.key] = gate.nets[output]  # pyright: ignore[reportArgumentType, reportCallIssue]
        tail = max(sink.tail for sink in sinks) + self._delay(cell, self._load(sinks))
        return _Sink(tail, next(self._numbers), load, gate.nets, source)

    def _choose(self, cells: list[Cell], load: float, worth: float) -> tuple[float, Cell]:
        """The least cost, in area, and its cell. A large input slows the cell before."""
        resistance = self._lines[self._library.inverter][1]

        def cost(cell: Cell) -> float:
            return cell.area + worth * (self._delay(cell, load) + resistance * max(cell.inputs.values()))

        return cost(best := min(cells, key=cost)), best

    def _worth(self, net: int, tail: float) -> float:
        """The area that a nanosecond is worth there."""
        share = min((self._arrivals.get(net, 0) + tail) / self._longest, 1)
        return _WORTH * max(share**4, _LEAST_WORTH) * self._library.inverter.area / self._library.gate_delay

    def _add_inputs(self, gate: Gate, tail: float) -> None:
        for pin, load in gate.cell.inputs.items():
            self._sinks[gate.nets[pin]].append(_Sink(tail, next(self._numbers), load, gate.nets, pin))

    def _load(self, sinks: list[_Sink]) -> float:
        return sum(sink.load for sink in sinks) + self._library.wire_load(len(sinks))

    def _delay(self, cell: Cell, load: float) -> float:
        light, slope = self._lines[cell]
        return light + slope * load
