"""The wires through which a core is watched: by the host, and by a simulation. They change no cycle."""

from typing import Any

from amaranth import Cat, Module, Value
from amaranth.lib.wiring import connect, flipped

from ...config import Config
from ...isa.control import Counter
from ...isa.instructions import AtomicOp
from ..lib.bits import gate, pick
from ..memory.ports import Kind
from .status import CoreStatus
from .units import Units


def connect_status(m: Module, config: Config, u: Units, run: Any) -> Value:
    """Adds the core's control registers. Returns the value of the one that `run` names."""
    events = _events(config, u, run.running) if config.counters else []
    m.submodules.status = status = CoreStatus(config, [len(event) for event in events])
    connect(m, u.warps.view, status.view)
    m.d.comb += [
        *(port.eq(event) for port, event in zip(status.events, events, strict=True)),
        *(
            port.eq(gate(each.x.valid, each.x.mask))
            for port, each in zip(u.instructions.executing, u.slices, strict=True)
        ),
        status.register.eq(run.register),
        status.selected.eq(run.selected),
        status.instructions[0].eq(u.instructions.warp_instructions),
        status.instructions[1].eq(u.instructions.thread_instructions),
        status.fault.eq(u.faults.record),
        status.global_pointer.eq(u.faults.global_pointer),
        status.disagreement.eq(u.faults.first_disagreement),
        status.pc.eq(pick(run.selected, [each.stall_pc for each in u.slices])),
        status.mask.eq(pick(run.selected, [each.x.mask for each in u.slices])),
    ]
    return status.value


def _events(config: Config, u: Units, running: Value) -> list[Value]:
    """For each Counter after the instructions' two, and then for the policies': a bit for each source."""
    stalls = {
        cause: [running & ~each.x.valid & (each.stall == cause) for each in u.slices]
        for cause in Counter
        if cause.name.startswith("STALL_")
    }
    stalls[Counter.STALL_NO_WARP] += [running] * (config.issue_width - len(u.slices))
    passes = u.load_store.events
    events = {
        **stalls,
        Counter.ICACHE_HITS: [each.fetched for each in u.slices],
        Counter.ICACHE_MISSES: u.icache.fill,
        Counter.DCACHE_HITS: passes.hit,
        Counter.DCACHE_MISSES: passes.miss,
        Counter.DCACHE_STORES: passes.store,
        Counter.LOCAL_MEMORY_PASSES: passes.local,
        Counter.DCACHE_PREFETCHES: passes.prefetch,
        Counter.DIVERGENT_BRANCHES: u.thread_mask.diverged,
    }
    of_policies = [gate(running, event) for event in u.policies.events()]
    # A counter beyond the last reads as 0, and costs nothing.
    if u.matrix is None and not of_policies:
        del events[Counter.STALL_MATRIX]
    return [*(Cat(events[counter]) for counter in sorted(events)), *of_policies]


def connect_probes(m: Module, config: Config, u: Units, probes: Any) -> None:
    for index in range(len(u.slices), config.issue_width):
        m.d.comb += getattr(probes, f"slot{index}").stall.eq(Counter.STALL_NO_WARP)
    for index, each in enumerate(u.slices):
        slot = getattr(probes, f"slot{index}")
        m.d.comb += [
            slot.valid.eq(each.x.valid),
            slot.warp.eq(each.x.warp),
            slot.pc.eq(each.x.details.pc << 2),
            slot.mask.eq(each.x.mask),
            slot.stall.eq(each.stall),
            slot.stall_pc.eq(each.stall_pc << 2),
        ]
        for write, file in zip(each.writes, ("integer", "float"), strict=True):
            connect(m, write, flipped(getattr(probes, f"{file}{index}")))

    connect(m, u.load_store.probe, flipped(getattr(probes, "pass")))
    x, port, access = u.pipes.memory, u.accesses.accesses, probes.access
    updates = (port.payload.kind == Kind.ATOMIC) & (port.payload.atomic != AtomicOp.LR)
    m.d.comb += [
        access.valid.eq(port.valid & (port.payload.kind != Kind.FENCE)),
        access.warp.eq(x.warp),
        access.mask.eq(x.mask),
        access.stores.eq(port.valid & ((port.payload.kind == Kind.STORE) | updates)),
        access.size.eq(port.payload.size),
        access.pc.eq(port.payload.pc << 2),
        *(probe.eq(value) for probe, value in zip(access.address, port.addresses, strict=True)),
        *(probe.eq(value) for probe, value in zip(access.data, port.operands, strict=True)),
    ]
