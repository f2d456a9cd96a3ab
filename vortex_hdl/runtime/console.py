"""Assembles the threads' console bytes into whole lines."""

from collections.abc import Callable, Iterable

from ..backends.interface import ConsoleByte

#: A longer line is passed on in pieces, so that a program that prints no newline cannot fill the host.
LONGEST_LINE = 1 << 16
_NEWLINE = ord("\n")


class Console:
    """Passes each thread's text to `sink` a line at a time, in the order in which the lines end."""

    def __init__(self, sink: Callable[[bytes], object]) -> None:
        self._sink = sink
        self._unfinished: dict[tuple[int, int, int], bytearray] = {}

    def add(self, items: Iterable[ConsoleByte]) -> None:
        finished = bytearray()
        for core, warp, lane, value in items:
            line = self._unfinished.setdefault((core, warp, lane), bytearray())
            line.append(value)
            if value == _NEWLINE or len(line) >= LONGEST_LINE:
                finished += self._unfinished.pop((core, warp, lane))
        if finished:
            self._sink(bytes(finished))

    def flush(self) -> None:
        """Passes on the lines that have no newline, in the order in which they began."""
        text = b"".join(self._unfinished.values())
        self._unfinished.clear()
        if text:
            self._sink(text)
