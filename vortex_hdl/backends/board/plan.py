"""Decides which addresses get a board's RAM besides those that the host writes or reserves."""

from contextlib import suppress

from ...config import Config, Sizes
from ...errors import InputError
from ...isa import memory_map
from ...isa.memory_map import STACK_STRIDE_2020, STACK_TOP_2020
from ..control import stack_size
from ..interface import Launch
from .ram import MappedRam

#: Where programs of the 2020 generation have their buffers.
_BUFFERS_2020 = 0x1000_0000


class MemoryPlan:
    """Programs assume memory that nobody mentions: stacks, I/O, buffers, and room after their image."""

    def __init__(self, config: Config, ram: MappedRam, ram_bytes: int) -> None:
        self._config, self._ram = config, ram
        self._claimed: set[int] = set()
        self._spare = max(ram_bytes // 32, ram.window_bytes)
        self._most_stack = ram_bytes // 4
        threads = Sizes(config).total_threads
        self._customary = [
            (memory_map.HIGH_IO_BASE, 256),
            (memory_map.USER_BASE, self._spare),
            (STACK_TOP_2020 - threads * STACK_STRIDE_2020, (threads + 1) * STACK_STRIDE_2020),
            (_BUFFERS_2020, self._spare),
        ]
        self._io = (
            0,
            max(self._spare, memory_map.COUNTER_DUMP_BASE + config.cores * memory_map.COUNTER_DUMP_STRIDE),
        )

        # A program and the room after it get an eighth of a small RAM, and less of a large one.
        program = memory_map.STARTUP_ADDRESS, min(ram_bytes // 8, 2 << 20)
        outside_heap = [self._customary[0], *self._customary[2:], program, *self._stacks(Launch())]
        windows = {window for span in outside_heap for window in ram.windows(*span)}
        below_heap = max(min(sum(self._io), memory_map.USER_BASE), memory_map.USER_BASE % ram.window_bytes)
        self.heap_bytes = max(ram_bytes - len(windows) * ram.window_bytes - below_heap, ram.window_bytes)

    def claim(self, address: int, size: int) -> None:
        """Notes a range that the host uses, to know where a program's image ends."""
        self._claimed.update(self._ram.windows(address, min(size, self._most_stack * 4)))

    def prepare(self, launch: Launch) -> None:
        """Maps what every run needs, and then as much of the rest as there is room for."""
        for address, size in (self._io, *self._stacks(launch)):
            self._ram.map(address, size)
        window = launch.start_address // self._ram.window_bytes
        while window in self._claimed:
            window += 1
        image_end = window * self._ram.window_bytes
        for address, size in [(image_end, min(self._spare, (1 << 32) - image_end)), *self._customary]:
            with suppress(InputError):
                self._ram.map(address, size)

    def _stacks(self, launch: Launch) -> list[tuple[int, int]]:
        """Where Vortex's 8 KiB stacks would take too much RAM, only their tops get any.

        Interleaving gathers those at the top of each core's block. A deeper stack meets a bus error.
        """
        config, size = self._config, stack_size(self._config, launch)
        customary = launch.stack_stride == memory_map.STACK_STRIDE
        if size <= self._most_stack or not config.stack_interleaving or not customary:
            return [(launch.stack_top - size, size)]
        block, share = size // config.cores, self._most_stack // config.cores
        return [(launch.stack_top - core * block - share, share) for core in range(config.cores)]
