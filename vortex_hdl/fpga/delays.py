"""The timing graph of a design, from the SDF file that nextpnr writes. Times are in picoseconds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter

#: A cell's name and one of its ports.
Pin = tuple[str, str]

_SLOWEST = r"\(\S*:(\d+)\)"
_INSTANCE = re.compile(r"\(INSTANCE (\S*)\)")
_WIRE = re.compile(rf"\(INTERCONNECT (\S+)/(\w+) (\S+)/(\w+) {_SLOWEST}")
_PATH = re.compile(rf"\(IOPATH (\w+) (\w+) {_SLOWEST}")
_SETUP = re.compile(rf"\(SETUPHOLD \(\w+ (\w+)\) \(\w+ \w+\) {_SLOWEST}")
_CLOCK = re.compile(r"CLK\w?|WCK")
#: Inputs that are reached by a wire of their own, whose delay no placement changes.
_DEDICATED = re.compile(r"FCI|DI|F1|FX[AB]|WD|WAD\d")
#: The delay of an arc that crosses the general routing.
ROUTED = -1


@dataclass
class TimingGraph:
    #: By the pin that they reach: the pins that arcs come from, with their delays.
    arcs: dict[Pin, dict[Pin, int]] = field(default_factory=dict)
    #: From the clock edge to the pins at which paths begin.
    launches: dict[Pin, int] = field(default_factory=dict)
    #: From the pins at which paths end to the clock edge.
    setups: dict[Pin, int] = field(default_factory=dict)

    @cached_property
    def pins(self) -> list[Pin]:
        """Every pin that has an arc, each after those that reach it."""
        return list(TopologicalSorter(self.arcs).static_order())

    def rows(self, cells: Iterable[str]) -> Iterator[tuple[int, ...]]:
        """What `read_timing_graph` in native/timing.h takes."""
        cell_numbers = {name: number for number, name in enumerate(cells)}
        numbers = {pin: number for number, pin in enumerate(self.pins)}
        yield (len(numbers),)
        for pin in numbers:
            yield cell_numbers[pin[0]], self.launches.get(pin, -1), self.setups.get(pin, -1)
        yield (sum(map(len, self.arcs.values())),)
        for pin, number in numbers.items():
            for source, delay in self.arcs.get(pin, {}).items():
                yield numbers[source], number, delay


def read_sdf(lines: Iterable[str]) -> TimingGraph:
    graph, cell = TimingGraph(), ""
    for line in map(str.strip, lines):
        if match := _WIRE.match(line):
            if not _CLOCK.fullmatch(match[4]):
                source, sink = (_unescaped(match[1]), match[2]), (_unescaped(match[3]), match[4])
                graph.arcs[sink] = {source: int(match[5]) if _DEDICATED.fullmatch(match[4]) else ROUTED}
        elif match := _PATH.match(line):
            if _CLOCK.fullmatch(match[1]):
                graph.launches[cell, match[2]] = int(match[3])
            else:
                graph.arcs.setdefault((cell, match[2]), {})[cell, match[1]] = int(match[3])
        elif match := _SETUP.match(line):
            graph.setups[cell, match[1]] = int(match[2])
        elif match := _INSTANCE.match(line):
            cell = _unescaped(match[1])
    _slow_the_carries(graph)
    return graph


def _slow_the_carries(graph: TimingGraph) -> None:
    """In a design that it has read back, nextpnr times a slice's second carry cell like its slower first."""
    for port in "F", "FCO":
        carries = [(arcs, (cell, "FCI")) for (cell, to), arcs in graph.arcs.items() if to == port]
        carries = [(arcs, carry) for arcs, carry in carries if carry in arcs]
        slowest = max((arcs[carry] for arcs, carry in carries), default=0)
        for arcs, carry in carries:
            arcs[carry] = slowest


def _unescaped(name: str) -> str:
    return re.sub(r"\\(.)", lambda match: match[1], name)
