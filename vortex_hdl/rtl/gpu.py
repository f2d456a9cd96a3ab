"""The whole GPU."""

from typing import Any

from amaranth import ClockDomain, ClockSignal, DomainRenamer, Module, ResetSignal, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ..config import Config, Sizes
from .console import ConsoleMerge
from .control import ControlRegisters
from .core.barriers import GlobalBarrier
from .core.core import Core
from .lib.bits import any_of, gate
from .memory.arbiter import MemoryArbiter
from .memory.bus_adapter import BusAdapter
from .memory.keeper import CacheKeeper, KeeperPort
from .memory.l2 import SharedCache
from .ports import ConsolePort, ControlPort, MemoryPort
from .probes import L2_EVENTS, MemoryProbe, Probes


class Gpu(wiring.Component):
    """Cores behind one memory port, with control registers and a console. `docs/ports.md` has the ports.

    It is idle after a reset, until the host writes START. No output depends on an input in the same cycle.
    `probes` adds outputs through which a simulation can watch each core and the memory system, and the
    port through which it keeps the caches warm.
    """

    def __init__(self, config: Config, *, probes: bool = False) -> None:
        self.config = config
        self._has_probes = probes
        super().__init__({
            "busy": Out(1),
            "control": In(ControlPort()),
            "memory": Out(MemoryPort(Sizes(config).bus_bytes)),
            "console": Out(ConsolePort()),
            **({
                "probes": Out(Probes(config)).array(config.cores),
                "memory_probe": Out(MemoryProbe()),
                "keeper": In(KeeperPort()),
            } if probes else {}),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config = self.config
        m.submodules.registers = registers = ControlRegisters(config)
        m.submodules.arbiter = arbiter = MemoryArbiter(config)
        m.submodules.adapter = adapter = BusAdapter(config)
        m.submodules.console = console = ConsoleMerge(config)

        # Each run begins with a reset of the cores and caches alone.
        m.domains.cores = ClockDomain(local=True)
        m.d.comb += [
            ClockSignal("cores").eq(ClockSignal()),
            ResetSignal("cores").eq(ResetSignal(allow_reset_less=True) | registers.reset_cores),
        ]
        in_cores_domain = DomainRenamer("cores")
        barrier = GlobalBarrier(config)
        m.submodules.barrier = in_cores_domain(barrier)
        cores = [Core(config, probes=self._has_probes) for _ in range(config.cores)]
        for index, core in enumerate(cores):
            m.submodules[f"core{index}"] = in_cores_domain(core)
            m.d.comb += core.index.eq(index)
            connect(m, core.report, registers.reports[index])
            connect(m, core.instructions, arbiter.instructions[index])
            connect(m, core.data, arbiter.data[index])
            connect(m, core.barrier, barrier.cores[index])
            connect(m, core.console, console.cores[index])
            if self._has_probes:
                connect(m, core.probes, flipped(self.probes[index]))
        connect(m, registers.run, *(core.run for core in cores))
        connect(m, arbiter.snoop, *(core.snoop for core in cores))
        sending = arbiter.memory.request.valid
        keeper = CacheKeeper() if self._has_probes else None
        l2 = SharedCache(config, keeper and keeper.caches) if config.l2_bytes else None
        if l2:
            m.submodules.l2 = in_cores_domain(l2)
            connect(m, arbiter.memory, l2.clients)
            connect(m, l2.memory, adapter.lines)
            sending |= l2.writing
        else:
            connect(m, arbiter.memory, adapter.lines)
        connect(m, adapter.bus, flipped(self.memory))
        connect(m, flipped(self.control), registers.control)
        connect(m, console.console, flipped(self.console))

        # A run need not wait for the answers to its prefetches, but the next one must.
        asking = any_of(core.instructions.request.valid for core in cores) | sending
        was_writing = Signal()
        m.d.sync += was_writing.eq(sending | self.memory.writes_pending)
        m.d.comb += [
            registers.draining.eq(sending | was_writing | self.console.valid),
            registers.quiet.eq(~asking & ~arbiter.reading),
            registers.write_error.eq(self.memory.write_error),
            registers.write_error_address.eq(self.memory.write_error_address),
            self.busy.eq(registers.busy),
        ]
        if keeper:
            m.submodules.keeper = keeper
            connect(m, flipped(self.keeper), keeper.port)
            connect(m, keeper.caches, *(core.keeping for core in cores))
            m.d.comb += keeper.idle.eq(registers.quiet & ~registers.busy)
            self._drive_memory_probe(m, registers, cores, l2)
        return m

    def _drive_memory_probe(
        self, m: Module, registers: ControlRegisters, cores: list[Core], l2: SharedCache | None
    ) -> None:
        probe, requests = self.memory_probe, [core.instructions.request for core in cores]
        m.d.comb += [
            probe.starts.eq(registers.reset_cores),
            probe.fetches.eq(any_of(each.valid & each.ready for each in requests)),
            probe.fetched_address.eq(any_of(gate(each.ready, each.payload) for each in requests)),
        ]
        if l2:
            for name, _ in L2_EVENTS:
                count = getattr(probe, f"l2_{name}")
                m.d.cores += count.eq(count + l2.events[name])
