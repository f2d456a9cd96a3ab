"""Reads a bitstream back with Project Trellis, and compares its wires and LUTs with a placed design's.

It shares nothing with the router but the names of the cells' wires: the switches come from Trellis's own
database, and each input is followed from its cell back to whatever drives it.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from . import nextpnr
from .fabric import DATABASE, Place, setting, tile_grid, wire_of

#: A column, a row and a name.
Wire = tuple[int, int, str]
#: The nets at a LUT's four inputs. An input without one is high.
_Inputs = tuple[int | None, ...]

_OUTPUT = re.compile(r"F|Q|OFX|O|LOCK|INFF|RXDATA\d|BURSTDET|DATAVALID|(DO[AB]|P)\d+")
_LUT_PORTS = "A", "B", "C", "D"


class Readback:
    def __init__(self, bitstream: Path, part: nextpnr.Part, *, log: Path | None = None) -> None:
        options = ["--input", "board.bit", "--textcfg", "board.config"]
        directory = nextpnr.run(
            "Reading the bitstream back", "ecpunpack", options, {"board.bit": bitstream}, log
        )
        text = (directory / "board.config").read_text()
        sections = dict(re.findall(r"^\.tile (\S+)\n((?:\w.*\n)*)", text, re.MULTILINE))
        #: The switches that are on, by the wire that they drive.
        self._switched: dict[Wire, list[Wire]] = defaultdict(list)
        #: Both by column and row: the type of each tile there with the wires that it switches, and the
        #: settings of a logic tile.
        self._tiles: dict[tuple[int, int], list[tuple[str, set[str]]]] = defaultdict(list)
        self._settings: dict[tuple[int, int], dict[str, str]] = {}
        for x, y, name, tile in tile_grid(part.device):
            section = sections.get(name, "")
            arcs = re.findall(r"arc: (\S+) (\S+)", section)
            # In a carry slice, the bits that would choose the wide multiplexers mean INJECT1.
            for letter in re.findall(r"SLICE(.).MODE CCU2", section):
                arcs = [arc for arc in arcs if arc[1] not in (f"F5{letter}_SLICE", f"FX{letter}_SLICE")]
            for sink, source in arcs:
                if _exists(sink, part.die) and _exists(source, part.die):
                    self._switched[_seen_from(x, y, sink)].append(_seen_from(x, y, source))
            self._tiles[x, y].append((tile["type"], {sink for sink, _ in arcs}))
            if tile["type"] == "PLC2":
                self._settings[x, y] = dict(re.findall(r"(?:word|enum): (\S+) (\S+)", section))

        #: By a wire's name, and then by the way to it from a tile, and that tile's type.
        self._unswitched: dict[str, dict[tuple[int, int], dict[str, list[tuple[str, str]]]]] = {}
        for kind in {kind for tiles in self._tiles.values() for kind, _ in tiles}:
            for sink, source in _joined_by_default(kind):
                if _exists(sink, part.die) and _exists(source, part.die):
                    right, down, name = _relative(sink)
                    kinds = self._unswitched.setdefault(name, {}).setdefault((right, down), {})
                    kinds.setdefault(kind, []).append((sink, source))

    def faults(self, cells: Mapping[str, Any]) -> Iterator[str]:
        """A line for each input that gets the wrong net, and for each LUT with the wrong function."""
        ports = [
            (name, port, wire[:3], bits[0])
            for name, cell in cells.items()
            for port, bits in cell["connections"].items()
            if bits and (wire := wire_of(cell, port))[2] != "-"
        ]
        outputs = {wire: net for _, port, wire, net in ports if _OUTPUT.fullmatch(port)}
        nets, luts = set(outputs.values()), {name for name, cell in cells.items() if _is_lut(cell)}
        known: dict[Wire, tuple[int, ...]] = {wire: (net,) for wire, net in outputs.items()}

        def nets_on(wire: Wire) -> tuple[int, ...]:
            if wire not in known:
                # A loop of switches carries nothing.
                known[wire] = ()
                known[wire] = tuple({net for source in self._drivers(wire) for net in nets_on(source)})
            return known[wire]

        for name, port, wire, net in ports:
            if net in nets and not (name in luts and port in _LUT_PORTS) and nets_on(wire) != (net,):
                yield f"{name}.{port} has the wrong net"
        for name in sorted(luts):
            cell = cells[name]
            x, y, slot = Place.of(cell)
            settings, prefix = self._settings[x, y], f"SLICE{'ABCD'[slot // 2]}"
            found = [
                (None,) if settings.get(f"{prefix}.{port}{slot % 2}MUX") == "1"
                else nets_on((x, y, f"{port}{slot}"))
                for port in _LUT_PORTS
            ]  # fmt: skip
            table = settings.get(f"{prefix}.K{slot % 2}.INIT", "1" * 16)
            # A net from a cell whose wires we do not know, such as a clock, cannot be told from another.
            unknown = {net for net in _inputs_of(cell) if net is not None} - nets
            readings = itertools.product(*(drivers or unknown for drivers in found))
            is_shorted = any(len(drivers) > 1 for drivers in found)
            if is_shorted or not any(_computes(cell, table, inputs) for inputs in readings):
                yield f"{name} has the wrong function"

    def _drivers(self, wire: Wire) -> Iterator[Wire]:
        yield from self._switched.get(wire, ())
        for (right, down), kinds in self._unswitched.get(wire[2], {}).items():
            x, y = wire[0] - right, wire[1] - down
            for kind, switched in self._tiles.get((x, y), ()):
                pairs = kinds.get(kind, ())
                yield from (_seen_from(x, y, source) for sink, source in pairs if sink not in switched)


def _joined_by_default(tile_type: str) -> list[tuple[str, str]]:
    """The pairs of sink and source that are joined while none of the tile's bits is set."""
    text = (DATABASE / "tiledata" / tile_type / "bits.db").read_text()
    defaults = re.findall(r"^\.mux (\S+)\n(?:\w.*\n)*?(\S+) -$", text, re.MULTILINE)
    return re.findall(r"^\.fixed_conn (\S+) (\S+)", text, re.MULTILINE) + defaults


