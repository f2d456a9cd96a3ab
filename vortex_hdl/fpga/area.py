"""What a design takes of an FPGA, and what the FPGA has."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass

RESOURCES = ("LUTs", "flip-flops", "block RAMs", "multipliers")


@dataclass(frozen=True)
class Area:
    """Counts of an FPGA's resources. Block RAMs are its smallest kind, and multipliers are 18 x 18."""

    luts: int = 0
    flip_flops: int = 0
    block_rams: int = 0
    multipliers: int = 0

    def __add__(self, other: "Area") -> "Area":
        return Area(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, count: int) -> "Area":
        return Area(*(count * amount for amount in astuple(self)))

    def excess(self, capacity: "Area") -> list[str]:
        """A phrase for each resource of which this is more than `capacity`."""
        rows = zip(RESOURCES, astuple(self), astuple(capacity), strict=True)
        return [f"{needed:,} {name} of {present:,}" for name, needed, present in rows if needed > present]


@dataclass(frozen=True)
class Family:
    """A family of FPGAs as Yosys sees it: its synthesis command, and the area of each kind of cell."""

    command: str
    #: The label of the command's closing step, which spends minutes on naming cells and is left out.
    closing_step: str
    #: The option that keeps modules apart, and the one that merges them.
    hierarchy_options: tuple[str, str]
    cells: Mapping[str, Area]
    #: The vendor's cells that Yosys has wrong. CELL_stand_in.v, beside this file, replaces each.
    stand_ins: tuple[str, ...] = ()

    def area_of(self, counts: Mapping[str, int]) -> Area:
        return sum((self.cells[kind] * count for kind, count in counts.items() if kind in self.cells), Area())


def _each(names: str, area: Area) -> dict[str, Area]:
    return dict.fromkeys(names.split(), area)


_LUT, _FLIP_FLOP = Area(luts=1), Area(flip_flops=1)
_BLOCK_RAM, _MULTIPLIER = Area(block_rams=1), Area(multipliers=1)

ECP5 = Family(
    "synth_ecp5", "check", ("-noflatten", ""),
    {"LUT4": _LUT, "CCU2C": _LUT * 2, "TRELLIS_DPR16X4": _LUT * 6, "TRELLIS_FF": _FLIP_FLOP}
    | _each("DP16KD PDPW16KD", _BLOCK_RAM) | {"MULT18X18D": _MULTIPLIER},
)  # fmt: skip
XILINX_7 = Family(
    "synth_xilinx -family xc7 -noiopad", "check", ("", "-flatten"),
    _each("INV LUT1 LUT2 LUT3 LUT4 LUT5 LUT6 SRL16E SRLC32E RAM32X1S RAM64X1S", _LUT)
    | _each("RAM32X1D RAM64X1D RAM128X1S", _LUT * 2) | _each("RAM32M RAM64M RAM128X1D RAM256X1S", _LUT * 4)
    | _each("FDRE FDSE FDCE FDPE", _FLIP_FLOP)
    | {"RAMB18E1": _BLOCK_RAM, "RAMB36E1": _BLOCK_RAM * 2, "DSP48E1": _MULTIPLIER},
)  # fmt: skip
CYCLONE_V = Family(
    "synth_intel_alm -family cyclonev -noiopad -noclkbuf", "check", ("-noflatten", ""),
    {f"MISTRAL_{kind}": _LUT for kind in "NOT ALUT2 ALUT3 ALUT4 ALUT5 ALUT6 ALUT_ARITH MLAB".split()}
    | {"MISTRAL_FF": _FLIP_FLOP, "MISTRAL_M10K": _BLOCK_RAM, "MISTRAL_MUL27X27": _MULTIPLIER * 2}
    | _each("MISTRAL_MUL9X9 MISTRAL_MUL18X18", _MULTIPLIER),
    stand_ins=("altiobuf_out",),
)  # fmt: skip

#: By the start of a part's name, in upper case.
CAPACITIES = {
    "LFE5U-12F": Area(12_144, 12_144, 32, 28),
    **_each("LFE5U-25F LFE5UM-25F LFE5UM5G-25F", Area(24_288, 24_288, 56, 28)),
    **_each("LFE5U-45F LFE5UM-45F LFE5UM5G-45F", Area(43_848, 43_848, 108, 72)),
    **_each("LFE5U-85F LFE5UM-85F LFE5UM5G-85F", Area(83_640, 83_640, 208, 156)),
    "XC7A35T": Area(20_800, 41_600, 100, 90),
    "XC7A100T": Area(63_400, 126_800, 270, 240),
    "XC7A200T": Area(134_600, 269_200, 730, 740),
    "5CSEBA6": Area(83_820, 167_640, 553, 224),
}
