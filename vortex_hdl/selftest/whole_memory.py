"""The GPU fills the RAM and reads it back: more than a link could carry, and in bursts with no gap."""

from typing import NamedTuple

from ..isa.memory_map import USER_BASE
from . import assembly, retention
from .stage import BAD_CHIP, OTHER_LEAD, POWER, Failure, Subject, counted, listed, set_bits, size_text

#: The bits of the program's argument.
_COMPARE, _INVERSE = 1, 2
_CYCLES_A_BYTE, _CYCLES_BESIDE = 50, 2_000_000


class Errors(NamedTuple):
    """The record of a thread that found some."""

    words: int
    bits: int
    first_address: int


def check(subject: Subject) -> str:
    device, backend, seconds = subject.device, subject.backend, subject.effort.hold_seconds
    assert backend.heap_bytes is not None
    size = min(backend.heap_bytes, subject.effort.fill_bytes)
    backend.reserve(USER_BASE, size)
    program = assembly.load(device, "memory.S", FIRST=USER_BASE, END=USER_BASE + size)

    def run(argument: int) -> None:
        device.run(argument=argument, max_cycles=_CYCLES_BESIDE + _CYCLES_A_BYTE * size)

    def compare(pattern: int) -> list[Errors]:
        run(pattern | _COMPARE)
        records = assembly.records(device, program, len(Errors._fields)).reshape(-1, len(Errors._fields))
        return [Errors(*record) for record in records.tolist() if record[0]]

    for pattern in 0, _INVERSE:
        run(pattern)
        if errors := compare(pattern):
            finding = _describe(subject, errors, size)
            if compare(pattern) == errors:
                raise Failure(f"{finding}; the same when read again", subject.slower_clock, POWER, BAD_CHIP)
            remedies = subject.ram_remedies(OTHER_LEAD, subject.slower_clock, POWER)
            raise Failure(f"{finding}; others when read again", *remedies)
    retention.hold(subject)
    if errors := compare(_INVERSE):
        raise Failure(
            f"{_describe(subject, errors, size)}; after {seconds:g} s", *retention.remedies(subject)
        )
    subject.free_ram()
    share = f"{size_text(size)} of {size_text(backend.memory_bytes)}"
    return f"{share}, with two patterns, and kept for {seconds:g} s"


def _describe(subject: Subject, errors: list[Errors], size: int) -> str:
    bits = sorted({bit for each in errors for bit in set_bits(each.bits)})
    where = f"in bit{'s' * (len(bits) > 1)} {listed(bits)}"
    if subject.has_sdram:
        where = f"on {listed(f'DQ{line}' for line in sorted({bit % 16 for bit in bits}))}"
    wrong, first = sum(each.words for each in errors), min(each.first_address for each in errors)
    return f"{wrong:,} of {counted(size // 4, 'word')} wrong {where}, the first at 0x{first:x}"