@cache
def _exists(name: str, die: int) -> bool:
    """A wire that only one size of FPGA has is named as in 85K_S1_JA0."""
    return not re.match(r"\d+K_", name) or name.startswith(f"{die}K_")


@cache
def _relative(name: str) -> Wire:
    """Trellis names a wire of another tile by the way there, as in N1E2_JA0."""
    match = re.fullmatch(r"(?:\d+K_)?(?:(?:([NS])(\d+))?(?:([EW])(\d+))?_)?(.*)", name)
    assert match
    down, right = (int(match[at + 1] or 0) * (1 if match[at] in ("S", "E") else -1) for at in (1, 3))
    return right, down, match[5]


def _seen_from(x: int, y: int, name: str) -> Wire:
    right, down, wire = _relative(name)
    return x + right, y + down, wire


def _is_lut(cell: dict[str, Any]) -> bool:
    return cell["type"] == "TRELLIS_COMB" and setting(cell, "MODE") in ("", "LOGIC", "CCU2")


def _inputs_of(lut: dict[str, Any]) -> _Inputs:
    return tuple((lut["connections"].get(port) or [None])[0] for port in _LUT_PORTS)


def _computes(cell: dict[str, Any], table: str, inputs: _Inputs) -> bool:
    """Whether a LUT with this table and these inputs does the cell's work."""
    wanted = _inputs_of(cell)
    if not set(inputs) <= {*wanted, None}:
        return False
    # With each net numbered by its first input, most LUTs are like one that has been compared already.
    numbered = [
        tuple(None if net is None else wanted.index(net) for net in nets) for nets in (wanted, inputs)
    ]
    is_carry = setting(cell, "MODE") == "CCU2"
    return all(
        _outputs(setting(cell, "INITVAL"), numbered[0], mask) == _outputs(table, numbered[1], mask)
        # A carry cell also uses the first quarter of its table, as a function of A and B.
        for mask in ((15, 3) if is_carry else (15,))
    )


@cache
def _outputs(table: str, inputs: _Inputs, mask: int) -> list[int]:
    """A LUT's output for every state of the nets 0 to 3."""
    rows = (
        sum((1 if net is None else levels[net]) << bit for bit, net in enumerate(inputs))
        for levels in itertools.product((0, 1), repeat=4)
    )
    return [int(table, 2) >> (row & mask) & 1 for row in rows]
