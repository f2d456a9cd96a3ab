"""The RAM's data lines, the moment at which they are read, and its byte masks."""

from collections.abc import Sequence
from typing import NamedTuple

from ..backends.board.link import reads, writes
from ..rtl.board.link_protocol import Space
from .stage import OTHER_LEAD, Failure, Subject, check_pins, listed, set_bits

_WORD, _HALF = 0xFFFF_FFFF, 0xFFFF
_RANDOM_PATTERNS = 48
#: Every line changes from one half to the other, which is the hardest case for their timing.
_TOGGLING = [0x0000_FFFF, 0xFFFF_0000, 0x5555_AAAA, 0xAAAA_5555] * 8
#: With fewer wrong words than this, a likeness among them could be chance.
_CONVINCING_ERRORS = 8


class Sample(NamedTuple):
    written: int
    read: int

    @property
    def wrong(self) -> int:
        return self.written ^ self.read

    def half(self, index: int) -> "Sample":
        """An SDRAM moves a word as two of these, the low one first."""
        return Sample(self.written >> 16 * index & _HALF, self.read >> 16 * index & _HALF)


def check(subject: Subject) -> str:
    walking = [1 << bit ^ background for background in (0, _WORD) for bit in range(32)]
    patterns = walking + _TOGGLING + [subject.random.getrandbits(32) for _ in range(_RANDOM_PATTERNS)]
    commands = []
    for pattern in patterns:
        # A line that is cut would still hold its charge, if nothing else were written in between.
        commands += writes(Space.RAM, 0, pattern) + writes(Space.RAM, subject.ram_words - 1, pattern ^ _WORD)
        commands += reads(Space.RAM, 0)
    samples = list(map(Sample, patterns, subject.link.words(commands)))
    if any(sample.wrong for sample in samples):
        raise _sdram_failure(subject, samples) if subject.has_sdram else _failure(subject, samples)
    _check_masks(subject)
    return f"{len(patterns)} patterns, and each byte alone"


def _check_masks(subject: Subject) -> None:
    commands = []
    for byte in range(4):
        commands += (
            writes(Space.RAM, 0, 0) + writes(Space.RAM, 0, _WORD, mask=1 << byte) + reads(Space.RAM, 0)
        )
    for byte, word in enumerate(subject.link.words(commands)):
        if word != (expected := 0xFF << 8 * byte):
            raise Failure(
                f"a write to one byte left 0x{word:08x}, not 0x{expected:08x}",
                *subject.ram_remedies(check_pins("the byte masks, DQM0 and DQM1")),
            )


def _failure(subject: Subject, samples: Sequence[Sample]) -> Failure:
    return Failure(_describe(samples, [f"bit {bit}" for bit in range(32)]), *subject.ram_remedies())


def _sdram_failure(subject: Subject, samples: Sequence[Sample]) -> Failure:
    first, second = ([sample.half(index) for sample in samples] for index in range(2))
    if not _wrong_lines(first) and len(_wrong_lines(second)) > 8:
        return Failure(
            "the first half of each word is right, but not the second, so the SDRAM's bursts are too short",
            check_pins("A0 to A2, which set their length"),
        )
    late, early = _takes_after(second, first), _takes_after(first, second)
    if late and not early:
        return Failure(
            "wrong read phase: the SDRAM's data come too late, and a half-word shows bits of the one before",
            "Bring the SDRAM's clock forward: build with `--sdram-lead` 1.5 ns higher.",
            subject.slower_clock,
            check_pins("A4 to A6, which set the CAS latency"),
        )
    if early and not late:
        return Failure(
            "wrong read phase: the SDRAM's data go too early, and a half-word shows bits of the one after",
            "Hold the SDRAM's clock back: build with `--sdram-lead` 1.5 ns lower. "
            "A slower clock does not help.",
            check_pins("A4 to A6, which set the CAS latency"),
        )

    lines = _wrong_lines(first + second)
    if len(lines) == 16:
        return Failure(
            "no data line can be trusted, so the SDRAM does not understand its commands",
            check_pins("CLK, CKE, CS, RAS, CAS, WE, A0 to A6 and A10"),
            OTHER_LEAD,
            subject.slower_clock,
        )
    names = [f"DQ{line}" for line in range(16)]
    suspects = [names[line] for line in lines]
    for byte in range(2):
        if lines == list(range(8 * byte, 8 * byte + 8)):
            suspects = [f"DQM{byte}, which turns that byte off"]
    return Failure(_describe(first + second, names), check_pins(listed(suspects)), OTHER_LEAD)


def _wrong_lines(samples: Sequence[Sample]) -> list[int]:
    return sorted({line for sample in samples for line in set_bits(sample.wrong)})


def _takes_after(halves: Sequence[Sample], neighbours: Sequence[Sample]) -> bool:
    """Whether every wrong bit is the one that its line carried in the neighbouring cycle."""
    return sum(bool(half.wrong) for half in halves) >= _CONVINCING_ERRORS and not any(
        half.wrong & (half.read ^ neighbour.written)
        for half, neighbour in zip(halves, neighbours, strict=True)
    )


def _describe(samples: Sequence[Sample], names: Sequence[str]) -> str:
    written, read = (
        [
            sum((sample[side] >> line & 1) << index for index, sample in enumerate(samples))
            for line in range(32)
        ]
        for side in range(2)
    )
    groups: dict[str, list[str]] = {}
    for line in _wrong_lines(samples):
        # Of two lines that touch, either the low or the high one wins.
        joined = any(
            read[line] == read[other] in (written[line] & written[other], written[line] | written[other])
            for other in range(len(names))
        )
        if read[line] in (0, (1 << len(samples)) - 1):
            fault = f"stuck at {read[line] & 1}"
        else:
            fault = "joined" if joined else "unreliable"
        groups.setdefault(fault, []).append(names[line])
    return "; ".join(
        f"{listed(lines)} {'is' if len(lines) == 1 else 'are'} {fault}" for fault, lines in groups.items()
    )
