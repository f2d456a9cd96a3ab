"""An output file that gains a part with every run, and is whole between runs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from ..errors import InputError
from ..files import PathLike, replacing


class GrowingFile:
    """It takes the place of an older file at the first `complete`, and never if there is none."""

    def __init__(self, path: PathLike, head: str = "") -> None:
        self._path = path
        self._head = head
        self._file: BinaryIO | None = None
        self._scratch = ExitStack()
        self._tail = b""
        self.size = 0

    def write(self, text: str) -> None:
        with self._reporting():
            if self._file is None:
                self._file = self._scratch.enter_context(replacing(self._path)).open("wb")
                text = self._head + text
            self.size += self._file.write(text.encode(errors="replace"))

    def complete(self, tail: str = "") -> None:
        """Ends the file with `tail`, which the next part will overwrite."""
        self.write("")
        assert self._file is not None
        with self._reporting():
            if self._file.seekable():
                self._file.write(tail.encode())
                self._file.truncate()
                self._file.seek(self.size)
            else:
                self._tail = tail.encode()
            self._file.flush()
        self._scratch.close()

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError), file:
                file.write(self._tail)
        # Passing an exception through `replacing` leaves an older file as it was.
        self._scratch.__exit__(EOFError, EOFError(), None)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}") from None
