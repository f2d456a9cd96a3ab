"""Keeps what a host has put in memory safe from `Device.launch`, which uses the same addresses."""

from bisect import bisect_left, bisect_right

from ..backends.interface import Backend


class HostData:
    """Between `lend` and `restore`, whatever is about to be overwritten is saved first."""

    def __init__(self) -> None:
        #: The ranges that the host has written, in order and apart.
        self._starts: list[int] = []
        self._ends: list[int] = []
        #: Whether a program has run, which may have left results anywhere but in the stacks.
        self._anywhere = False
        self._saved: list[tuple[int, bytes]] | None = None

    def lend(self) -> None:
        self._saved = []

    def restore(self, backend: Backend) -> None:
        saved, self._saved = self._saved or [], None
        for address, data in reversed(saved):
            backend.write(address, data)

    def before_write(self, backend: Backend, start: int, end: int) -> None:
        if self._saved is None:
            self._add(start, end)
        elif self._anywhere:
            self._saved.append((start, backend.read(start, end - start)))
        else:
            self._save(backend, start, end)

    def before_run(self, backend: Backend, stacks: range) -> None:
        if self._saved is None:
            self._anywhere = True
        else:
            self._save(backend, stacks.start, stacks.stop)

    def _add(self, start: int, end: int) -> None:
        touched = slice(bisect_left(self._ends, start), bisect_right(self._starts, end))
        self._starts[touched] = [min([start, *self._starts[touched]])]
        self._ends[touched] = [max([end, *self._ends[touched]])]

    def _save(self, backend: Backend, start: int, end: int) -> None:
        assert self._saved is not None
        for index in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            first, last = max(start, self._starts[index]), min(end, self._ends[index])
            self._saved.append((first, backend.read(first, last - first)))
