"""The allocator of device memory."""

from bisect import bisect, insort
from collections.abc import Iterator
from typing import NamedTuple

from ...backends.interface import Backend
from ...compiler.opencl.layout import align
from ...errors import InputError
from ...isa.memory_map import IO_BASE, LOCAL_MEMORY_BASE, STARTUP_ADDRESS, USER_BASE
from .limits import BUFFER_ALIGNMENT


class Block(NamedTuple):
    address: int
    size: int
    name: str

    @property
    def end(self) -> int:
        return self.address + self.size


class Heap:
    """First fit, upward from USER_BASE.

    Where addresses are plentiful a gap follows each block, so that a small overrun lands in no other one.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._blocks: list[Block] = []
        self._gap = BUFFER_ALIGNMENT if backend.heap_bytes is None else 0
        self.capacity = min(backend.heap_bytes or STARTUP_ADDRESS, STARTUP_ADDRESS - USER_BASE)

    def __iter__(self) -> Iterator[Block]:
        return iter(self._blocks)

    @property
    def used(self) -> int:
        return sum(block.size for block in self._blocks)

    def allocate(self, size: int, name: str = "") -> int:
        """The address of `size` bytes, which hold whatever they held before."""
        address, limit = USER_BASE, USER_BASE + self.capacity
        for block in self._blocks:
            if address + size + self._gap <= block.address or block.address >= limit:
                break
            address = max(address, align(block.end + self._gap, BUFFER_ALIGNMENT))
        if address + size > limit:
            raise InputError(
                f"The device has no room for {size:,} bytes{f' for {name}' if name else ''}: "
                f"{self.used:,} of its {self.capacity:,} are in use"
            )
        self.reserve(address, size, name)
        return address

    def reserve(self, address: int, size: int, name: str = "") -> None:
        """Claims a given range, which may lie beyond those that `allocate` hands out."""
        if size < 1:
            raise InputError(f"A block of memory needs at least one byte, not {size}")
        if not IO_BASE <= address <= LOCAL_MEMORY_BASE - size:
            raise InputError(f"{size:,} bytes at 0x{address:08x} lie outside the device's global memory")
        index = bisect(self._blocks, address, key=lambda block: block.address)
        for block in self._blocks[max(index - 1, 0) : index + 1]:
            if block.address < address + size and address < block.end:
                raise InputError(f"{size:,} bytes at 0x{address:08x} overlap those at 0x{block.address:08x}")
        self._backend.reserve(address, size)
        insort(self._blocks, Block(address, size, name))

    def free(self, address: int) -> None:
        block = self.find(address)
        if block is None or block.address != address:
            raise InputError(f"No block of memory starts at 0x{address:08x}")
        self._blocks.remove(block)

    def find(self, address: int) -> Block | None:
        """The block that holds an address."""
        index = bisect(self._blocks, address, key=lambda block: block.address)
        return self._blocks[index - 1] if index and address < self._blocks[index - 1].end else None
