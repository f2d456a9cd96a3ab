"""The link through a bridge of LiteX, to the mailbox that `rtl/board/mailbox_protocol.py` lays out."""

import secrets
import struct
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress

from ...errors import InputError
from ...rtl.board.link_protocol import CRC_BYTES, DELIMITER, ESCAPE, ESCAPE_FLIP
from ...rtl.board.mailbox_protocol import (
    BUFFER_WORDS,
    DOORBELL,
    MAILBOX_MAGIC,
    SEQUENCE_BITS,
    MailboxStatus,
    MailboxWord,
)
from .bridges import Bridge, Uartbone
from .link import ATTEMPTS, Command, Link
from .serial_ports import PORT_ERRORS

_SEQUENCES = 1 << SEQUENCE_BITS
#: A request fills a whole number of these, so that no write is as short as one of `Uartbone.COMMANDS`.
_BLOCK_BYTES = 32
#: A BIOS takes a few seconds to calibrate and test its DRAM.
_BOOT_TIMEOUTS = 30
_BOOT_POLL_SECONDS = 0.05


def encode_request(body: bytes) -> tuple[int, ...]:
    data = body + struct.pack("<I", zlib.crc32(body))
    for byte in ESCAPE, DELIMITER, *Uartbone.COMMANDS:
        data = data.replace(bytes([byte]), bytes([ESCAPE, byte ^ ESCAPE_FLIP]))
    data += bytes([DELIMITER])
    data += bytes(-(len(data) + 4) % _BLOCK_BYTES) + struct.pack("<I", DOORBELL)
    return struct.unpack(f"<{len(data) // 4}I", data)


class BridgeLink(Link):
    """The mailbox carries out no request twice, so each is as good as `once`."""

    is_bridge = True
    # Escapes may double a request. A reply also holds its number, the session and a CRC.
    _command_bytes = (4 * BUFFER_WORDS - 8) // 2 - 4 - CRC_BYTES
    _most_words = BUFFER_WORDS - MailboxWord.REPLY - 3

    def __init__(self, name: str, open_bridge: Callable[[], Bridge], address: int) -> None:
        self._open_bridge, self._address = open_bridge, address
        super().__init__(name)

    def _open(self) -> None:
        try:
            self._bridge = self._open_bridge()
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot open the port {self.name}: {reason}") from None

    def _release(self) -> None:
        self._bridge.close()

    def _greet(self) -> None:
        if (magic := self._sure_word(MailboxWord.MAGIC)) != MAILBOX_MAGIC:
            if magic >> 8 == MAILBOX_MAGIC >> 8:
                self._fail(f"The bitstream on {self.name} is from another version; build it again")
            self._fail(
                f"The SoC on {self.name} has no GPU's mailbox at {self._address:#x}. If add_gpu was given "
                "another address, end the port with ?mailbox=ADDRESS"
            )
        self._bridge.fit(self._sure_word(MailboxWord.ETHERBONE_DEPTH))
        self._await_memory()
        # Far enough ahead that an earlier host, if it lives, cannot take our replies for its own.
        self._sequence = self._sure_word(MailboxWord.SEQUENCE) + 256 + secrets.randbelow(_SEQUENCES // 16)

    def _await_memory(self) -> None:
        deadline = time.monotonic() + _BOOT_TIMEOUTS * self.timeout
        while not (status := self._sure_word(MailboxWord.STATUS)) & MailboxStatus.MEMORY_READY:
            if time.monotonic() > deadline:
                self._fail(f"The BIOS on {self.name} has not set up its DRAM; see what its console says")
            time.sleep(_BOOT_POLL_SECONDS)
        if status & MailboxStatus.MEMORY_FAILED:
            self._fail(f"The DRAM on {self.name} failed the BIOS's memory test; see what its console says")
        if status & MailboxStatus.CPU_RUNNING:
            self._fail(f"The GPU on {self.name} is in a run that the SoC's CPU started")

    def _sure_word(self, word: MailboxWord) -> int:
        """A word that has no checksum, read until it is the same twice."""
        answers: list[int] = []
        # A network may say at once that nothing is there.
        with suppress(*PORT_ERRORS):
            for _ in range(ATTEMPTS):
                answer = self._read(word, 1)
                if answer and answer[0] in answers:
                    return answer[0]
                if answer is None or answers:
                    self.retries += 1
                    self._bridge.recover()
                answers += answer or []
        self._fail(
            f"No bridge of LiteX answers on {self.name}. Check the cable, the address or baud rate, and that "
            "the bitstream is loaded"
        )

    def _next_tag(self, *, once: bool = False) -> int:
        self._sequence = (self._sequence + 1) % _SEQUENCES
        return self._sequence

    def _attempt(self, tag: int, commands: list[Command]) -> bytes | None:
        number = struct.pack("<I", tag)
        request = encode_request(number + b"".join(command.encoding for command in commands))
        words = sum(command.reply_words for command in commands)
        try:
            reply = self._write(request) and self._reply(tag, words)
            if reply and reply[:4] == number and reply[-4:] == struct.pack("<I", zlib.crc32(reply[:-4])):
                return reply[4:-4]
            self._bridge.recover()
        except PORT_ERRORS as error:
            reason = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
            self._fail(f"Lost the board on {self.name}{reason}; check its cable")
        return None

    def _write(self, request: Sequence[int]) -> bool:
        step = self._bridge.burst_words
        for first in range(0, len(request), step):
            if first and self._read(MailboxWord.STATUS, 1) is None:
                return False
            self._bridge.write(self._address + 4 * first, request[first : first + step])
        return True

    def _reply(self, tag: int, words: int) -> bytes | None:
        """The first burst brings the beginning of the reply with the status, which saves a round trip."""
        total = MailboxWord.REPLY - MailboxWord.STATUS + 1 + words + 1
        first, deadline = min(total, max(self._bridge.burst_words, 2)), time.monotonic() + self.timeout
        while (head := self._read(MailboxWord.STATUS, first)) and head[0] & MailboxStatus.BUSY:
            if time.monotonic() > deadline:
                return None
        if head is None:
            return None
        _, last, *begun = head
        if last != tag:
            self._check_not_refused(tag, last)
            return None
        rest = self._read(MailboxWord.STATUS + first, total - first)
        return None if rest is None else struct.pack(f"<{words + 2}I", *begun, *rest)

    def _check_not_refused(self, tag: int, last: int) -> None:
        """The mailbox refuses a number behind its last, which only a reset or another host can cause."""
        if (tag - last) % _SEQUENCES >= _SEQUENCES // 2 and self._read(MailboxWord.SEQUENCE, 1) == [last]:
            self._fail_as_reset()

    def _read(self, word: int, count: int) -> list[int] | None:
        words: list[int] = []
        while len(words) < count:
            address = self._address + 4 * (BUFFER_WORDS + word + len(words))
            burst = self._bridge.read(
                address, min(count - len(words), self._bridge.burst_words), self.timeout
            )
            if burst is None:
                return None
            words += burst
        return words
