"""What nextpnr starts from."""

from dataclasses import dataclass, field
from pathlib import Path

from .floorplan import Floorplan, constrained
from .nextpnr import Part, best_placer


@dataclass(frozen=True)
class Design:
    #: Yosys's JSON.
    netlist: Path
    #: An LPF that gives the pins and the oscillators.
    constraints: str
    part: Part
    #: For any clock whose frequency does not follow from the constraints.
    mhz: float
    seed: int = 1
    floorplan: Floorplan = field(default_factory=dict)

    def inputs(self) -> dict[str, str | Path]:
        netlist = (
            constrained(self.netlist, self.part.device, self.floorplan) if self.floorplan else self.netlist
        )
        return {"netlist.json": netlist, "pins.lpf": self.constraints}

    def options(self) -> list[str]:
        return [
            *self.part.options(), "--json", "netlist.json", "--lpf", "pins.lpf", "--seed", str(self.seed),
            "--freq", f"{self.mhz:f}", "--placer", best_placer(), "--timing-allow-fail",
        ]  # fmt: skip
