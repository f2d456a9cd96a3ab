"""The values that a load may return from a word that another core writes.

A core's L1 may serve stale data, so the order of issue does not decide such a load. It may see whatever
memory has held since the core's last fence or global atomic, or since its own last store of that byte.
"""

from collections.abc import Callable, Iterable
from enum import Enum

from ...isa.instructions import AtomicOp, MemoryOp
from ...model.memory import Memory
from ...model.warp import lanes_of
from ..probes import Access, Transfer
from .facts import Facts

#: Any order of one of these leaves the same word.
_COMMUTATIVE = frozenset(AtomicOp) - {AtomicOp.SWAP, AtomicOp.CAS, AtomicOp.SC, AtomicOp.LR}


def byte_enables(address: int, size: int) -> int:
    return (1 << size) - 1 << (address & 3)


class _Word:
    __slots__ = ("operations", "replaced", "value", "writers")

    def __init__(self, value: int) -> None:
        #: What memory holds, and the cycle in which it last stopped holding each other value, oldest first.
        self.value = value
        self.replaced: dict[int, int] = {}
        #: The bytes that each core has written, and how.
        self.writers: dict[int, int] = {}
        self.operations: set[Enum | None] = set()


class Races:
    """`note_access` and `note_transfer` follow the probes. The other calls come in the order of issue."""

    def __init__(self, cores: int, memory: Memory, local: range, logical: Callable[[int], int]) -> None:
        self._memory, self._local, self._logical = memory, local, logical
        self._words: dict[int, _Word] = {}
        self._acquired = [0] * cores
        #: For each core, the cycle and value of its last store to each byte since it acquired.
        self._own: list[dict[int, tuple[int, int]]] = [{} for _ in range(cores)]

    def note_access(self, facts: Facts, access: Access) -> None:
        if not facts.stores:
            return
        for lane in lanes_of(access.mask):
            address = access.addresses[lane]
            if address in self._local:
                continue
            word = self._words.get(address & ~3)
            if word is None:
                # The model follows the probes, so it has not stored here yet.
                word = self._words[address & ~3] = _Word(self._memory.load(address & ~3, 4))
            word.writers[access.core] = word.writers.get(access.core, 0) | byte_enables(address, facts.size)
            word.operations.add(facts.operation)

    def note_transfer(self, transfer: Transfer) -> None:
        for offset in range(0, len(transfer.data), 4):
            enables = transfer.mask >> offset & 15
            if enables and (word := self._words.get(self._logical(transfer.address + offset))):
                bits = sum(0xFF << 8 * byte for byte in lanes_of(enables))
                data = int.from_bytes(transfer.data[offset : offset + 4], "little")
                word.replaced.pop(word.value, None)
                word.replaced[word.value] = transfer.cycle
                word.value = word.value & ~bits | data & bits

    def acquire(self, core: int, cycle: int) -> None:
        self._acquired[core] = cycle
        self._own[core].clear()

    def store(
        self, core: int, cycle: int, addresses: Iterable[int], size: int, values: Iterable[int]
    ) -> None:
        own = self._own[core]
        for address, value in zip(addresses, values, strict=True):
            for byte in range(size):
                own[address + byte] = cycle, value >> 8 * byte & 0xFF

    def is_contested(self, core: int, address: int) -> bool:
        """Whether another core writes the word."""
        word = self._words.get(address & ~3)
        return word is not None and any(writer != core for writer in word.writers)

    def may_see(self, core: int, address: int, size: int, value: int) -> bool:
        return self.is_contested(core, address) and all(
            self._may_see_byte(core, address + byte, value >> 8 * byte & 0xFF) for byte in range(size)
        )

    def _may_see_byte(self, core: int, address: int, value: int) -> bool:
        word, shift = self._words[address & ~3], 8 * (address & 3)
        since, own = self._own[core].get(address, (self._acquired[core], None))
        if value in (own, word.value >> shift & 0xFF):
            return True
        for held, until in reversed(word.replaced.items()):
            if until < since:
                break
            if held >> shift & 0xFF == value:
                return True
        return False

    def depends_on_order(self, address: int) -> bool:
        """Whether the byte that a run leaves here depends on the order in which the cores wrote."""
        word = self._words.get(address & ~3)
        if word is None or len(word.writers) < 2:
            return False
        if word.operations == {MemoryOp.STORE}:
            return sum(enables >> (address & 3) & 1 for enables in word.writers.values()) > 1
        return len(word.operations) > 1 or not word.operations <= _COMMUTATIVE
