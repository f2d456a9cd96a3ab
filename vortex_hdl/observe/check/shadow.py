"""The model's copy of memory, and the parts of it whose contents the model cannot know."""

from collections.abc import Callable, Iterator, Sequence

from ...backends.stacks import StackLayout
from ...config import Config
from ...isa.memory_map import LOCAL_MEMORY_BASE
from ...model.memory import Memory
from .races import byte_enables

_BLOCK_BYTES = 64
#: Blocks this close are fetched from the simulator in one request.
_GAP_BYTES = 4096


class Shadow:
    """Local memory is undefined at reset, and a change of launch permutes what old stacks held. So both
    are unknown until the run stores there.
    """

    def __init__(self, config: Config) -> None:
        self.memory = Memory()
        self.local = range(LOCAL_MEMORY_BASE, LOCAL_MEMORY_BASE + config.local_memory_bytes)
        self._undefined = {self.local}
        self._lowest_undefined = self.local.start
        self.begin_run(StackLayout(0, 0, 1, 1))

    def begin_run(self, layout: StackLayout) -> None:
        self.layout = layout
        if layout.bottom < layout.top:
            self._undefined.add(range(layout.bottom, layout.top))
            self._lowest_undefined = min(self._lowest_undefined, layout.bottom)
        #: The bytes that are known of each word in those ranges. A local word's key includes its core.
        self._known: dict[int, int] = {}
        #: What the host wrote during the run, of which a cache may hold either version.
        self.changed_by_host: set[range] = set()
        #: The core and address of each compare-and-swap of which the model cannot know whether it wrote.
        self.blind_swaps: set[tuple[int, int]] = set()
        #: The physical blocks that either side wrote.
        self._dirty: set[int] = set()

    def note_transfer(self, address: int) -> None:
        self._dirty.add(address & -_BLOCK_BYTES)

    def note_stores(self, core: int, addresses: Sequence[int], size: int, *, atomic: bool) -> None:
        known, dirty, lowest = self._known, self._dirty, self._lowest_undefined
        for address in addresses:
            if address < lowest:
                dirty.add(address & -_BLOCK_BYTES)
                continue
            key = address & ~3
            if address in self.local:
                key += core << 32
            else:
                dirty.add(self.layout.physical(address) & -_BLOCK_BYTES)
            if not atomic:
                known[key] = known.get(key, 0) | byte_enables(address, size)
            elif known.get(key) != 15:
                known.pop(key, None)

    def note_swaps(self, core: int, addresses: Sequence[int]) -> None:
        self.blind_swaps.update(
            (core, address) for address in addresses if self.unknown_bits(core, address, 4)
        )

    def unknown_bits(self, core: int, address: int, size: int) -> int:
        """The bits of a load's value that the model cannot know."""
        if any(address < part.stop and part.start < address + size for part in self.changed_by_host):
            return (1 << 8 * size) - 1
        if not any(address in part for part in self._undefined):
            return 0
        known = self._known.get((address & ~3) + (core << 32 if address in self.local else 0), 0)
        return sum(0xFF << 8 * byte for byte in range(size) if not known >> (address + byte & 3) & 1)

    def reconcile(self, read_physical: Callable[[int, int], bytes]) -> list[tuple[int, int, int]]:
        """Adopts the RTL's memory. Returns the known bytes that differed, as (address, RTL's, model's)."""
        differences = []
        for address, actual in self._dirty_pieces(read_physical):
            expected = self.memory.read(address, len(actual))
            if actual != expected:
                self.memory.write(address, actual)
                differences += [
                    (address + offset, ours, theirs)
                    for offset, (ours, theirs) in enumerate(zip(actual, expected, strict=True))
                    if ours != theirs and not self.unknown_bits(0, address + offset, 1)
                ]
        return sorted(differences)

    def _dirty_pieces(self, read_physical: Callable[[int, int], bytes]) -> Iterator[tuple[int, bytes]]:
        """The RTL's memory in the dirty blocks, at logical addresses."""
        groups: list[list[int]] = []
        for block in sorted(self._dirty):
            if groups and block - groups[-1][-1] <= _GAP_BYTES and len(groups[-1]) < 256:
                groups[-1].append(block)
            else:
                groups.append([block])
        layout = self.layout
        for group in groups:
            data = read_physical(group[0], group[-1] + _BLOCK_BYTES - group[0])
            for block in group:
                step = 4 if layout.bottom <= block < layout.top else _BLOCK_BYTES
                for offset in range(block - group[0], block - group[0] + _BLOCK_BYTES, step):
                    yield layout.logical(group[0] + offset), data[offset : offset + step]
