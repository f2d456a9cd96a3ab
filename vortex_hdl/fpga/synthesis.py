"""Synthesis with Yosys: of a whole design, or of each of its modules to see where the area goes."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path

from ..tools.toolsets import YOSYS
from .area import ECP5, RESOURCES, Area, Family
from .steps import run_step

#: The texts of a design by file name: Verilog (`.v`), RTLIL (`.il`), and any files that those read.
Sources = Mapping[str, str]
_READERS = {".v": "read_verilog", ".il": "read_rtlil"}

# Gives each output its own least depth of LUTs. The default mapper lets every path grow as long as the
# longest, though it knows nothing of the time that wires, block RAMs and multipliers take.
_MAPPING_FOR_ROUTING = "abc -lut 4 -script +strash;dc2;dch,-f;if,-K,4,-t"


@dataclass(frozen=True)
class Netlist:
    area: Area
    #: Yosys's JSON, for the ECP5 alone.
    path: Path


@dataclass(frozen=True)
class Unit:
    """`count` copies of one module. `area` is that of all the copies, with the units inside them."""

    name: str
    count: int
    area: Area
    parts: tuple["Unit", ...]


def synthesize(
    sources: Sources, top: str, family: Family, *, for_routing: bool = False, log: Path | None = None
) -> Netlist:
    """With the family's plain command, unless the netlist is `for_routing` on a board."""
    command = _command(family, top, flatten=True)
    script = _lane_by_lane(sources, command, family) if for_routing else _plain(command, family)
    # Timing reports name a path by its cells, so flip-flops take the names of their signals.
    export = ["rename -wire -suffix _ff t:TRELLIS_FF", "blackbox =A:whitebox", "write_json netlist.json"]
    directory = _run_yosys("Synthesising", sources, family, script, export if family is ECP5 else [], log)
    return Netlist(family.area_of(_cell_counts(directory)[top]), directory / "netlist.json")


def area_by_unit(sources: Sources, top: str, family: Family, *, log: Path | None = None) -> Unit:
    """Synthesises each module on its own, so nothing is saved across their ports."""
    script = _plain(_command(family, top, flatten=False), family)
    modules = _cell_counts(_run_yosys("Synthesising each unit", sources, family, script, [], log))

    def unit(module: str, count: int) -> Unit:
        cells = modules[module]
        parts = [unit(kind, count * copies) for kind, copies in cells.items() if kind in modules]
        area = sum((part.area for part in parts), family.area_of(cells) * count)
        return Unit(_short_name(module), count, area, _merged(parts))

    return unit(top, 1)


def unit_table(root: Unit, *, least_luts: int = 40) -> str:
    """One row for each unit, largest first, but for those with few LUTs and nothing else of note."""

    def rows(unit: Unit, depth: int) -> Iterator[tuple[str, ...]]:
        label = "  " * depth + unit.name + (f" x{unit.count}" if unit.count > 1 else "")
        yield label, *(f"{amount:,}" for amount in astuple(unit.area))
        for part in unit.parts:
            if part.area.luts >= least_luts or part.area.block_rams or part.area.multipliers:
                yield from rows(part, depth + 1)

    table = [("unit", *RESOURCES), *rows(root, 0)]
    width = max(len(row[0]) for row in table)
    return "\n".join(row[0].ljust(width) + "".join(cell.rjust(13) for cell in row[1:]) for row in table)


def _short_name(module: str) -> str:
    return re.sub(r"^vortex_(system_)?(?!system$|board$)|\$\d+$", "", module.rpartition(".")[2])


def _merged(units: list[Unit]) -> tuple[Unit, ...]:
    """Adds up numbered siblings, such as `bank_0` and `bank_1`."""
    groups: dict[str, list[Unit]] = {}
    for unit in units:
        groups.setdefault(
            unit.name if unit.name.startswith("ram_") else re.sub(r"(_?\d+)+$", "", unit.name), []
        ).append(unit)
    merged = [
        group[0] if len(group) == 1 else Unit(
            name, sum(unit.count for unit in group), sum((unit.area for unit in group), Area()),
            _merged([part for unit in group for part in unit.parts]),
        )
        for name, group in groups.items()
    ]  # fmt: skip
    return tuple(sorted(merged, key=lambda unit: -unit.area.luts))


def _command(family: Family, top: str, *, flatten: bool) -> str:
    return f"{family.command} {family.hierarchy_options[flatten]} -top {top}"


def _plain(command: str, family: Family) -> list[str]:
    return [f"{command} -run :{family.closing_step}"]


def _lane_by_lane(sources: Sources, command: str, family: Family) -> list[str]:
    """Keeps lanes and RAMs as modules until their flip-flops are mapped.

    Each is then worked on once, which is much quicker. And every lane keeps its own copy of its control
    flip-flops, where Yosys would merge them into one that has to drive the whole chip.
    """
    names = [Path(name).stem for name in sources if name.endswith(".v")]
    apart = [f"setattr -mod -set keep_hierarchy 1 {name}_* *.* %d {name}_core %d" for name in names]
    together = ["setattr -mod -unset keep_hierarchy", "flatten", "opt_clean"]
    if family is not ECP5:
        return [*apart, *_plain(command, family), *together]
    return [
        *apart, f"{command} -run :map_luts", *together, _MAPPING_FOR_ROUTING, "clean",
        f"{command} -run map_cells:{family.closing_step}",
    ]  # fmt: skip


def _run_yosys(
    activity: str, sources: Sources, family: Family, synthesis: list[str], export: list[str], log: Path | None
) -> Path:
    stand_ins = [Path(__file__).with_name(f"{cell}_stand_in.v") for cell in family.stand_ins]
    sources = {**sources, **{path.name: path.read_text() for path in stand_ins}}
    script = [f"{reader} {name}" for name in sources if (reader := _READERS.get(Path(name).suffix))]
    script += [f"chtype -map {cell} {cell}_stand_in" for cell in family.stand_ins]
    script += [
        # A user's policy may hold an `ArrayLayout`, whose names clash: see `rtl/lib/items.py`.
        "rename -hide w:*[[]*",
        # Otherwise ABC proves each mapping equivalent, which is slow and changes nothing.
        "scratchpad -set abc9.verify 0",
        *synthesis,
        "hierarchy -check",
        "tee -q -o cells.json stat -json",
        *export,
    ]
    return run_step(
        f"{activity} with Yosys", lambda: [YOSYS.directory() / "yosys", "-s", "script.ys"],
        identity=[YOSYS.found_version()], inputs={**sources, "script.ys": "\n".join(script)}, log=log,
    )  # fmt: skip


def _cell_counts(directory: Path) -> dict[str, Counter[str]]:
    modules = json.loads((directory / "cells.json").read_text())["modules"]
    return {
        name.removeprefix("\\"): Counter(
            {kind.removeprefix("\\"): count for kind, count in module["num_cells_by_type"].items()}
        )
        for name, module in modules.items()
    }
