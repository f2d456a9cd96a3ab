"""The link over a serial port, to the bitstreams that `vortex-hdl build` makes."""

import secrets
import struct
import time
import zlib
from contextlib import suppress

from ...rtl.board.link_protocol import (
    BAUD_RATES,
    CRC_BYTES,
    DELIMITER,
    ESCAPE,
    ESCAPE_FLIP,
    MAGIC,
    TAG_ONCE,
    BoardWord,
    Space,
)
from .link import Command, Link, reads
from .serial_ports import PORT_ERRORS, open_port

_ROUNDS_OF_RATES = 2

_DELIMITER, _ESCAPE = bytes([DELIMITER]), bytes([ESCAPE])
_ESCAPED_DELIMITER, _ESCAPED_ESCAPE = (bytes([ESCAPE, byte ^ ESCAPE_FLIP]) for byte in (DELIMITER, ESCAPE))


def encode_frame(body: bytes) -> bytes:
    """Starts with a delimiter too, which ends any noise that the board has heard."""
    data = body + struct.pack("<I", zlib.crc32(body))
    return (
        _DELIMITER
        + data.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_DELIMITER, _ESCAPED_DELIMITER)
        + _DELIMITER
    )


def decode_frame(frame: bytes) -> bytes | None:
    """The body of what came before a delimiter, or None if that is damaged."""
    data = frame.replace(_ESCAPED_DELIMITER, _DELIMITER).replace(_ESCAPED_ESCAPE, _ESCAPE)
    body = data[:-CRC_BYTES]
    return body if body and data[-CRC_BYTES:] == struct.pack("<I", zlib.crc32(body)) else None


class SerialLink(Link):
    """Finds the board's baud rate by itself."""

    def _open(self) -> None:
        self._tag = secrets.randbelow(TAG_ONCE)
        self._port = open_port(self.name, min(BAUD_RATES))

    def _release(self) -> None:
        with suppress(*PORT_ERRORS):
            self._port.close()

    def _greet(self) -> None:
        for baud in BAUD_RATES * _ROUNDS_OF_RATES:
            try:
                self._port.baudrate = baud
            except (ValueError, *PORT_ERRORS):
                continue
            reply = self._attempt(self._next_tag(), reads(Space.BOARD, BoardWord.MAGIC))
            if reply == struct.pack("<I", MAGIC):
                return
            if reply is not None:
                self._fail(f"The bitstream on {self.name} is from another version; build it again")
        self._fail(
            f"No vortex-hdl bitstream answers on {self.name}. Check that this is the board's port, and "
            "load a bitstream with `vortex-hdl build BOARD -o DIR --program`"
        )

    def _next_tag(self, *, once: bool = False) -> int:
        """What is heard is kept across the tries of one request."""
        self._unfinished = b""
        self._tag = (self._tag + 1) % TAG_ONCE
        return self._tag | (TAG_ONCE if once else 0)

    def _attempt(self, tag: int, commands: list[Command]) -> bytes | None:
        frame = encode_frame(bytes([tag]) + b"".join(command.encoding for command in commands))
        expected = 1 + 4 * sum(command.reply_words for command in commands)
        # A byte is ten bits, and escaping may double a reply.
        patience = self.timeout + 10 * (len(frame) + 2 * expected) / self._port.baudrate
        deadline, heard = time.monotonic() + patience, 0
        try:
            self._port.write(frame)
            while time.monotonic() < deadline:
                data = self._port.read(self._port.in_waiting or 1)
                # A slow reply is not a lost one, but endless noise must not hold us for ever.
                if data and (heard := heard + len(data)) < 4 * expected:
                    deadline = time.monotonic() + patience
                *frames, self._unfinished = (self._unfinished + data).split(_DELIMITER)
                for body in map(decode_frame, frames):
                    if body and body[0] == tag and len(body) == expected:
                        return body[1:]
        except PORT_ERRORS:
            self._fail(f"Lost the board on {self.name}; check its cable")
        return None
