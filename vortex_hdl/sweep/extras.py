"""What a sweep measures at each point besides cycles: areas, and energy."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from ..chip.library import Library
from ..config import Config
from ..files import PathLike
from ..fpga.area import ECP5, Area
from ..observe.energy.table import Table
from ..tools.cache import digest

FPGA_COLUMNS = tuple(spec.name for spec in fields(Area))
#: These, and no other figures, have fractions.
CHIP_COLUMNS = ("area_mm2", "ram_area_mm2", "fmax_mhz")
#: The columns that hold a digest of a user's file, and what each file is.
SOURCE_COLUMNS = {"library": "cell library", "energy_table": "table of energy costs"}


@dataclass(frozen=True)
class Extras:
    fpga_area: bool = False
    #: The path of a cell library.
    liberty: str | None = None
    #: As for `Device`.
    energy: bool | PathLike = False
    #: By their SOURCE_COLUMNS.
    digests: dict[str, str] = field(default_factory=dict)

    @classmethod
    def checked(
        cls, base: Config, *, fpga_area: bool, liberty: str | None, energy: bool | PathLike
    ) -> "Extras":
        """Refuses a bad file now, and not at every point."""
        digests = {}
        if liberty is not None:
            digests["library"] = "l" + digest(Library.load(liberty).text)
        if energy:
            table = Table.load(energy, base)
            digests["energy_table"] = "e" + digest(repr(replace(table, name="")))
        return cls(fpga_area, liberty, energy, digests)

    @property
    def columns(self) -> set[str]:
        """A point that has these needs no further run."""
        return {"cycles", *FPGA_COLUMNS * self.fpga_area, *self.digests}

    def areas(self, config: Config) -> dict[str, Any]:
        figures = {}
        if self.fpga_area:
            from ..fpga.project import bare_sources
            from ..fpga.synthesis import synthesize

            figures |= asdict(synthesize(*bare_sources(config), ECP5).area)
        if self.liberty is not None:
            from ..chip.estimate import estimate

            report = estimate(config, Library.load(self.liberty))
            report |= report["assumed"]
            figures |= {name: report[name] for name in (*CHIP_COLUMNS, "ram_bits")}
        return figures
