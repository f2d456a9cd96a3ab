"""An ECP5's tiles, and what the annealer and the router must know of a cell in one."""

import json
import re
from collections.abc import Iterator
from enum import IntEnum
from importlib.resources import files
from typing import Any, NamedTuple

from .nextpnr import PACKAGE

DATABASE = files(PACKAGE) / "share" / "trellis" / "database" / "ECP5"
_PAIRS = 8
OTHER_SLOT = 2 * _PAIRS
_BEL = re.compile(r"X(\d+)/Y(\d+)/(?:SLICE([A-D])\.(K|FF)([01])|.*)")
#: The ports that tracks reach, of a pad's registers and of a DDR memory's strobe buffer.
_PAD_PORTS = re.compile(r"(TX|TS|RX)DATA\d|INFF|CE|LSR|LOADN|MOVE|DIRECTION")
_STROBE_PORTS = re.compile(r"READ\w+|DYNDELAY\d|(RD|WR)(LOADN|MOVE|DIRECTION)|RST|PAUSE|BURSTDET|DATAVALID")


class TileKind(IntEnum):
    FROZEN = 0
    LOGIC = 1
    BLOCK_RAM = 2
    MULTIPLIER = 3


class Tie(IntEnum):
    """What must move with a cell."""

    FREE = 0
    TO_PAIR = 1
    TO_TILE = 2
    TO_NEXT_TILE = 3


class Exchange(IntEnum):
    """Which of a LUT's other inputs a signal may take in place of its own."""

    NEVER = 0
    IN_PAIRS = 1
    ANY = 2


_EXCHANGES = {"LOGIC": Exchange.ANY, "CCU2": Exchange.IN_PAIRS}


class Tile(NamedTuple):
    kind: TileKind
    #: The name of its place for a cell that is neither LUT nor flip-flop.
    other: str


class Place(NamedTuple):
    """`slot` counts a tile's LUTs, then its flip-flops, and then its other place."""

    x: int
    y: int
    slot: int

    @classmethod
    def of(cls, cell: dict[str, Any]) -> "Place":
        match = _BEL.fullmatch(cell["attributes"]["NEXTPNR_BEL"])
        assert match
        x, y, letter, kind, half = match.groups()
        slot = _PAIRS * (kind == "FF") + 2 * "ABCD".index(letter) + int(half) if letter else OTHER_SLOT
        return cls(int(x), int(y), slot)

    def bel(self, tile: Tile) -> str:
        layer, pair = divmod(self.slot, _PAIRS)
        name = f"SLICE{'ABCD'[pair // 2]}.{'FF' if layer else 'K'}{pair % 2}"
        return f"X{self.x}/Y{self.y}/{tile.other if self.slot == OTHER_SLOT else name}"


def tile_grid(part: str) -> Iterator[tuple[int, int, str, dict[str, Any]]]:
    """The column, row, name and record of each of Project Trellis's tiles."""
    for name, tile in json.loads((DATABASE / part / "tilegrid.json").read_text()).items():
        row, column = map(int, re.findall(r"R(\d+)C(\d+)", name)[0])
        yield column, row, name, tile


def read_tiles(part: str) -> dict[tuple[int, int], Tile]:
    """By column and row."""
    tiles: dict[tuple[int, int], Tile] = {}
    for column, row, _, tile in tile_grid(part):
        if tile["type"] == "PLC2":
            tiles[column, row] = Tile(TileKind.LOGIC, "SLICEC.RAMW")
        for site in tile["sites"]:
            for pattern, kind in ((r"EBR\d", TileKind.BLOCK_RAM), (r"MULT18_\d", TileKind.MULTIPLIER)):
                if re.fullmatch(pattern, site["name"]):
                    tiles[int(site["pos_col"]), row] = Tile(kind, site["name"])
    return tiles


