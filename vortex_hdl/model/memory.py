"""Sparse memory that reads as zero where it is unwritten."""

from ctypes import c_uint32, c_uint64, create_string_buffer

from .library import Native, model_library


class Memory(Native):
    def __init__(self) -> None:
        super().__init__(model_library(), "memory")

    def read(self, address: int, size: int) -> bytes:
        data = create_string_buffer(size)
        self.call("read", address, data, c_uint64(size))
        return data.raw

    def write(self, address: int, data: bytes) -> None:
        self.work("write", address, bytes(data), c_uint64(len(data)))

    def load(self, address: int, size: int) -> int:
        return int.from_bytes(self.read(address, size), "little")

    def store(self, address: int, size: int, value: int) -> None:
        """Stores the low `size` bytes of a word."""
        self.write(address, value.to_bytes(4, "little")[:size])

    def take_written(self) -> list[int]:
        """The addresses of the pages of PAGE_BYTES that were written since the last call."""
        return self.records("take_written", c_uint32)
