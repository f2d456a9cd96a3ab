"""The host's end of a link to a board: commands, in frames that are sent until they are answered."""

import os
import secrets
import struct
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from typing import NamedTuple, NoReturn

from ...errors import InputError, ToolError
from ...rtl.board.link_protocol import (
    CRC_BYTES,
    MOST_WORDS,
    REQUEST_BYTES,
    SPACE_SHIFT,
    BoardWord,
    Operation,
    Space,
)

TIMEOUT_SETTING = "VORTEX_HDL_BOARD_TIMEOUT"
_DEFAULT_TIMEOUT = 0.3
ATTEMPTS = 10
#: Words of data in a request and its reply. More would gain little, and lose more to each damaged byte.
_MOST_FRAME_WORDS, _LEAST_FRAME_WORDS = 1024, 16
_SOUND_FRAMES_TO_GROW = 256
_WRITE_WORDS = 500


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


class Link(ABC):
    """Carries out commands on a board. Once it has failed, it stays failed."""

    #: Whether this crosses a bridge of LiteX, to a share of RAM that the SoC's BIOS has calibrated.
    is_bridge = False
    #: The most bytes of a request's commands, and the most words of data that a reply has room for.
    _command_bytes, _most_words = REQUEST_BYTES - 1 - CRC_BYTES, _MOST_FRAME_WORDS

    def __init__(self, name: str) -> None:
        self.name, self.timeout = name, _timeout()
        self._session = 1 + secrets.randbelow(0xFFFF)
        self._failure: str | None = None
        self.retries = 0
        self._frame_words, self._sound_frames = self._most_words, 0
        self._open()
        try:
            self._greet()
            self.run(writes(Space.BOARD, BoardWord.SESSION, self._session))
        except BaseException:
            self.close()
            raise

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _release(self) -> None: ...

    @abstractmethod
    def _greet(self) -> None:
        """Fails unless a bitstream of ours answers."""

    @abstractmethod
    def _next_tag(self, *, once: bool = False) -> int:
        """Begins a request. A reply to any of its tries will do."""

    @abstractmethod
    def _attempt(self, tag: int, commands: list[Command]) -> bytes | None:
        """What the commands read, or None if the request or its reply was lost."""

    def close(self) -> None:
        self._failure = self._failure or f"The link to the board on {self.name} is closed"
        self._release()

    def run(self, commands: list[Command], *, once: bool = False) -> bytes:
        """What the commands read. Unless `once`, which is for writes alone, a retry may repeat them."""
        waiting, replies, losses = deque(commands), [], 0
        while waiting:
            batch = self._next_batch(waiting)
            tag = self._next_tag(once=once)
            while (reply := self._exchange(tag, batch)) is None:
                if (losses := losses + 1) == ATTEMPTS:
                    silence = f"no sound answer in {ATTEMPTS} tries"
                    self._fail(f"The board on {self.name} gave {silence}; check its cable")
                if not once and self._shrink_frames(batch):
                    waiting.extendleft(reversed(batch))
                    break
            else:
                replies.append(reply)
                losses = 0
        return b"".join(replies)

    def words(self, commands: list[Command]) -> list[int]:
        return [word for (word,) in struct.iter_unpack("<I", self.run(commands))]

    def _next_batch(self, waiting: deque[Command]) -> list[Command]:
        """Takes what one frame can hold."""
        batch, words = [], self._frame_words
        room = self._command_bytes - len(_SESSION_CHECK.encoding)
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
        """One try, with a check that the board is still ours."""
        if self._failure:
            raise ToolError(self._failure)
        if (reply := self._attempt(tag, [*commands, _SESSION_CHECK])) is None:
            self.retries, self._sound_frames = self.retries + 1, 0
            return None
        if reply[-4:] != struct.pack("<I", self._session):
            self._fail_as_reset()
        self._sound_frames += 1
        if self._sound_frames % _SOUND_FRAMES_TO_GROW == 0:
            self._frame_words = min(2 * self._frame_words, self._most_words)
        return reply[:-4]

    def _fail_as_reset(self) -> NoReturn:
        self._fail(f"The board on {self.name} was reset or taken over, and has lost its memory")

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
