"""Whether the RAM keeps its contents while nothing reads it, as a DRAM does only if it is refreshed."""

import struct
from time import sleep

from ..backends.board.link import reads, writes
from ..rtl.board.link_protocol import Space
from .stage import BAD_CHIP, POWER, Failure, Subject, counted

_BLOCK_WORDS = 16


def check(subject: Subject) -> str:
    link, seconds, random = subject.link, subject.effort.hold_seconds, subject.random
    places = random.sample(range(0, subject.ram_words, _BLOCK_WORDS), subject.effort.places)
    blocks = {place: random.randbytes(4 * _BLOCK_WORDS) for place in places}
    link.run([command for place, data in blocks.items() for command in writes(Space.RAM, place, data)])
    written = [word for (word,) in struct.iter_unpack("<I", b"".join(blocks.values()))]

    def changed_bits() -> int:
        words = link.words([command for place in places for command in reads(Space.RAM, place, _BLOCK_WORDS)])
        return sum((word ^ other).bit_count() for word, other in zip(words, written, strict=True))

    bits = counted(32 * len(written), "bit")
    if changed := changed_bits():
        raise Failure(f"{changed:,} of {bits} changed at once", subject.slower_clock, POWER, BAD_CHIP)
    hold(subject)
    if changed := changed_bits():
        raise Failure(f"{changed:,} of {bits} changed within {seconds:g} s", *remedies(subject))
    return f"{bits} in {len(places)} places, for {seconds:g} s"


def hold(subject: Subject) -> None:
    sleep(subject.effort.hold_seconds)


def remedies(subject: Subject) -> tuple[str, ...]:
    return subject.ram_remedies(
        "Refresh more often: set `Sdram(refresh_interval=3900)` in the board's file, and build again.",
        "Check that the platform's oscillator is the board's, since a slower one stretches the refresh.",
        "Let the board cool: a hot chip forgets sooner.",
    )
