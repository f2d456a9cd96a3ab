"""Sparse memory that reads as zero where it is unwritten."""

from collections.abc import Iterator

PAGE_BITS = 12
PAGE_BYTES = 1 << PAGE_BITS
_OFFSET = PAGE_BYTES - 1


class Memory:
    """`load` and `store` take aligned addresses; `read` and `write` take any."""

    def __init__(self) -> None:
        self._pages: dict[int, bytearray] = {}
        #: The word that each holder of an LR reservation has reserved.
        self.reservations: dict[object, int] = {}

    def load(self, address: int, size: int) -> int:
        page = self._pages.get(address >> PAGE_BITS)
        offset = address & _OFFSET
        return 0 if page is None else int.from_bytes(page[offset : offset + size], "little")

    def store(self, address: int, size: int, value: int) -> None:
        """Stores the low `size` bytes of a word."""
        offset = address & _OFFSET
        self._page(address)[offset : offset + size] = value.to_bytes(4, "little")[:size]
        if self.reservations:
            self.reservations = {
                holder: word for holder, word in self.reservations.items() if word != address & ~3
            }

    def read(self, address: int, size: int) -> bytes:
        data = bytearray(size)
        for start, offset, length in _pieces(address, size):
            if page := self._pages.get(address + start >> PAGE_BITS):
                data[start : start + length] = page[offset : offset + length]
        return bytes(data)

    def write(self, address: int, data: bytes) -> None:
        for start, offset, length in _pieces(address, len(data)):
            self._page(address + start)[offset : offset + length] = data[start : start + length]

    def _page(self, address: int) -> bytearray:
        page = self._pages.get(address >> PAGE_BITS)
        if page is None:
            page = self._pages[address >> PAGE_BITS] = bytearray(PAGE_BYTES)
        return page


def _pieces(address: int, size: int) -> Iterator[tuple[int, int, int]]:
    """Cuts a range at page boundaries, into (offset in the range, offset in the page, length)."""
    start = 0
    while start < size:
        offset = address + start & _OFFSET
        length = min(size - start, PAGE_BYTES - offset)
        yield start, offset, length
        start += length
