"""A board's RAM, seen through the window table. Windows are mapped as they are needed, and start as zeros."""

from collections.abc import Iterator

from ...errors import InputError
from ...rtl.board.link_protocol import Space, WindowGeometry
from .link import Command, Link, clears, reads, writes


class MappedRam:
    """Addresses are the GPU's physical ones. A window stays mapped until the next connection."""

    def __init__(self, link: Link, ram_bytes: int) -> None:
        self._link = link
        self._geometry = geometry = WindowGeometry(ram_bytes)
        self.window_bytes = 1 << geometry.offset_bits
        self._frames: dict[int, int] = {}
        self._groups: dict[int, int] = {}
        link.run(
            clears(Space.WINDOWS, 0, geometry.GROUPS << geometry.window_bits)
            + clears(Space.WINDOWS, geometry.directory_base, 1 << geometry.region_bits)
        )

    def windows(self, address: int, size: int) -> range:
        """The numbers of the windows that hold a range."""
        last = address + size - 1
        return range(address // self.window_bytes, last // self.window_bytes + 1) if size else range(0)

    def map(self, address: int, size: int) -> None:
        """Gives RAM to all of a range, or to none of it."""
        geometry = self._geometry
        missing = [window for window in self.windows(address, size) if window not in self._frames]
        regions = {window >> geometry.window_bits for window in missing} - self._groups.keys()
        if len(missing) > (free := geometry.frames - len(self._frames)):
            raise InputError(
                f"The board has no room for {size:,} bytes at 0x{address:08x}: "
                f"{free * self.window_bytes:,} of its {geometry.ram_bytes:,} bytes of RAM are free"
            )
        if len(self._groups) + len(regions) >= geometry.GROUPS:
            raise InputError(
                f"The board cannot map 0x{address:08x}: its memory can lie in at most {geometry.GROUPS - 1} "
                f"aligned regions of {self.window_bytes << geometry.window_bits:,} bytes"
            )
        if not missing:
            return

        frame_words = self.window_bytes // 4
        commands = clears(Space.RAM, len(self._frames) * frame_words, len(missing) * frame_words)
        groups = self._groups | {region: group for group, region in enumerate(regions, len(self._groups) + 1)}
        frames = {window: frame for frame, window in enumerate(missing, len(self._frames))}
        for region in regions:
            commands += writes(Space.WINDOWS, geometry.directory_base + region, groups[region])
        for window, frame in frames.items():
            region, index = divmod(window, 1 << geometry.window_bits)
            entry = groups[region] << geometry.window_bits | index
            commands += writes(Space.WINDOWS, entry, geometry.VALID | frame)
        self._link.run(commands)
        self._groups = groups
        self._frames |= frames

    def read(self, address: int, size: int) -> bytes:
        """What is not mapped reads as zeros, since nothing can have been stored there."""
        data = bytearray(size)
        for start, length, place in self._spans(address, size):
            if place is not None:
                words = self._link.run(reads(Space.RAM, place // 4, (place % 4 + length + 3) // 4))
                data[start : start + length] = words[place % 4 : place % 4 + length]
        return bytes(data)

    def write(self, address: int, data: bytes) -> None:
        self.map(address, len(data))
        for start, length, place in self._spans(address, len(data)):
            assert place is not None
            self._link.run(_byte_writes(place, data[start : start + length]))

    def clear(self, address: int, size: int) -> None:
        used = [(length, place) for _, length, place in self._spans(address, size) if place is not None]
        self.map(address, size)
        for length, place in used:
            head = min(-place % 4, length)
            words, tail = divmod(length - head, 4)
            self._link.run(
                _byte_writes(place, bytes(head))
                + _byte_writes(place + length - tail, bytes(tail))
                + clears(Space.RAM, (place + head) // 4, words)
            )

    def _spans(self, address: int, size: int) -> Iterator[tuple[int, int, int | None]]:
        """For each window of a range: where its part starts in the range, its length and its place in RAM."""
        for window in self.windows(address, size):
            first = max(address, window * self.window_bytes)
            length = min(address + size, (window + 1) * self.window_bytes) - first
            frame = self._frames.get(window)
            place = None if frame is None else frame * self.window_bytes + first % self.window_bytes
            yield first - address, length, place


def _byte_writes(place: int, data: bytes) -> list[Command]:
    commands: list[Command] = []
    while data:
        word, offset = divmod(place, 4)
        if offset or len(data) < 4:
            length = min(4 - offset, len(data))
            padded = (bytes(offset) + data[:length]).ljust(4, b"\0")
            commands += writes(Space.RAM, word, padded, mask=(1 << length) - 1 << offset)
        else:
            length = len(data) // 4 * 4
            commands += writes(Space.RAM, word, data[:length])
        place, data = place + length, data[length:]
    return commands
