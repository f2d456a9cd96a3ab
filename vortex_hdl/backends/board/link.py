"""The host's end of the serial link: frames, checksums and retries."""

import os
import secrets
import struct
import time
import zlib
from collections import deque
from contextlib import suppress
from typing import NamedTuple, NoReturn

import serial

from ...errors import InputError, ToolError
from ...rtl.board.link_protocol import (
    BAUD_RATES,
    CRC_BYTES,
    DELIMITER,
    ESCAPE,
    ESCAPE_FLIP,
    MAGIC,
    MOST_WORDS,
    REQUEST_BYTES,
    SPACE_SHIFT,
    TAG_ONCE,
    BoardWord,
    Operation,
    Space,
)

TIMEOUT_SETTING = "VORTEX_HDL_BOARD_TIMEOUT"
_DEFAULT_TIMEOUT = 0.3
_ATTEMPTS = 10
_ROUNDS_OF_RATES = 2
#: Words of data in a request and its reply. More would gain little, and lose more to each damaged byte.
_MOST_FRAME_WORDS, _LEAST_FRAME_WORDS = 1024, 16
_SOUND_FRAMES_TO_GROW = 256
_WRITE_WORDS = 500

_DELIMITER, _ESCAPE = bytes([DELIMITER]), bytes([ESCAPE])
_ESCAPED_DELIMITER, _ESCAPED_ESCAPE = (bytes([ESCAPE, byte ^ ESCAPE_FLIP]) for byte in (DELIMITER, ESCAPE))

if os.name == "posix":
    import termios

    _PORT_ERRORS: tuple[type[Exception], ...] = (OSError, termios.error)
else:
    _PORT_ERRORS = (OSError,)


class Command(NamedTuple):
    operation: Operation
    space: Space
    word: int
    words: int
    #: A write's words, or a fill's one word.
    data: bytes = b""
    mask: int = 0xF

    @property
    def encoding(self) -> bytes:
        address = self.space << SPACE_SHIFT | self.word
        return struct.pack("<HHI", self.mask << 4 | self.operation, self.words - 1, address) + self.data

    @property
    def reply_words(self) -> int:
        return self.words if self.operation is Operation.READ else 0

    def split(self, words: int) -> tuple["Command", "Command"]:
        """A read or a write of the first `words`, and one of the rest."""
        return (
            self._replace(words=words, data=self.data[: 4 * words]),
            self._replace(word=self.word + words, words=self.words - words, data=self.data[4 * words :]),
        )


def reads(space: Space, word: int, count: int = 1) -> list[Command]:
    return [Command(Operation.READ, space, word, count)] if count else []


