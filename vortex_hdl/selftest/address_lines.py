"""The RAM's address lines: no two addresses may lead to one cell.

Two lines that carry the same kinds of address can be exchanged without harm, and so without a sign.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..backends.board.link import reads, writes
from ..rtl.board.link_protocol import Space
from .stage import Failure, Subject, check_pins, counted, listed


class Line(NamedTuple):
    pin: str
    #: "column", "bank" or "row".
    role: str


def check(subject: Subject) -> str:
    bits = (subject.ram_words - 1).bit_length()
    walking = [0, *(1 << bit for bit in range(bits))]
    holders = _whose_word(subject, walking)
    if None not in holders and (
        shared := [bit for bit in range(bits) if holders.count(holders[bit + 1]) > 1]
    ):
        if subject.has_sdram:
            raise sdram_failure(shared, bits, subject.backend.sdram_column_bits)
        which = f"bit{'s' * (len(shared) > 1)} {listed(bit + 2 for bit in shared)}"
        raise Failure(f"addresses that differ in {which} lead to the same cells", *subject.ram_remedies())

    scattered = subject.random.sample(range(subject.ram_words), 4 * subject.effort.places)
    for places, found in (walking, holders), (scattered, _whose_word(subject, scattered)):
        if wrong := [place for place, holder in zip(places, found, strict=True) if holder != place]:
            raise Failure(
                f"{len(wrong)} of {len(places)} addresses lose their word, among them 0x{4 * wrong[0]:x}",
                *subject.ram_remedies(
                    check_pins("A10, which also closes rows, and at BA0 and BA1"), subject.slower_clock
                ),
            )
    return f"{counted(bits, 'bit')}, alone and together"


def _whose_word(subject: Subject, places: Sequence[int]) -> list[int | None]:
    """Gives each place a word of its own. Returns, for each, the place whose word it then has."""
    owners = dict(zip(subject.random.sample(range(1 << 32), len(places)), places, strict=True))
    commands = [command for word, place in owners.items() for command in writes(Space.RAM, place, word)]
    commands += [command for place in places for command in reads(Space.RAM, place)]
    return [owners.get(word) for word in subject.link.words(commands)]


def sdram_failure(shared: Sequence[int], bits: int, column_bits: int) -> Failure:
    """`shared` are the bits of a word's address that fail to tell cells apart."""
    row_bits = bits - column_bits - 1
    # As `rtl/board/sdram.py` lays them out. A0 of a column tells a word's halves apart.
    columns = [Line(f"A{pin}", "column") for pin in range(1, column_bits)]
    rows = [Line(f"A{pin}", "row") for pin in range(row_bits)]
    lines = [*columns, Line("BA0", "bank"), Line("BA1", "bank"), *rows]
    bad = [lines[bit] for bit in shared]
    # With two banks as one, the controller is also wrong about which rows are open.
    bad = [line for line in bad if line.role == "bank"] or bad
    pins = list(dict.fromkeys(line.pin for line in bad))
    verb = "does" if len(pins) == 1 else "do"

    smaller = [
        f"If the chip is smaller than the board's file says, set `Sdram({field}={count - len(bad)})` there."
        for field, count, kind in (("row_bits", row_bits, rows), ("column_bits", column_bits, columns))
        if bad == kind[-len(bad) :] and count - len(bad) >= 8
    ]
    if all(line.role == "column" and Line(line.pin, "row") in rows for line in bad):
        others = listed((f"A{pin}" for pin in range(column_bits, 13) if pin != 10), "or")
        return Failure(
            f"{listed(pins)} {verb} not select columns, but {verb} select rows",
            check_pins(listed(pins)) + f" A line that is swapped with {others} gives this.",
            *smaller,
        )
    return Failure(
        f"{listed(pins)} {verb} not tell addresses apart",
        check_pins(listed(pins)) + " Such a line is stuck, cut, joined to another or swapped.",
        *smaller,
    )
