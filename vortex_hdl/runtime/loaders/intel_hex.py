"""Intel hex, with segment or linear addresses."""

from enum import IntEnum

from ...backends.program import Program, Segment
from ...errors import InputError
from ...isa.memory_map import STARTUP_ADDRESS


class _Record(IntEnum):
    DATA = 0
    END = 1
    SEGMENT_BASE = 2
    SEGMENT_START = 3
    LINEAR_BASE = 4
    LINEAR_START = 5


_PAYLOAD_BYTES = {
    _Record.END: 0,
    _Record.SEGMENT_BASE: 2,
    _Record.SEGMENT_START: 4,
    _Record.LINEAR_BASE: 2,
    _Record.LINEAR_START: 4,
}


def parse_intel_hex(data: bytes, name: str) -> Program:
    """Without a start record, the program starts at 0x80000000, as it does on Vortex."""
    runs: list[tuple[int, bytearray]] = []
    base, entry, ended = 0, STARTUP_ADDRESS, False
    for number, line in enumerate(_text(data, name).splitlines(), 1):
        # DOS ends a text file with Ctrl-Z.
        if not (line := line.strip().strip("\x1a")):
            continue
        try:
            if ended:
                raise ValueError("text follows the end-of-file record")
            kind, offset, payload = _parse_record(line)
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
        value = int.from_bytes(payload)
        match kind:
            case _Record.DATA if runs and runs[-1][0] + len(runs[-1][1]) == base + offset:
                runs[-1][1].extend(payload)
            case _Record.DATA:
                runs.append((base + offset, bytearray(payload)))
            case _Record.END:
                ended = True
            case _Record.SEGMENT_BASE:
                base = value << 4
            case _Record.LINEAR_BASE:
                base = value << 16
            case _Record.SEGMENT_START:
                entry = (value >> 16 << 4) + (value & 0xFFFF)
            case _Record.LINEAR_START:
                entry = value
    if not ended:
        raise InputError(f"{name}: truncated: Intel hex ends with the record :00000001FF")
    return Program(name, entry, tuple(Segment(at, bytes(run), len(run)) for at, run in runs if run))


def _text(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name}: byte {error.start} is not ASCII or UTF-8, as Intel hex must be. "
            "If it is UTF-16, which PowerShell's `>` writes, save it again as UTF-8"
        ) from None


def _parse_record(line: str) -> tuple[_Record, int, bytes]:
    if not line.startswith(":"):
        raise ValueError("not Intel hex, whose records start with a colon")
    try:
        record = bytes.fromhex(line[1:])
    except ValueError:
        raise ValueError("a record must consist of pairs of hex digits") from None
    if len(record) < 5 or len(record) != record[0] + 5:
        raise ValueError("the record is truncated, or longer than its byte count says")
    if sum(record) % 256:
        raise ValueError(f"the checksum is {record[-1]:02X}, and should be {-sum(record[:-1]) % 256:02X}")
    if record[3] > max(_Record):
        raise ValueError(f"unknown record type {record[3]:02X}")
    kind, payload = _Record(record[3]), record[4:-1]
    if len(payload) != _PAYLOAD_BYTES.get(kind, len(payload)):
        raise ValueError(
            f"a record of type {kind:02X} holds {_PAYLOAD_BYTES[kind]} bytes, not {len(payload)}"
        )
    return kind, int.from_bytes(record[1:3]), payload