def writes(space: Space, word: int, data: bytes | int, *, mask: int = 0xF) -> list[Command]:
    """Writes one word or a whole number of them, each through the byte enables of `mask`."""
    data = struct.pack("<I", data) if isinstance(data, int) else data
    commands = []
    for at in range(0, len(data), 4 * _WRITE_WORDS):
        piece = data[at : at + 4 * _WRITE_WORDS]
        # Images and fresh buffers are mostly zeros, which need not cross a slow line.
        operation, payload = (Operation.WRITE, piece) if any(piece) else (Operation.FILL, bytes(4))
        commands.append(Command(operation, space, word + at // 4, len(piece) // 4, payload, mask))
    return commands


def clears(space: Space, word: int, count: int) -> list[Command]:
    return [
        Command(Operation.FILL, space, word + start, min(MOST_WORDS, count - start), bytes(4))
        for start in range(0, count, MOST_WORDS)
    ]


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


class Link:
    """Finds a board's baud rate, and carries out commands on it. Once it has failed, it stays failed."""

    def __init__(self, port: str) -> None:
        self._name, self.timeout = port, _timeout()
        self._tag = secrets.randbelow(TAG_ONCE)
        self._session = 1 + secrets.randbelow(0xFFFF)
        self._failure: str | None = None
        self.retries = 0
        self._frame_words, self._sound_frames = _MOST_FRAME_WORDS, 0
        self._port = _open(port)
        try:
            self._greet()
            self.run(writes(Space.BOARD, BoardWord.SESSION, self._session))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._failure = self._failure or f"The link to the board on {self._name} is closed"
        with suppress(*_PORT_ERRORS):
            self._port.close()

    def run(self, commands: list[Command], *, once: bool = False) -> bytes:
        """What the commands read. Unless `once`, which is for writes alone, a retry may repeat them."""
        waiting, replies, losses = deque(commands), [], 0
        while waiting:
            batch = self._next_batch(waiting)
            tag = self._next_tag() | (TAG_ONCE if once else 0)
            while (reply := self._exchange(tag, batch)) is None:
                if (losses := losses + 1) == _ATTEMPTS:
                    silence = f"no sound answer in {_ATTEMPTS} tries"
                    self._fail(f"The board on {self._name} gave {silence}; check its cable")
                if not once and self._shrink_frames(batch):
                    waiting.extendleft(reversed(batch))
                    break
            else:
                replies.append(reply)
                losses = 0
        return b"".join(replies)

    def words(self, commands: list[Command]) -> list[int]:
        return [word for (word,) in struct.iter_unpack("<I", self.run(commands))]

    def _greet(self) -> None:
        for baud in BAUD_RATES * _ROUNDS_OF_RATES:
            try:
                self._port.baudrate = baud
            except (ValueError, *_PORT_ERRORS):
                continue
            reply = self._attempt(self._next_tag(), reads(Space.BOARD, BoardWord.MAGIC))
            if reply == struct.pack("<I", MAGIC):
                return
            if reply is not None:
                self._fail(f"The bitstream on {self._name} is from another version; build it again")
        self._fail(
            f"No vortex-hdl bitstream answers on {self._name}. Check that this is the board's port, and "
            "load a bitstream with `vortex-hdl build BOARD -o DIR --program`"
        )

    def _next_tag(self) -> int:
        """Begins a request. A reply to any of its tries will do, so what is heard is kept across them."""
        self._unfinished = b""
        self._tag = (self._tag + 1) % TAG_ONCE
        return self._tag

    def _next_batch(self, waiting: deque[Command]) -> list[Command]:
        """Takes what one frame can hold."""
        batch, words = [], self._frame_words
        room = REQUEST_BYTES - 1 - CRC_BYTES - len(_SESSION_CHECK.encoding)
        while waiting and words and len(waiting[0].encoding) <= room:
            command = waiting.popleft()
            if _words_on_line(command) > words:
                command, rest = command.split(words)
                waiting.appendleft(rest)
            batch.append(command)
            room, words = room - len(command.encoding), words - _words_on_line(command)
            # A large fill ends its frame, so that no frame keeps the board busy for long.
            if command.words > _MOST_FRAME_WORDS:
                break
        return batch

    def _shrink_frames(self, lost: list[Command]) -> bool:
        """The line has no flow control, so an adapter with a small buffer would always lose this frame."""
        words = sum(map(_words_on_line, lost))
        if words > _LEAST_FRAME_WORDS:
            self._frame_words = max(words // 4, _LEAST_FRAME_WORDS)
        return words > _LEAST_FRAME_WORDS

    def _exchange(self, tag: int, commands: list[Command]) -> bytes | None:
        """What the commands read, or None if the request or its reply was lost."""
        if self._failure:
            raise ToolError(self._failure)
        if (reply := self._attempt(tag, [*commands, _SESSION_CHECK])) is None:
            self.retries, self._sound_frames = self.retries + 1, 0
            return None
        if reply[-4:] != struct.pack("<I", self._session):
            self._fail(f"The board on {self._name} was reset or taken over, and has lost its memory")
        self._sound_frames += 1
        if self._sound_frames % _SOUND_FRAMES_TO_GROW == 0:
            self._frame_words = min(2 * self._frame_words, _MOST_FRAME_WORDS)
        return reply[:-4]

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
        except _PORT_ERRORS:
            self._fail(f"Lost the board on {self._name}; check its cable")
        return None

    def _fail(self, message: str) -> NoReturn:
        self._failure = message
        raise ToolError(message) from None


(_SESSION_CHECK,) = reads(Space.BOARD, BoardWord.SESSION)


def _words_on_line(command: Command) -> int:
    return 1 if command.operation is Operation.FILL else command.words


def _timeout() -> float:
    text = os.environ.get(TIMEOUT_SETTING)
    with suppress(ValueError):
        if 0 < (seconds := float(text or _DEFAULT_TIMEOUT)) <= 3600:
            return seconds
    raise InputError(f"{TIMEOUT_SETTING} must be a number of seconds up to 3600, not {text!r}")


def _open(name: str) -> serial.Serial:
    port = serial.Serial(timeout=0.02, write_timeout=5, exclusive=True)
    # Some boards wire these lines to a reset.
    port.port, port.dtr, port.rts = name, False, False
    try:
        port.open()
    except (ValueError, *_PORT_ERRORS) as error:
        raise InputError(f"Cannot open the port {name}: {_why_not(error)}") from None
    # Otherwise an FTDI adapter holds each reply for 16 ms. Only Linux offers this, for some adapters.
    with suppress(AttributeError, NotImplementedError, ValueError, OSError):
        port.set_low_latency_mode(True)
    return port


def _why_not(error: Exception) -> str:
    if "exclusively lock" in str(error):
        return "another program is using it"
    number = getattr(error, "errno", None)
    return f"{os.strerror(number) if number else 'it is no serial port'}; {known_ports()}"


def known_ports() -> str:
    from serial.tools.list_ports import comports

    names = sorted(port.device for port in comports() if port.vid is not None)
    return f"the USB serial ports are {', '.join(names)}" if names else "no USB serial port is connected"
