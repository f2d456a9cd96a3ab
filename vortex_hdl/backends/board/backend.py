"""The backend that drives a board."""

import time
from collections.abc import Sequence

from ...config import NUMBER_FIELDS, Config
from ...errors import InputError, ToolError
from ...isa.control import Register, Status
from ...rtl.board.link_protocol import CONSOLE_ENTRIES, CONSOLE_MODULUS, BoardWord, Space, fingerprint
from .. import control
from ..hardware import HardwareBackend
from ..interface import ConsoleByte, Launch, Progress
from ..stacks import StackLayout
from .link import Link, reads, writes
from .plan import MemoryPlan
from .ports import open_link
from .ram import MappedRam

_POLL_SECONDS = 0.002
#: Control returns to the caller this often, so that the console is live and Ctrl-C prompt.
_LONGEST_WAIT_SECONDS = 0.05


class BoardBackend(HardwareBackend):
    """`config` is what the caller expects of the bitstream, or None to take whatever it is.

    The GPU runs by its own clock, so `advance` only watches, and may see it some way past its cycles.
    """

    def __init__(self, config: Config | None, port: str | None) -> None:
        self.link = link = open_link(port)
        try:
            super().__init__(_configuration(link, config))
            self.clock_hz, self.memory_bytes, self._taken, self.sdram_column_bits = link.words(
                reads(Space.BOARD, BoardWord.CLOCK_HZ, 2)
                + reads(Space.BOARD, BoardWord.CONSOLE_TAKEN)
                + reads(Space.BOARD, BoardWord.SDRAM_COLUMN_BITS)
            )
            self.drain_cycles = self.clock_hz
            self._cycles = 0
            self._end_earlier_run()
            self._ram = MappedRam(link, self.memory_bytes)
        except BaseException:
            link.close()
            raise
        self._plan = MemoryPlan(self.config, self._ram, self.memory_bytes)
        self._stacks = StackLayout.of(self.config, Launch())
        self.heap_bytes = self._plan.heap_bytes

    def transact(self, accesses: Sequence[control.Access]) -> list[int]:
        commands = []
        for register, value in accesses:
            word = register // 4
            commands += reads(Space.GPU, word) if value is None else writes(Space.GPU, word, value)
        # A retry must not start the GPU a second time.
        if any(register is Register.COMMAND for register, _ in accesses):
            assert all(value is not None for _, value in accesses)
            self.link.run(commands, once=True)
            return []
        return self.link.words(commands)

    def read_physical(self, address: int, size: int) -> bytes:
        return self._ram.read(address, size)

    def write_physical(self, address: int, data: bytes) -> None:
        self._plan.claim(address, len(data))
        self._ram.write(address, data)

    def reserve(self, address: int, size: int) -> None:
        self._plan.claim(address, size)
        self._ram.map(address, size)

    def clear(self, address: int, size: int) -> None:
        stacks = self._stacks
        if address < stacks.top and stacks.bottom < address + size:
            self.write(address, bytes(size))
        else:
            self._plan.claim(address, size)
            self._ram.clear(address, size)

    def start(self, launch: Launch) -> None:
        self._plan.prepare(launch)
        self._stacks = StackLayout.of(self.config, launch)
        super().start(launch)
        self._cycles = 0

    def run_cycles(self, cycles: int) -> Progress:
        target = self._cycles + cycles
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        console: list[ConsoleByte] = []
        while True:
            busy, printed = self._poll()
            console += printed
            if not busy or self._cycles >= target or time.monotonic() > deadline:
                return Progress(not busy, self._cycles, console)
            if not printed:
                time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        try:
            if self._running:
                self.transact([control.STOP])
        except ToolError:
            pass  # The next connection ends the run.
        finally:
            self.link.close()

    def _poll(self) -> tuple[bool, list[ConsoleByte]]:
        """The status is read first, so that an idle GPU has printed all that it will."""
        status, high_before, low, high, written = self.link.words(
            reads(Space.GPU, Register.STATUS // 4)
            + reads(Space.GPU, Register.CYCLES_HIGH // 4)
            + reads(Space.GPU, Register.CYCLES // 4, 2)
            + reads(Space.BOARD, BoardWord.CONSOLE_WRITTEN)
        )
        self._cycles = high << 32 | (low if high == high_before else 0)
        if not (count := (written - self._taken) % CONSOLE_MODULUS):
            return bool(status & Status.BUSY), []
        first = self._taken % CONSOLE_ENTRIES
        before_end = min(count, CONSOLE_ENTRIES - first)
        entries = self.link.words(
            reads(Space.BOARD, BoardWord.CONSOLE_RING + first, before_end)
            + reads(Space.BOARD, BoardWord.CONSOLE_RING, count - before_end)
        )
        # In a frame of its own: a retry of the read must still find the entries.
        self.link.run(writes(Space.BOARD, BoardWord.CONSOLE_TAKEN, written))
        self._taken = written
        console = [
            ConsoleByte(word >> 19, word >> 13 & 0x3F, word >> 8 & 0x1F, word & 0xFF) for word in entries
        ]
        return bool(status & Status.BUSY), console

    def _end_earlier_run(self) -> None:
        """A host that died may have left the GPU running, or output in the console."""
        if self._poll()[0]:
            self._stop()
            if self._running:
                raise ToolError(
                    f"The GPU on {self.link.name} is running and does not stop; load its bitstream again"
                )


def _configuration(link: Link, wanted: Config | None) -> Config:
    specs = NUMBER_FIELDS
    mark, *values = link.words(
        reads(Space.BOARD, BoardWord.FINGERPRINT) + reads(Space.BOARD, BoardWord.CONFIG, len(specs))
    )
    if mark != fingerprint():
        raise ToolError(f"The bitstream on {link.name} is from another version of vortex-hdl; build it again")
    settings = {
        spec.name: bool(value) if isinstance(spec.default, bool) else value
        for spec, value in zip(specs, values, strict=True)
    }
    found = Config().replace(**settings)
    # Every board narrows the memory port to its RAM's.
    wanted = found if wanted is None else wanted.replace(bus_bytes=found.bus_bytes)
    differences = [
        f"{spec.name} = {getattr(found, spec.name)}, not {getattr(wanted, spec.name)}"
        for spec in specs
        if getattr(found, spec.name) != getattr(wanted, spec.name)
    ]
    if differences:
        raise InputError(
            f"The bitstream on {link.name} is another GPU than was asked for: it has "
            f"{'; '.join(differences)}. Name no hardware to use it as it is, or build the one that you want."
        )
    return found