def is_movable(cell: dict[str, Any]) -> bool:
    """Whether the annealer knows every rule that binds the cell. Any other freezes its tile."""
    if cell["type"] == "MULT18X18D":
        return not _uses(cell, "CLK0", "CLK1", "CLK2", "CLK3")
    inverts = any(
        setting(cell, name) in ("INV", "0") for name in ("CLKMUX", "LSRMUX", "WCKMUX", "WREMUX")
    )  # fmt: skip
    is_logic = cell["type"] in ("TRELLIS_COMB", "TRELLIS_FF", "TRELLIS_RAMW")
    return cell["type"] == "DP16KD" or (is_logic and not inverts and not _uses(cell, "F1", "FXA", "FXB"))


def ties(cells: dict[Place, dict[str, Any]]) -> dict[Place, Tie]:
    """Of the cells that are not free."""
    found: dict[Place, Tie] = {}
    for place, cell in cells.items():
        if place.slot == OTHER_SLOT or setting(cell, "MODE") in ("CCU2", "DPRAM", "RAMW_BLOCK"):
            carries_on = place.slot == _PAIRS - 1 and _uses(cell, "FCO")
            found[place] = Tie.TO_NEXT_TILE if carries_on else Tie.TO_TILE
    for place, cell in cells.items():
        if cell["type"] == "TRELLIS_FF" and _uses(cell, "DI"):
            lut = place._replace(slot=place.slot - _PAIRS)
            found[place] = min(found.setdefault(lut, Tie.TO_PAIR), Tie.TO_TILE)
    return found


def shared_inputs(cell: dict[str, Any]) -> tuple[str, str]:
    """What a flip-flop shares with the other of its slice, and with the others of its tile."""
    ports = cell["connections"]
    return (
        f"{ports.get('CE') or ''} {setting(cell, 'CEMUX')} {setting(cell, 'GSR')}",
        f"{ports.get('CLK')} {ports.get('LSR') or ''} {setting(cell, 'SRMODE') == 'ASYNC'}",
    )


def wire_of(cell: dict[str, Any], port: str) -> tuple[int, int, str, Exchange]:
    """The tile and name of a port's wire. One that no track reaches gets the name "-"."""
    x, y, slot = Place.of(cell)
    pair, letter = slot % _PAIRS, cell["attributes"]["NEXTPNR_BEL"][-1]
    name, exchange = "-", Exchange.NEVER
    match cell["type"], port:
        case "TRELLIS_COMB" | "TRELLIS_FF", "A" | "B" | "C" | "D" | "M" | "F" | "Q":
            name = f"{port}{pair}_SLICE"
            exchange = _EXCHANGES.get(setting(cell, "MODE") or "LOGIC", exchange)
        case "TRELLIS_COMB" | "TRELLIS_FF", "CE" | "LSR" | "WRE":
            name = f"{port}{pair // 2}_SLICE"
        case "TRELLIS_COMB", "OFX":
            name = f"F{'5X'[pair % 2]}{'ABCD'[pair // 2]}_SLICE"
        case "TRELLIS_RAMW", _ if len(port) == 2:
            name = f"{port[0]}{4 + int(port[1])}_SLICE"
        case "DP16KD", _:
            name = f"J{port}_EBR"
        case "MULT18X18D", _:
            name = f"J{port}_MULT18"
        case "TRELLIS_IO", "I" | "T" | "O":
            name = {"I": "PADDO", "T": "PADDT", "O": "JPADDI"}[port] + f"{letter}_PIO"
        case "IOLOGIC" | "SIOLOGIC", _ if _PAD_PORTS.fullmatch(port):
            name = f"J{port}{letter}_{cell['type']}"
        case "EHXPLLL", "LOCK" | "RST" | "STDBY":
            name = f"J{port}_PLL"
        case "DQSBUFM", _ if _STROBE_PORTS.fullmatch(port):
            name = f"J{port}_DQS"
        case "DDRDLL", "RST" | "UDDCNTLN" | "FREEZE" | "LOCK":
            name = f"J{port}_DDRDLL"
        case "CLKDIVF", "RST" | "ALIGNWD":
            name = f"J{port}_CLKDIV{letter}"
    return x, y, name, exchange


def _uses(cell: dict[str, Any], *ports: str) -> bool:
    return any(cell["connections"].get(port) for port in ports)


def setting(cell: dict[str, Any], name: str) -> str:
    return cell["parameters"].get(name, "").strip()
