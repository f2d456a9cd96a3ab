"""What warm caches must lose before the next run."""

from collections.abc import Callable

#: Evicting takes a few cycles a line. An upload this large would also push everything out of a real GPU's L2.
MOST_CHANGED_BYTES = 1 << 20

_PIECE_BYTES = 1 << 16


class ChangedLines:
    """The lines that the host has changed since the last run began. Writing the same bytes changes none."""

    def __init__(self, line_bytes: int) -> None:
        self._line_bytes = line_bytes
        #: None stands for all.
        self._lines: set[int] | None = None

    def before_write(self, address: int, data: bytes, read: Callable[[int, int], bytes]) -> None:
        for start in range(0, len(data), _PIECE_BYTES):
            if self._lines is None:
                return
            new = data[start : start + _PIECE_BYTES]
            if (old := read(address + start, len(new))) == new:
                continue
            for offset in range(-((address + start) % self._line_bytes), len(new), self._line_bytes):
                part = slice(max(offset, 0), offset + self._line_bytes)
                if old[part] != new[part]:
                    self._lines.add(address + start + offset)
            if len(self._lines) * self._line_bytes > MOST_CHANGED_BYTES:
                self.add_all()

    def add_all(self) -> None:
        self._lines = None

    def take(self) -> set[int] | None:
        """Their addresses, or None if the caches must be emptied."""
        lines, self._lines = self._lines, set()
        return lines
