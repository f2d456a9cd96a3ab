"""Reads a bitstream back with Project Trellis, and compares its wires and LUTs with a design's."""

import itertools
import re
from collections import defaultdict
from functools import cache

from vortex_hdl.fpga import nextpnr
from vortex_hdl.fpga.fabric import DATABASE, Place, tile_grid, wire_of

OUTPUTS = re.compile(r"F|Q|OFX|O|LOCK|INFF|RXDATA0|(DO[AB]|P)\d+")


@cache
def _unswitched(tile_type):
    """The pairs of sink and source that are joined while none of the tile's bits is set."""
    text = (DATABASE / "tiledata" / tile_type / "bits.db").read_text()
    defaults = re.findall(r"^\.mux (\S+)\n(?:\w.*\n)*?(\S+) -$", text, re.MULTILINE)
    return re.findall(r"^\.fixed_conn (\S+) (\S+)", text, re.MULTILINE) + defaults


@cache
def _relative(name):
    """Trellis names a wire of another tile by the way there, as in N1E2_JA0."""
    match = re.fullmatch(r"(?:\d+K_)?(?:(?:([NS])(\d+))?(?:([EW])(\d+))?_)?(.*)", name)
    down, right = (int(match[at + 1] or 0) * (1 if match[at] in ("S", "E") else -1) for at in (1, 3))
    return right, down, match[5]


class Readback:
    def __init__(self, bitstream, part):
        options = ["--input", "board.bit", "--textcfg", "board.config"]
        directory = nextpnr.run("Unpacking", "ecpunpack", options, {"board.bit": bitstream}, None)
        text = (directory / "board.config").read_text()
        sections = dict(re.findall(r"^\.tile (\S+)\n((?:\w.*\n)*)", text, re.MULTILINE))
        #: Both by column and row: each wire's drivers, and each logic tile's settings.
        self.drivers, self.settings = defaultdict(list), {}
        for x, y, name, tile in tile_grid(part):
            section = sections.get(name, "")
            arcs = re.findall(r"arc: (\S+) (\S+)", section)
            # In a carry slice, the bits that would choose the wide multiplexers mean INJECT1.
            for letter in re.findall(r"SLICE(.).MODE CCU2", section):
                arcs = [arc for arc in arcs if arc[1] not in (f"F5{letter}_SLICE", f"FX{letter}_SLICE")]
            switched = {sink for sink, _ in arcs}
            for pair in arcs + [pair for pair in _unswitched(tile["type"]) if pair[0] not in switched]:
                if any(re.match(r"\d+K_", end) and not end.startswith(part[-3:-1]) for end in pair):
                    continue
                sink, source = ((x + right, y + down, wire) for right, down, wire in map(_relative, pair))
                self.drivers[sink].append(source)
            if tile["type"] == "PLC2":
                self.settings[x, y] = dict(re.findall(r"(?:word|enum): (\S+) (\S+)", section))

    def faults(self, cells):
        """A line for each input that gets the wrong net, and for each LUT with the wrong function."""
        ports = [
            (name, cell, port, bits[0])
            for name, cell in cells.items()
            for port, bits in cell["connections"].items()
            if bits and wire_of(cell, port)[2] != "-"
        ]
        outputs = {wire_of(cell, port)[:3]: net for _, cell, port, net in ports if OUTPUTS.fullmatch(port)}
        nets = set(outputs.values())

        @cache
        def nets_on(wire):
            if wire in outputs:
                return {outputs[wire]}
            return set().union(*map(nets_on, self.drivers.get(wire, ())))

        for name, cell, port, net in ports:
            if net in nets and not (_is_lut(cell) and port in "ABCD"):
                if nets_on(wire_of(cell, port)[:3]) != {net}:
                    yield f"{name}.{port} has the wrong net"
        for name, cell in cells.items():
            if _is_lut(cell) and not self._has_function(cell, nets_on):
                yield f"{name} has the wrong function"

    def _has_function(self, cell, nets_on):
        x, y, slot = Place.of(cell)
        settings, prefix = self.settings[x, y], f"SLICE{'ABCD'[slot // 2]}"
        # An input without a net is high.
        wanted, found = [(cell["connections"].get(port) or [None])[0] for port in "ABCD"], []
        for port in "ABCD":
            is_tied = settings.get(f"{prefix}.{port}{slot % 2}MUX") == "1"
            found += [None] if is_tied else nets_on((x, y, f"{port}{slot}"))
        if len(found) != 4 or not set(found) <= {*wanted, None}:
            return False
        tables = (
            int(cell["parameters"]["INITVAL"], 2),
            int(settings.get(f"{prefix}.K{slot % 2}.INIT", "1" * 16), 2),
        )
        # A carry cell also uses the first quarter of its table, as a function of A and B.
        masks = (15, 3) if _mode(cell) == "CCU2" else (15,)
        nets = list(set(wanted) - {None})
        for values in itertools.product((0, 1), repeat=len(nets)):
            levels = {None: 1, **dict(zip(nets, values, strict=True))}
            rows = [sum(levels[net] << bit for bit, net in enumerate(inputs)) for inputs in (wanted, found)]
            if any((tables[0] >> (rows[0] & mask) ^ tables[1] >> (rows[1] & mask)) & 1 for mask in masks):
                return False
        return True


def _mode(cell):
    return cell["parameters"].get("MODE", "LOGIC").strip()


def _is_lut(cell):
    return cell["type"] == "TRELLIS_COMB" and _mode(cell) in ("LOGIC", "CCU2")
