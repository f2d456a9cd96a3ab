"""The kinds of RAM that a board can give the GPU."""

from dataclasses import dataclass

from ...errors import InputError


@dataclass(frozen=True, kw_only=True)
class Sdram:
    """One 16-bit SDR SDRAM with four banks. Times are least times, in nanoseconds.

    The defaults are slow enough for the 256 Mbit parts of speed grades -6 and -7 that hobby boards carry.
    """

    row_bits: int = 13
    column_bits: int = 9
    cas_latency: int = 2
    power_up: float = 200_000
    #: tREFI: the most time that may pass, on average, for each refresh.
    refresh_interval: float = 7800
    t_rcd: float = 21
    t_rp: float = 21
    t_ras: float = 45
    t_rc: float = 70
    t_rfc: float = 70
    t_wr: float = 20

    def __post_init__(self) -> None:
        for name, low, high in (("row_bits", 8, 13), ("column_bits", 8, 10), ("cas_latency", 2, 3)):
            if getattr(self, name) not in range(low, high + 1):
                raise InputError(f"{name} must be from {low} to {high}, not {getattr(self, name)!r}")
        times = dict.fromkeys(["t_rcd", "t_rp", "t_ras", "t_rc", "t_rfc", "t_wr"], (1, 200))
        for name, (low, high) in (times | {"power_up": (1, 1e7), "refresh_interval": (1500, 64_000)}).items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"{name} must be from {low:g} to {high:g} ns, not {getattr(self, name)!r}")

    @property
    def size(self) -> int:
        return 8 << self.row_bits + self.column_bits


@dataclass(frozen=True)
class BlockRam:
    """`size` bytes of the FPGA's own RAM."""

    size: int

    def __post_init__(self) -> None:
        if self.size not in range(1 << 16, (1 << 24) + 1, 1 << 16):
            raise InputError(f"Block RAM must be a multiple of 64 KiB up to 16 MiB, not {self.size!r} bytes")
