"""The cells of a library that the flow can use. Times are in ns, loads in pF, and areas in square microns."""

import gzip
import io
import re
import zlib
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..errors import InputError
from ..files import PathLike, read_bytes
from .liberty import Group, evaluate, number, numbers, parse, words

LARGEST_LIBRARY = 1 << 28
_MOST_INPUTS = 6
#: Cells with one of these, or with a second supply, are for special purposes.
_SPECIAL_ATTRIBUTES = (
    "dont_use", "is_isolation_cell", "is_level_shifter", "always_on", "pad_cell", "is_macro_cell",
)  # fmt: skip
_SPECIAL_GROUPS = ("latch", "statetable", "bus", "bundle", "test_cell", "ff_bank", "latch_bank")
#: sky130 marks its probe points and some of its cells for power domains only by their names.
_SPECIAL_NAMES = re.compile("probe|lpflow")
_PREFIXES = {"": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_BUFFER, _INVERTER = 0b10, 0b01


class Table(NamedTuple):
    """A figure by the transition time of a cell's input and the load on its output."""

    slews: list[float]
    loads: list[float]
    rows: list[list[float]]

    def at(self, slew: float, load: float) -> float:
        return interpolate(self.slews, [interpolate(self.loads, row, load) for row in self.rows], slew)


def interpolate(xs: list[float], ys: list[float], x: float) -> float:
    """Beyond the ends, the line goes on."""
    if len(xs) == 1:
        return ys[0]
    high = min(max(bisect(xs, x), 1), len(xs) - 1)
    return ys[high] + (ys[high] - ys[high - 1]) * (x - xs[high]) / (xs[high] - xs[high - 1])


@dataclass(eq=False)
class Cell:
    group: Group
    area: float
    #: The load of each input pin.
    inputs: dict[str, float]
    #: The truth table of each output, over the inputs in their order, or over a flip-flop's state.
    outputs: dict[str, int]
    #: The clock pin of a flip-flop.
    clock: str | None
    delays: list[Table]

    @property
    def name(self) -> str:
        return self.group.name

    def delay(self, slew: float, load: float) -> float:
        """Of its slowest arc."""
        return max(table.at(slew, load) for table in self.delays)

    def is_gate(self, truth: int) -> bool:
        return len(self.inputs) == 1 and list(self.outputs.values()) == [truth]


class Library:
    """Has the gates with one output, and the flip-flops that have only a rising clock and data."""

    def __init__(self, text: str) -> None:
        self.text, self.group = text, parse(text)
        attributes = self.group.attributes
        #: What the file's units are worth.
        self.ns = unit(attributes.get("time_unit", "1ns"), "s") * 1e9
        self.pf = unit("".join(words(attributes.get("capacitive_load_unit", "1,pf"))), "f") * 1e12
        templates = self.group.each("lu_table_template", "power_lut_template")
        self._templates = {group.name: group.attributes for group in templates}
        self.cells: dict[str, Cell] = {}
        for group in self.group.each("cell"):
            try:
                if cell := self._cell(group):
                    self.cells[cell.name] = cell
            except (ValueError, RecursionError) as error:
                raise ValueError(f"in the cell {group.name}, {error}") from None

        families: dict[object, list[Cell]] = {}
        for cell in sorted(self.cells.values(), key=lambda cell: (cell.area, sum(cell.inputs.values()))):
            families.setdefault((*cell.inputs, *cell.outputs.items(), cell.clock), []).append(cell)
        #: The cells that can take each cell's place, itself included, from the smallest.
        self.sizes = {cell: family for family in families.values() for cell in family}
        self.buffers = [cell for cell in self.sizes if cell.is_gate(_BUFFER)]
        inverters = [cell for cell in self.sizes if cell.is_gate(_INVERTER)]
        flip_flops = [cell for cell in self.sizes if cell.clock]
        for name, found in {
            "inverter": inverters, "buffer": self.buffers, "flip-flop with only clock and data": flip_flops,
            "gate of two inputs": [cell for cell in self.sizes if len(cell.inputs) == 2 and not cell.clock],
        }.items():  # fmt: skip
            if not found:
                raise ValueError(f"it has no {name}, with an area and tables of delay")
        self.inverter, self.flip_flop = inverters[0], flip_flops[0]
        if self.gate_load <= 0 or self.gate_delay <= 0:
            raise ValueError(f"the cell {self.inverter.name} has no capacitance, or no delay")

        models = {group.name: group for group in self.group.each("wire_load")}
        wires = models.get(attributes.get("default_wire_load", ""), Group("", [], 0))
        self._capacitance, self._slope = (
            number(wires.attributes.get(key, "0")) for key in ("capacitance", "slope")
        )
        rows = [numbers(row) for row in wires.fanout_lengths]
        if any(len(row) < 2 for row in rows):
            raise ValueError(f"a fanout_length of the wire_load {wires.name} lacks its length")
        #: By fanout.
        self._lengths = dict(sorted(({0.0: 0.0} | {row[0]: row[1] for row in rows}).items()))
        self._wire_loads: dict[int, float] = {}

    @classmethod
    def load(cls, path: PathLike) -> "Library":
        data = read_bytes(path, limit=LARGEST_LIBRARY)
        try:
            if data.startswith(b"\x1f\x8b"):
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LARGEST_LIBRARY + 1)
            if len(data) > LARGEST_LIBRARY:
                raise ValueError(f"it unpacks to more than the limit of {LARGEST_LIBRARY:,} bytes")
            return cls(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
        except (ValueError, EOFError, OSError, zlib.error) as error:
            raise InputError(f"{path} is not a usable Liberty library: {error}") from None

    @property
    def name(self) -> str:
        return self.group.name

    @cached_property
    def gate_delay(self) -> float:
        """Of the smallest inverter when it drives four like it: a yardstick that suits any process."""
        load, slew = 4 * self.gate_load, 0.0
        for _ in range(3):
            slew = self.inverter.delay(slew, load)
        return slew

    @property
    def gate_load(self) -> float:
        return sum(self.inverter.inputs.values())

    def wire_load(self, fanout: int) -> float:
        """By the library's default model of wires. Without one it is 0."""
        if fanout not in self._wire_loads:
            fanouts, lengths = list(self._lengths), list(self._lengths.values())
            length = interpolate(fanouts, lengths, min(fanout, fanouts[-1]))
            length += self._slope * max(fanout - fanouts[-1], 0)
            self._wire_loads[fanout] = length * self._capacitance * self.pf
        return self._wire_loads[fanout]

    def with_only(self, cells: Iterable[Cell], more: str = "") -> str:
        """The file's text with no other cells, which tools read much sooner, and with `more` groups."""
        kept, pieces, at = {cell.name for cell in cells}, [], self.group.start
        for group in self.group.each("cell"):
            if group.name not in kept:
                pieces.append(self.text[at : group.start])
                at = group.stop
        return "".join([*pieces, self.text[at : self.text.rindex("}", 0, self.group.stop)], more, "}\n"])

    def table(self, group: Group, scale: float) -> Table:
        """A group such as `cell_rise`. Its values are multiplied by `scale`."""
        attributes = self._templates.get(group.name, {}) | group.attributes
        values = [value * scale for value in numbers(attributes.get("values", ""))]
        slews, loads, load_is_first = [0.0], [0.0], False
        for axis in "12":
            variable, index = attributes.get(f"variable_{axis}", ""), attributes.get(f"index_{axis}", "")
            if "capacitance" in variable:
                loads, load_is_first = [load * self.pf for load in numbers(index)], axis == "1"
            elif variable:
                slews = [slew * self.ns for slew in numbers(index)]
        rising = all(axis == sorted(set(axis)) for axis in (slews, loads))
        if not values or not rising or len(values) != len(slews) * len(loads):
            raise ValueError(f"the values of a table {group.kind} do not match its indices")
        rows = [
            values[row :: len(slews)] if load_is_first else values[row * len(loads) :][: len(loads)]
            for row in range(len(slews))
        ]
        return Table(slews, loads, rows)

    def _cell(self, group: Group) -> Cell | None:
        pins = dict(sorted({name: pin for pin in group.each("pin") for name in pin.names}.items()))
        inputs, outputs = (
            {name: pin for name, pin in pins.items() if pin.attributes.get("direction") == direction}
            for direction in ("input", "output")
        )
        if _is_special(group) or not 0 < len(inputs) <= _MOST_INPUTS or not outputs:
            return None
        if any(
            "function" not in pin.attributes or "three_state" in pin.attributes for pin in outputs.values()
        ):
            return None
        if state := next(group.each("ff"), None):
            clock, data = (state.attributes.get(key, "").strip("() ") for key in ("clocked_on", "next_state"))
            if {clock, data.lstrip("!")} != inputs.keys():
                return None
            variables, rows = dict(zip(state.names, (_BUFFER, _INVERTER), strict=False)), 2
        elif len(outputs) == 1:
            clock, rows = None, 1 << len(inputs)
            variables = {
                name: sum(1 << row for row in range(rows) if row >> bit & 1)
                for bit, name in enumerate(inputs)
            }
        else:
            return None
        delays = [
            self.table(table, self.ns)
            for pin in outputs.values()
            for arc in pin.each("timing")
            for table in arc.each("cell_rise", "cell_fall")
        ]
        if not delays or (area := number(group.attributes.get("area", "0"))) <= 0:
            return None
        loads = {
            name: number(pin.attributes.get("capacitance", "0")) * self.pf for name, pin in inputs.items()
        }
        truths = {
            name: evaluate(pin.attributes["function"], variables) & (1 << rows) - 1
            for name, pin in outputs.items()
        }
        return Cell(group, area, loads, truths, clock, delays)


def _is_special(cell: Group) -> bool:
    return bool(
        any(cell.attributes.get(name) == "true" for name in _SPECIAL_ATTRIBUTES)
        or any(cell.each(*_SPECIAL_GROUPS))
        or any(pin.attributes.get("pg_type") == "backup_power" for pin in cell.each("pg_pin"))
        or _SPECIAL_NAMES.search(cell.name)
    )


def unit(text: str, symbol: str) -> float:
    """What a unit such as `10ps` is in seconds, farads or watts."""
    if not (match := re.fullmatch(rf"([\d.]+) *([munpf]?){symbol}", text.lower())) or not float(match[1]):
        raise ValueError(f"{text!r} is no unit that is known here")
    return float(match[1]) * _PREFIXES[match[2]]
