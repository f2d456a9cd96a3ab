"""Everything that the GPU's ports need under cocotb: a clock, a reset, memory, a console and a host."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cache_keeper import CacheKeeper
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge
from memory_port import Jitter, MemoryPort

from vortex_hdl import Config
from vortex_hdl.testbench import Event, Launch, Register, load_program, start_sequence

RESET_CYCLES = 2
_L2_EVENTS = "l2_hits", "l2_misses", "l2_stores"


class GpuBench:
    """Drives the inputs and reads the outputs at falling edges. The ports are served only within `tick`.

    `memory` has physical addresses, which differ from a program's only among the stacks. `dram`, from
    `dram_words`, takes the place of the latency and the bandwidth.
    """

    def __init__(
        self,
        dut: Any,
        *,
        memory_latency: int = 20,
        memory_bandwidth: int = 64,
        dram: Sequence[int] = (),
        jitter_seed: int | None = None,
        unmapped: Sequence[range] = (),
    ) -> None:
        self._dut = dut
        self._jitter = Jitter(jitter_seed)
        self.port = MemoryPort(
            dut, latency=memory_latency, bandwidth=memory_bandwidth, jitter=self._jitter, unmapped=unmapped,
            dram=dram,
        )  # fmt: skip
        self.keeper = CacheKeeper(dut)
        self._starting = False
        self._falling_edge = FallingEdge(dut.clk)
        self._console_ready = dut.console_ready.value = True
        self.memory = self.port.storage
        #: Bytes as (core, warp, lane, value).
        self.console: list[tuple[int, int, int, int]] = []
        self.busy = False
        #: The busy cycles of the latest run.
        self.cycles = 0
        Clock(dut.clk, 10, "ns").start(start_high=False)

    @property
    def text(self) -> str:
        """The console's bytes in their order of arrival."""
        return bytes(value for *_, value in self.console).decode(errors="replace")

    async def reset(self) -> None:
        self.port.reset()
        self.keeper.empty()
        self._dut.control_write.value = 0
        self._dut.rst.value = 1
        await ClockCycles(self._dut.clk, RESET_CYCLES)
        await self._falling_edge
        self._dut.rst.value = 0
        self.console.clear()
        self.busy = False

    async def tick(self) -> None:
        dut = self._dut
        self.port.cycle()
        self.keeper.sample()
        if self._starting and dut.memory_probe_starts.value:
            self._starting = False
            self.port.begin_run()
        if self._console_ready != (ready := not self._jitter.stall()):
            self._console_ready = dut.console_ready.value = ready
        if ready and dut.console_valid.value:
            tags = dut.console_core, dut.console_warp, dut.console_lane, dut.console_byte
            core, warp, lane, value = (int(port.value) for port in tags)
            self.console.append((core, warp, lane, value))
        await self._falling_edge
        was_busy, self.busy = self.busy, bool(dut.busy.value)
        if was_busy or self.busy:
            self.cycles = self.cycles + 1 if was_busy else 0
            self._starting |= not was_busy

    async def events(self) -> dict[str, int]:
        """What the memory system did in the latest run, by the names that `--stats` has."""
        while not self.busy and self.port.flush():
            await self.tick()
        l2 = {name: int(self._dut[f"memory_probe_{name}"].value) for name in _L2_EVENTS}
        counts = self.port.events() | l2
        return {event.name.lower(): counts.get(event.name.lower(), 0) for event in Event}

    async def read_register(self, register: int) -> int:
        self._dut.control_address.value = int(register)
        await self.tick()
        return int(self._dut.control_read_data.value)

    async def write_register(self, register: int, value: int) -> None:
        self._dut.control_address.value = int(register)
        self._dut.control_write_data.value = int(value)
        self._dut.control_write.value = 1
        await self.tick()
        self._dut.control_write.value = 0

    async def advance(self, cycles: int) -> None:
        """Runs until the GPU is idle, or for `cycles` cycles."""
        end = self.cycles + cycles
        while self.busy and self.cycles < end:
            await self.tick()

    async def run(self, path: str | Path, *, argument: int = 0, max_cycles: int = 1_000_000) -> int:
        """Loads a program or a source file, runs it to its end, and returns the exit word."""
        program = load_program(path)
        for address, data, size in program.segments:
            self.memory.write(address, data.ljust(size, b"\0"))
        threads, warps, cores, _ = (await self.read_register(Register.SHAPE)).to_bytes(4, "little")
        shape = Config(cores=cores, warps=warps, threads=threads)
        for register, value in start_sequence(shape, Launch(start_address=program.entry, argument=argument)):
            await self.write_register(register, value or 0)
        await self.advance(max_cycles)
        assert not self.busy, f"{path} was still running after {max_cycles} cycles"
        return await self.read_register(Register.EXIT_CODE)
