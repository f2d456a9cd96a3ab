"""Dividing a warp's access into the passes that the memories can serve."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.control import Cause
from ...isa.instructions import AtomicOp
from ...isa.memory_map import IO_BASE
from ..layouts import FAULT
from ..lib.bits import gate, index_of, is_one_of, lowest, select, wire
from .address import AddressLane
from .ports import SPACE, Access, Kind, PassStream, Stacks, row_bits

_LANE_BY_LANE = AtomicOp.LR, AtomicOp.SC, AtomicOp.CAS


class Coalescer(wiring.Component):
    """Offers an access as one pass a cycle, from the cycle after it takes it.

    A pass of global memory serves all lanes in one aligned segment, and one of local memory a row of each
    bank. Local lanes go before the others, since they cannot wait behind a miss. But the lanes of an atomic
    go lowest first, and only one to a bank. I/O, LR, SC and compare-and-swap go lane by lane.

    An access with a faulty lane yields a `fault` and no pass. After that, or once `closed`, no other is
    taken. `replaying` marks the passes after an access's first. `offsets` and `spaces` come from `locate`.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "stacks": In(Stacks()),
            "accesses": In(stream.Signature(Access(config))),
            "offsets": In(32).array(config.threads),
            "spaces": In(SPACE).array(config.threads),
            "closed": In(1),
            "passes": Out(PassStream(config)),
            "fault": Out(FAULT),
            "replaying": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, passes = self._config, self.passes
        threads, low = config.threads, 2 + log2(Sizes(config).banks)
        arriving = self.accesses.payload
        lanes = [AddressLane(config) for _ in range(threads)]
        for index, lane in enumerate(lanes):
            m.submodules[f"lane{index}"] = lane
            wiring.connect(m, wiring.flipped(self.stacks), lane.stacks)
            m.d.comb += [lane.offset.eq(self.offsets[index]), lane.space.eq(self.spaces[index])]
            m.d.comb += lane.size.eq(arriving.size)

        valid, faulty, lane_by_lane = Signal(), Signal(), Signal(reset_less=True)
        access = Signal(Access(config), reset_less=True)
        addresses = [Signal(32, name=f"address{index}", reset_less=True) for index in range(threads)]
        pending, leader = Signal(threads, reset_less=True), Signal(threads, reset_less=True)
        local, uncached = Signal(threads, reset_less=True), Signal(threads, reset_less=True)
        # For each lane, the lower lanes that must have its bank first.
        rivals = [Signal(threads, name=f"rivals{index}", reset_less=True) for index in range(threads)]

        def row(address: Any) -> Any:
            return address[low : low + row_bits(config)]

        def first_of(waiting: Any, local_lanes: Any, kind: Any) -> Signal:
            early = wire(m, gate(kind != Kind.ATOMIC, waiting & local_lanes), "early")
            return lowest(m, Mux(early.any(), early, waiting))

        address = wire(m, select(leader, addresses), "address")
        is_local, is_uncached = wire(m, (leader & local).any(), "is_local"), (leader & uncached).any()
        neighbours = Cat(other[low:] == address[low:] for other in addresses) if config.coalescing else leader
        unrivalled = Cat(~(pending & lower).any() for lower in rivals)
        together = pending & unrivalled & Mux(is_local, local, neighbours)
        served = wire(m, Mux(lane_by_lane | is_uncached, leader, together), "served")
        remaining = wire(m, pending & ~served, "remaining")
        next_leader = first_of(remaining, local, access.kind)
        last = wire(m, ~remaining.any(), "last")

        mask = wire(m, gate(arriving.kind != Kind.FENCE, arriving.destination.mask), "mask")
        is_atomic = wire(m, arriving.kind == Kind.ATOMIC, "is_atomic")
        new_local = wire(m, Cat(space.local for space in self.spaces), "new_local")
        new_faulty = wire(m, mask & Cat(lane.faulty for lane in lanes), "new_faulty")
        new_leader = Mux(new_faulty.any(), lowest(m, new_faulty), first_of(mask, new_local, arriving.kind))
        # The wide registers load whether or not an access is there, which keeps their enable short.
        finishes = wire(m, Mux(valid, passes.ready & last, ~faulty), "finishes")
        arrives = self.accesses.valid & ~self.closed
        m.d.comb += self.accesses.ready.eq(finishes & ~self.closed)
        with m.If(~finishes & passes.ready & valid):
            m.d.sync += [pending.eq(remaining), leader.eq(next_leader), self.replaying.eq(1)]
        with m.If(finishes):
            m.d.sync += [valid.eq(arrives & ~new_faulty.any()), faulty.eq(arrives & new_faulty.any())]
            m.d.sync += self.replaying.eq(0)
            m.d.sync += [access.eq(arriving), pending.eq(mask), leader.eq(new_leader), local.eq(new_local)]
            m.d.sync += uncached.eq(Cat(space.uncached for space in self.spaces))
            m.d.sync += lane_by_lane.eq(is_atomic & is_one_of(arriving.atomic, *_LANE_BY_LANE))
            # Offsets will do: lanes that name one word have one bank there too, and local rows differ alike.
            for index, (lane, wanted) in enumerate(zip(lanes, self.offsets, strict=True)):
                clashes = Cat(
                    (other[2:low] == wanted[2:low]) & (is_atomic | is_local & (row(other) != row(wanted)))
                    for other, is_local in zip(self.offsets[:index], new_local, strict=False)
                )
                m.d.sync += [addresses[index].eq(lane.physical), rivals[index].eq(clashes & mask)]

        payload = passes.payload
        m.d.comb += [
            passes.valid.eq(valid),
            payload.address.eq(address),
            payload.access.eq(access),
            payload.access.destination.mask.eq(served),
            payload.lane.eq(index_of(leader)),
            payload.local.eq(is_local),
            payload.uncached.eq(is_uncached),
            payload.last.eq(last),
            payload.first.eq(~self.replaying),
            payload.keeps_lock.eq(~last & ~(pending & local).any()),
            passes.positions.eq(Cat(item[:low] for item in addresses)),
            *(port.eq(row(item)) for port, item in zip(passes.rows, addresses, strict=True)),
        ]

        is_null = ~address[log2(IO_BASE) :].any()
        m.d.comb += [
            self.fault.valid.eq(faulty),
            self.fault.cause.eq(Mux(is_null, Const(Cause.NULL_ACCESS), Const(Cause.MISALIGNED_ACCESS))),
            self.fault.value.eq(address),
            self.fault.pc.eq(access.pc),
            self.fault.warp.eq(access.destination.warp),
            self.fault.lane.eq(payload.lane),
        ]
        return m
