"""A design as one flat list of cells and RAM macros, each of which remembers its unit."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..errors import ToolError
from .library import Cell, Library

#: Nets are numbered, and the first two are the constants.
CONSTANTS = 2


@dataclass(eq=False, slots=True)
class Gate:
    cell: Cell
    #: The path of the instance that it belongs to.
    unit: str
    nets: dict[str, int]
    #: For a flip-flop, the name of its signal.
    signal: str = ""


class Port(NamedTuple):
    is_input: bool
    nets: list[int]


class Macro(NamedTuple):
    module: str
    unit: str
    ports: dict[str, Port]


class Netlist:
    """From the `modules` of Yosys's JSON. Gates that reach no output and no RAM are left out."""

    def __init__(self, modules: dict[str, Any], top: str, library: Library) -> None:
        self.name, self.library = top, library
        self.gates: list[Gate] = []
        self.macros: list[Macro] = []
        self.ports: dict[str, Port] = {}
        self.net_count = CONSTANTS
        self._modules = modules
        self._joined: dict[int, int] = {}

        for name, port in modules[top]["ports"].items():
            self.ports[name] = Port(port["direction"] == "input", [self.new_net() for _ in port["bits"]])
        self._expand(top, "", {name: port.nets for name, port in self.ports.items()})
        for gate in self.gates:
            gate.nets = {pin: self._root(net) for pin, net in gate.nets.items()}
        for ports in self.ports, *(macro.ports for macro in self.macros):
            for port in ports.values():
                port.nets[:] = map(self._root, port.nets)
        self._drop_unused()

    def new_net(self) -> int:
        self.net_count += 1
        return self.net_count - 1

    @property
    def clock(self) -> int:
        return self.ports["clk"].nets[0]

    def in_order(self) -> list[Gate]:
        """The gates but the flip-flops, each after those that drive it."""
        gates = [gate for gate in self.gates if not gate.cell.clock]
        readers: dict[int, list[Gate]] = {gate.nets[pin]: [] for gate in gates for pin in gate.cell.outputs}
        waiting = dict.fromkeys(gates, 0)
        for gate in gates:
            for pin in gate.cell.inputs:
                if (others := readers.get(gate.nets[pin])) is not None:
                    others.append(gate)
                    waiting[gate] += 1
        order = [gate for gate in gates if not waiting[gate]]
        for gate in order:
            for pin in gate.cell.outputs:
                for reader in readers[gate.nets[pin]]:
                    waiting[reader] -= 1
                    if not waiting[reader]:
                        order.append(reader)
        if len(order) < len(gates):
            unit = next(gate.unit for gate in gates if waiting[gate])
            raise ToolError(f"The design has a combinational loop, in or before {unit or self.name}")
        return order

    def parts(self) -> dict[str, Gate | Macro]:
        """By their names in `verilog`."""
        prefixes = {part.unit: "" for part in (*self.gates, *self.macros)}
        prefixes = {unit: _identifier(unit or self.name) for unit in prefixes}
        parts = itertools.chain(self.macros, self.gates)
        return {f"{prefixes[part.unit]}_{index}": part for index, part in enumerate(parts)}

    def verilog(self) -> str:
        return "".join(f"{line}\n" for line in self._lines())

    def _lines(self) -> Iterator[str]:
        names = {0: "1'b0", 1: "1'b1"}
        assignments = []
        yield f"module {self.name}({', '.join(self.ports)});"
        for name, (is_input, nets) in sorted(self.ports.items(), key=lambda item: not item[1].is_input):
            yield f"  {'input' if is_input else 'output'} {f'[{len(nets) - 1}:0] ' * (len(nets) > 1)}{name};"
            for index, net in enumerate(nets):
                bit = f"{name}[{index}]" if len(nets) > 1 else name
                if names.setdefault(net, bit) != bit:
                    assignments.append(f"  assign {bit} = {names[net]};")
        used = {net for gate in self.gates for net in gate.nets.values()}
        used.update(net for macro in self.macros for port in macro.ports.values() for net in port.nets)
        for net in sorted(used - names.keys()):
            names[net] = f"n{net}"
            yield f"  wire n{net};"
        yield from assignments
        for name, part in self.parts().items():
            if isinstance(part, Gate):
                kind, pins = part.cell.name, {pin: names[net] for pin, net in part.nets.items()}
            else:
                bits = {pin: [names[net] for net in reversed(port.nets)] for pin, port in part.ports.items()}
                kind = part.module
                pins = {pin: f"{{{', '.join(bus)}}}" if bus[1:] else bus[0] for pin, bus in bits.items()}
            yield f"  {kind} {name} ({', '.join(f'.{pin}({net})' for pin, net in pins.items())});"
        yield "endmodule"

    def _expand(self, name: str, unit: str, outside: dict[str, list[int]]) -> None:
        module = self._modules[name]
        nets: dict[int | str, int] = {"0": 0, "1": 1, "x": 0, "z": 0}
        for pin, port in module["ports"].items():
            for bit, net in zip(port["bits"], outside.get(pin, ()), strict=False):
                self._join(nets.setdefault(bit, net), net)

        def net_of(bit: int | str) -> int:
            return nets[bit] if bit in nets else nets.setdefault(bit, self.new_net())

        signals = _signal_names(module)
        for instance, part in module["cells"].items():
            kind, connections = part["type"], part["connections"]
            if cell := self.library.cells.get(kind):
                pins = {pin: net_of(bits[0]) for pin, bits in connections.items() if bits}
                pins |= {pin: self.new_net() for pin in cell.outputs if pin not in pins}
                held = [bit for pin in cell.outputs if cell.clock for bit in connections.get(pin, ())]
                self.gates.append(
                    Gate(cell, unit, pins, max((signals.get(bit, "") for bit in held), default=""))
                )
                continue
            if kind not in self._modules:
                raise ToolError(f"Yosys found no cell of {self.library.name} for a {kind} in {unit or name}")
            path = f"{unit}.{instance}" if unit else instance
            directions = self._modules[kind]["ports"]
            ports = {
                pin: Port(directions[pin]["direction"] == "input", list(map(net_of, bits)))
                for pin, bits in connections.items()
                if bits
            }
            if "blackbox" in self._modules[kind]["attributes"]:
                self.macros.append(Macro(kind, path, ports))
            else:
                self._expand(kind, path, {pin: port.nets for pin, port in ports.items()})

    def _drop_unused(self) -> None:
        """Copies of a module share their cells, though some use fewer of its outputs."""
        drivers = {gate.nets[pin]: gate for gate in self.gates for pin in gate.cell.outputs}
        ends = [port for macro in self.macros for port in macro.ports.values() if port.is_input]
        ends += [port for port in self.ports.values() if not port.is_input]
        waiting, used = [net for port in ends for net in port.nets], set[Gate]()
        while waiting:
            if gate := drivers.pop(waiting.pop(), None):
                used.add(gate)
                waiting += [gate.nets[pin] for pin in gate.cell.inputs]
        self.gates = [gate for gate in self.gates if gate in used]

    def _join(self, first: int, second: int) -> None:
        low, high = sorted((self._root(first), self._root(second)))
        if low != high and high >= CONSTANTS:
            self._joined[high] = low

    def _root(self, net: int) -> int:
        while net in self._joined:
            net = self._joined[net]
        return net


def _signal_names(module: dict[str, Any]) -> dict[int | str, str]:
    """Of its bits. Yosys calls unnamed signals `_1_` and so on."""
    return {
        bit: f"{name}[{index}]" if wire["bits"][1:] else name
        for name, wire in module["netnames"].items()
        if name[0] not in "$_"
        for index, bit in enumerate(wire["bits"])
    }


def _identifier(path: str) -> str:
    return re.sub(r"\W", "_", path, flags=re.ASCII)
