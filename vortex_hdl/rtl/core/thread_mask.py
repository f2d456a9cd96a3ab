"""Stage C: branches, jumps and the SIMT instructions."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa.control import LARGEST_BARRIER_COUNT, Cause
from ...isa.instructions import ControlOp
from ...isa.memory_map import IO_BASE
from ..layouts import FAULT, PC_BITS, Action, Executing, Request, RequestKind, Unit, Update
from ..lib.bits import count_ones, gate, index_of, lowest, one_hot, wire
from ..lib.records import record
from .condense import Condenser
from .ipdom import IpdomStack
from .loop_watch import LoopWatch
from .paths import Division, PathSummary, Pending

_JUMPS = (ControlOp.BRANCH, ControlOp.JAL, ControlOp.JALR)
#: A fault but for its warp. With one warp that is a constant, which must not be written under any condition.
_FINDING = data.StructLayout({name: field.shape for name, field in FAULT if name != "warp"})
#: The bit of a barrier's number that makes it global.
_GLOBAL_BIT = 31


def _as_count(value: Value) -> Value:
    bits = LARGEST_BARRIER_COUNT.bit_length()
    return Mux(value[bits:].any(), LARGEST_BARRIER_COUNT, value[:bits])


class ThreadMaskUnit(wiring.Component):
    """Decides where a held warp goes on, and with which lanes. It takes an instruction every cycle.

    In stage X it gives the instruction's result: `value`, for the lanes of `write_mask`. A cycle later the
    warp is `resumed` with what it has fetched, or gets an `update`, or its lanes are handed to the path table
    as a `division`. There may also be a `fault`, or the `request` of a `tmc`, `bar` or `wspawn`.
    `squashing` has the warps whose instruction in stage R was issued past a branch that went another way.
    `disagreement` says that lanes differed at the branch at `pc` in explicit mode.
    """

    def __init__(self, config: Config) -> None:
        self._config, self._fault = config, Signal(_FINDING, name="finding")
        super().__init__({
            "x": In(Executing(config)),
            "less": In(config.threads),
            "equal": In(config.threads),
            "automatic": In(config.warps),
            "directed": In(config.warps),
            "started": In(config.warps),
            "atomics": In(config.warps),
            "paths": In(PathSummary(config)),
            "value": Out(32),
            "write_mask": Out(config.threads),
            "occupied": Out(1),
            "resolved": Out(config.warps),
            "resumed": Out(config.warps),
            "squashing": Out(config.warps),
            "update": Out(stream.Signature(Update(config), always_ready=True)),
            "division": Out(stream.Signature(Division(config), always_ready=True)),
            "request": Out(stream.Signature(Request(config), always_ready=True)),
            "fault": Out(FAULT),
            "disagreement": Out(1),
            "diverged": Out(1),
            "pc": Out(PC_BITS),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, x = self._config, self.x
        m.submodules.ipdom = ipdom = IpdomStack(config)
        m.submodules.loops = loops = LoopWatch(config)
        m.submodules.condenser = condenser = Condenser(config)
        wiring.connect(m, wiring.flipped(x), condenser.x)
        wiring.connect(m, wiring.flipped(self.paths), condenser.paths)
        m.d.comb += [
            condenser.less.eq(self.less),
            condenser.equal.eq(self.equal),
            condenser.automatic.eq(self.automatic),
            condenser.depth.eq(ipdom.depth),
            self.value.eq(condenser.value),
            self.write_mask.eq(condenser.write_mask),
            ipdom.warp.eq(x.warp),
            ipdom.emptied.eq(self.started),
            loops.warp.eq(x.warp),
            loops.atomics.eq(self.atomics),
            loops.directed.eq(self.directed),
            loops.started.eq(self.started),
        ]
        valid = Signal()
        m.d.sync += valid.eq(x.valid & x.needs.holds & (x.needs.unit != Unit.TRAP))
        c = condenser.facts

        # What an instruction does unless it says otherwise: all its lanes go on to the next.
        update, division, fault = self.update.payload, self.division.payload, self._fault
        request, divides, changes = self.request.payload, Signal(), Signal()
        # Every other cause of a redirect also `changes` the warp, and is known later in the cycle.
        strays = Signal()
        onward = record(
            Update(config),
            pc=c.next_pc,
            redirect=c.ends_fetch,
            action=Action.RESUME,
            warp=c.warp,
            mask=c.mask,
        )
        m.d.comb += [
            update.eq(onward),
            division.warp.eq(c.warp),
            division.pc.eq(c.pc),
            division.target.eq(c.target),
            division.fallers.eq(c.mask),
            divides.eq(c.parked & c.meets),
            strays.eq(c.ends_fetch),
            fault.pc.eq(c.pc),
            self.fault.warp.eq(c.warp),
            *(self.fault[name].eq(fault[name]) for name, _ in _FINDING),
            fault.lane.eq(c.leader),
            self.pc.eq(c.pc),
            request.address.eq(c.target[2:]),
            request.next_pc.eq(c.next_pc),
            request.mask.eq(c.chosen),
            request.number.eq(c.first),
            request.is_global.eq(c.first[_GLOBAL_BIT]),
            request.count.eq(
                Mux(c.operation == ControlOp.BARRIER.value, _as_count(c.target), _as_count(c.first))
            ),
        ]
        with m.If(valid), m.Switch(c.operation):
            with m.Case(*(operation.value for operation in _JUMPS)):
                self._jump(m, c, loops, divides, strays)
            for operation, cause in ((ControlOp.ECALL, Cause.ECALL), (ControlOp.EBREAK, Cause.EBREAK)):
                with m.Case(operation.value):
                    m.d.comb += [fault.valid.eq(1), fault.cause.eq(cause)]
            with m.Case(ControlOp.SYNC.value):
                m.d.comb += [divides.eq(c.parked), division.syncs.eq(1), division.forgets.eq(1)]
            with m.Case(ControlOp.YIELD.value):
                m.d.comb += [divides.eq(c.parked), division.yields.eq(1)]
                m.d.comb += [
                    division.fallers.eq(0),
                    division.takers.eq(c.mask),
                    division.target[2:].eq(c.next_pc),
                ]
            with m.Case(ControlOp.WSPAWN.value, ControlOp.BARRIER.value, ControlOp.TMC.value):
                m.d.comb += [divides.eq(c.parked), changes.eq(1), division.forgets.eq(1)]
                self._request(m, c)
            with m.Case(ControlOp.PRED.value):
                remaining = Mux(c.chosen.any(), c.chosen, c.target[: config.threads])
                m.d.comb += [divides.eq(c.automatic), changes.eq(1), update.mask.eq(remaining)]
                m.d.comb += [division.drops.eq(1), division.forgets.eq(1)]
                m.d.comb += [division.fallers.eq(c.chosen), division.takers.eq(c.mask & ~c.chosen)]
                with m.If(~remaining.any()):
                    m.d.comb += [update.action.eq(Action.STOP), update.redirect.eq(1)]
        self._split_and_join(m, c, valid, ipdom, changes)

        warps = wire(m, gate(valid, one_hot(c.warp, config.warps)), "warps")
        # A faulting warp goes on too: the core is halted before its next instruction can execute.
        m.d.comb += [
            self.occupied.eq(valid),
            self.resolved.eq(warps),
            self.resumed.eq(gate(~divides & ~changes & ~strays, warps)),
            self.update.valid.eq(valid & ~divides & (changes | strays)),
            self.division.valid.eq(valid & divides),
        ]
        if config.speculation:
            # The warp may have issued until this cycle, and what issues now is in R two cycles later.
            wrong = wire(m, gate(divides | strays | fault.valid, warps), "wrong")
            was_wrong, lately_wrong = Signal(config.warps), Signal(config.warps)
            m.d.sync += [was_wrong.eq(wrong), lately_wrong.eq(wrong | was_wrong)]
            m.d.comb += self.squashing.eq(wrong | lately_wrong)
        return m

    def _jump(self, m: Module, c: Any, loops: LoopWatch, divides: Signal, strays: Signal) -> None:
        update, division, fault = self.update.payload, self.division.payload, self._fault
        mixed = wire(m, c.chosen.any() & (c.chosen != c.mask), "mixed")
        taken = wire(m, Mux(c.automatic, c.chosen.any(), c.chosen.bit_select(c.leader, 1)), "taken")
        splits = wire(m, c.automatic & mixed, "splits")
        # A path that moves as one, and stays ahead of the next, needs no look at the table.
        falls_behind = Mux(c.is_edge, ~c.backward & c.passes_next, c.parked)
        m.d.comb += [
            loops.back_edge.eq(taken & c.is_edge & c.backward),
            loops.alone.eq(~splits & ~c.others & ~c.yielded),
            loops.others_yielded.eq(c.yielded),
            self.disagreement.eq(~c.automatic & mixed),
            self.diverged.eq(splits),
            strays.eq(c.ends_fetch | (taken != c.predicted)),
            update.redirect.eq(strays),
            division.fallers.eq(c.mask & ~c.chosen),
            division.takers.eq(c.chosen),
            division.stays.eq(c.operation == ControlOp.JALR.value),
            division.calls.eq(c.calls),
            division.returns.eq(c.returns),
            division.yields.eq(loops.yields),
        ]
        with m.If(taken):
            m.d.comb += [
                update.pc.eq(c.target[2:]),
                divides.eq(splits | loops.yields | falls_behind),
                fault.valid.eq(c.target[1] | ~c.target[log2(IO_BASE) :].any()),
                fault.cause.eq(Cause.BAD_JUMP),
                fault.value.eq(c.target),
                fault.lane.eq(index_of(lowest(m, c.chosen))),
            ]

    def _request(self, m: Module, c: Any) -> None:
        update, division, request = self.update.payload, self.division.payload, self.request.payload
        m.d.comb += [
            self.request.valid.eq(1),
            update.action.eq(Action.REQUEST),
            division.syncs.eq(1),
            division.request.eq(Pending.WAIT),
        ]
        with m.If(c.operation == ControlOp.BARRIER.value):
            m.d.comb += request.kind.eq(RequestKind.BARRIER)
        with m.Elif(c.operation == ControlOp.WSPAWN.value):
            m.d.comb += request.kind.eq(RequestKind.SPAWN)
        with m.Elif(c.chosen.any()):
            m.d.comb += request.kind.eq(RequestKind.THREAD_MASK)
            m.d.comb += division.request.eq(Pending.THREAD_MASK)
        with m.Else():
            m.d.comb += [self.request.valid.eq(0), update.action.eq(Action.STOP)]
            m.d.comb += [division.fallers.eq(0), division.request.eq(Pending.NONE)]

    def _split_and_join(self, m: Module, c: Any, valid: Value, ipdom: IpdomStack, changes: Signal) -> None:
        update, fault = self.update.payload, self._fault

        def is_explicit(operation: ControlOp) -> Value:
            return valid & ~c.automatic & (c.operation == operation.value)

        rest = wire(m, c.mask & ~c.chosen, "rest")
        larger = Mux(count_ones(c.chosen) >= count_ones(rest), c.chosen, rest)
        m.d.comb += [
            ipdom.mask.eq(c.mask),
            ipdom.pc.eq(c.next_pc),
            ipdom.first.eq(
                Mux(c.operation == ControlOp.SPLIT.value, larger, Mux(c.chosen.any(), c.chosen, rest))
            ),
            ipdom.push.eq(
                is_explicit(ControlOp.SPLIT_ALWAYS)
                | is_explicit(ControlOp.SPLIT) & c.chosen.any() & rest.any()
            ),
            ipdom.step.eq(
                is_explicit(ControlOp.JOIN_ALWAYS) | is_explicit(ControlOp.JOIN) & ~c.token_matches
            ),
        ]
        with m.If(ipdom.push):
            m.d.comb += [fault.valid.eq(ipdom.full), fault.cause.eq(Cause.IPDOM_OVERFLOW)]
        with m.If(ipdom.step):
            m.d.comb += [fault.valid.eq(ipdom.empty), fault.cause.eq(Cause.IPDOM_UNDERFLOW)]
            with m.If(ipdom.jumps):
                m.d.comb += [update.redirect.eq(1), update.pc.eq(ipdom.resume_pc)]
        with m.If(ipdom.push | ipdom.step):
            m.d.comb += [changes.eq(1), update.mask.eq(ipdom.next_mask)]
