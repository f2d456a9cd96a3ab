"""What every stage is given, and how it fails."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

from ..backends.board import BoardBackend
from ..runtime.device import Device

POWER = "Give the board more power: a short cable, and a USB port of its own or a powered hub."
OTHER_LEAD = "Move the SDRAM's clock: build with `--sdram-lead` 1.5 ns higher, or failing that lower."
BAD_CHIP = "If the same bits fail at every clock, the RAM itself is faulty."
_CALIBRATION = (
    "On the BIOS's console, run `sdram_init` and `sdram_test`. Check that the SoC names the DRAM that is on "
    "the board, and that its CPU keeps out of the host's share of the RAM."
)


class Failure(Exception):
    """What a stage found, and what to try about it, the likeliest cure first."""

    def __init__(self, finding: str, *remedies: str) -> None:
        super().__init__(finding)
        self.remedies = remedies


@dataclass(frozen=True, kw_only=True)
class Effort:
    #: Short frames in which losses are counted, and the bytes of a long transfer each way.
    frames: int
    transfer_bytes: int
    #: Places in RAM that the host samples, and for how long RAM must keep its contents.
    places: int
    hold_seconds: float
    #: Sets of operands that each thread gives to each instruction.
    rounds: int
    #: The most RAM that the GPU fills.
    fill_bytes: int


FULL = Effort(frames=200, transfer_bytes=8192, places=128, hold_seconds=5, rounds=128, fill_bytes=1 << 32)
QUICK = Effort(frames=16, transfer_bytes=512, places=16, hold_seconds=0.1, rounds=8, fill_bytes=1 << 14)


class Subject:
    """A board under test. Until `device` has mapped some of the RAM, a stage may write anywhere in it."""

    def __init__(self, connect: Callable[[], BoardBackend], effort: Effort) -> None:
        self._connect, self.effort, self.random = connect, effort, Random(0)
        self._open()
        self.ram_words = self.backend.memory_bytes // 4
        #: Whether the RAM is behind our own controller, so that a fault can be traced to a pin.
        self.has_sdram = self.backend.sdram_column_bits > 0

    def _open(self) -> None:
        self.backend = backend = self._connect()
        self.link, self.device = backend.link, Device(backend.config, backend)

    def free_ram(self) -> None:
        """What a connection has mapped stays mapped until the next."""
        self.close()
        self._open()

    def close(self) -> None:
        self.device.close()

    @property
    def slower_clock(self) -> str:
        """The remedy for logic that misses its timing."""
        mhz = max(self.backend.clock_hz * 3 // 4_000_000, 20)
        option = f"--sys-clk-freq {mhz}e6" if self.link.is_bridge else f"--clock {mhz}"
        return f"Build with a slower clock, such as `{option}`."

    def ram_remedies(self, *for_sdram: str) -> tuple[str, ...]:
        """Only an SDRAM of ours has pins and settings that we know."""
        if self.has_sdram:
            return for_sdram
        return (*[_CALIBRATION] * self.link.is_bridge, self.slower_clock, POWER)


def check_pins(which: str) -> str:
    return f"Compare the build's constraints with the board's schematic, and inspect the solder, at {which}."


def listed(items: Iterable[object], last_link: str = "and") -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} {last_link} {last}" if first else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def size_text(size: int) -> str:
    return f"{size / (1 << 20):.4g} MiB" if size >= 1 << 20 else f"{size / 1024:.4g} KiB"


def set_bits(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]
