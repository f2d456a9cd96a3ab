"""Automatic reconvergence: the paths that a warp has put aside, and the choice of the one that runs."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, enum, stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa.reconvergence import BASE_DEPTH, DEPTH_BITS
from ..layouts import PC_BITS, Action, Update
from ..lib.bits import gate, index_of, lowest, one_hot, wire
from ..lib.fifo import Fifo
from ..lib.ram import Ram
from ..lib.records import record
from .fetch import NextPath


class Pending(enum.Enum, shape=2):
    """What takes effect when no lane is runnable: nothing, a `tmc`, or a `bar` or `wspawn`."""

    NONE = 0
    THREAD_MASK = 1
    WAIT = 2


class Division(data.StructLayout):
    """What the instruction at `pc` does with its path's lanes. Those in neither mask end.

    `fallers` go to the next instruction, or with `stays` remain at this one; with `syncs` they wait there.
    `takers` go to `target`, a call deeper or shallower, and may yield. With `drops`, they are dropped
    instead, and `target` is the mask that `pred` restores. `forgets` clears the warp's yields.
    """

    def __init__(self, config: Config) -> None:
        flags = ("stays", "syncs", "calls", "returns", "yields", "drops", "forgets")
        super().__init__({
            "target": 32, "pc": PC_BITS, "request": Pending, "warp": log2(config.warps),
            "fallers": config.threads, "takers": config.threads, **dict.fromkeys(flags, 1),
        })  # fmt: skip


class PathSummary(wiring.Signature):
    """For each warp: whether any lane is `parked` off its path, any `others` could run, or any has `yielded`.

    `next_pc` is where the first of those others waits, in `warp`.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            **{name: Out(config.warps) for name in ("parked", "others", "yielded")},
            "warp": In(log2(config.warps)),
            "next_pc": Out(PC_BITS),
        })  # fmt: skip


#: A path's place in the order: the smaller runs first, so the depth is stored inverted.
_PLACE = data.StructLayout({"pc": PC_BITS, "height": DEPTH_BITS})
_BASE_HEIGHT = ~BASE_DEPTH % (1 << DEPTH_BITS)


class PathTable(wiring.Component):
    """Files the lanes of each `division`, and answers with an `update` that names the warp's next path.

    A parked path is stored under its lowest lane, its leader, so a warp never runs out of entries. Filing
    takes a cycle for each new path and choosing one for each candidate, in a pipeline that the warps share;
    a division of a whole warp is answered after 7 cycles. Each warp has at most one division outstanding.
    Warps in `cleared` lose their parked lanes.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        lanes = config.threads
        # The first three mark leaders; dropped lanes have no place until they are restored.
        self._record = data.StructLayout({
            "leaders": lanes, "yielded": lanes, "synced": lanes, "dropped": lanes, "request": Pending,
            "height": DEPTH_BITS,
        })  # fmt: skip
        self._job = data.StructLayout({
            "pc": PC_BITS, "action": Action, "warp": log2(config.warps), "record": self._record,
        })  # fmt: skip
        super().__init__({
            "division": In(stream.Signature(Division(config), always_ready=True)),
            "update": Out(stream.Signature(Update(config))),
            "cleared": In(config.warps),
            "summary": Out(PathSummary(config)),
            "next_path": Out(NextPath(config)),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config = self._config
        entry = data.StructLayout({"place": _PLACE, "mask": config.threads})
        m.submodules.queue = queue = Fifo(Division(config), max(config.warps, 2))
        m.submodules.records = records = Ram(self._record, config.warps, asynchronous=True)
        m.submodules.entries = entries = Ram(entry, config.warps * config.threads, early=True)
        m.d.comb += [queue.input.valid.eq(self.division.valid), queue.input.payload.eq(self.division.payload)]

        jobs = stream.Signature(self._job).create()
        candidates = Signal(config.threads)
        filing = self._file(m, queue.output, records, entries, jobs, candidates)
        choosing = self._choose(m, records, entries, jobs, candidates)
        m.d.comb += self.busy.eq(queue.output.valid | filing | choosing)
        return m

    def _file(self, m: Module, queued: Any, records: Ram, entries: Ram, jobs: Any, candidates: Signal) -> Any:
        """Stores the division's paths, and decides among which the next one is chosen."""
        valid, second_step = Signal(), Signal()
        division = Signal(Division(self._config), reset_less=True)
        old = Signal(self._record, reset_less=True)
        m.d.comb += [
            records.read_address.eq(queued.payload.warp),
            queued.ready.eq(~valid | jobs.valid & jobs.ready),
        ]
        with m.If(queued.ready):
            m.d.sync += [valid.eq(queued.valid), second_step.eq(0)]
        with m.Else():
            m.d.sync += second_step.eq(1)
        with m.If(queued.ready & queued.valid):
            stored = Signal(self._record)
            is_parked = self.summary.parked.bit_select(queued.payload.warp, 1)
            m.d.comb += stored.eq(
                Mux(is_parked, records.read_data, self._record.const({"height": _BASE_HEIGHT}))
            )
            m.d.sync += [division.eq(queued.payload), old.eq(stored)]
            with m.If(queued.payload.drops):
                dropped = wire(m, stored.dropped | queued.payload.takers, "dropped")
                restored = wire(
                    m, gate(~queued.payload.fallers.any(), dropped & queued.payload.target), "restored"
                )
                m.d.sync += [old.dropped.eq(dropped & ~restored), division.takers.eq(0)]
                m.d.sync += division.fallers.eq(queued.payload.fallers | restored)

        faller, taker = lowest(m, division.fallers), lowest(m, division.takers)
        files_takers = wire(
            m, division.takers.any() & (second_step | ~division.fallers.any()), "files_takers"
        )
        height = old.height + gate(files_takers, Mux(division.calls, -1, division.returns))
        m.d.comb += [
            entries.write_enable.eq(valid & (division.takers | division.fallers).any()),
            entries.write_address.eq(Cat(index_of(Mux(files_takers, taker, faller)), division.warp)),
            entries.write_data.place.pc.eq(
                Mux(files_takers, division.target[2:], division.pc + ~division.stays)
            ),
            entries.write_data.place.height.eq(height),
            entries.write_data.mask.eq(Mux(files_takers, division.takers, division.fallers)),
            jobs.valid.eq(valid & (files_takers | ~division.takers.any())),
        ]

        leaders = wire(m, old.leaders | faller | taker, "leaders")
        synced = wire(m, old.synced | gate(division.syncs, faller), "synced")
        yielded = wire(m, gate(~division.forgets, old.yielded) | gate(division.yields, taker), "yielded")
        request = Pending(
            wire(m, Mux(division.request == Pending.NONE, old.request, division.request), "request")
        )
        job, new = jobs.payload, jobs.payload.record
        m.d.comb += [job.pc.eq(division.pc), job.warp.eq(division.warp)]
        m.d.comb += new.eq(
            record(
                self._record, leaders=leaders, yielded=yielded, synced=synced, dropped=old.dropped,
                request=request, height=old.height,
            )
        )  # fmt: skip
        with m.If((leaders & ~synced & ~yielded).any()):
            m.d.comb += candidates.eq(leaders & ~synced & ~yielded)
        with m.Elif(yielded.any()):
            m.d.comb += [candidates.eq(yielded), new.yielded.eq(0)]
        with m.Elif(~synced.any() | (request == Pending.THREAD_MASK)):
            m.d.comb += [new.leaders.eq(0), new.dropped.eq(0)]
            m.d.comb += job.action.eq(Mux(synced.any(), Action.REQUEST, Action.STOP))
        with m.Elif(old.dropped.any()):
            m.d.comb += job.action.eq(Action.STICK)
        with m.Else():
            m.d.comb += [candidates.eq(synced), new.synced.eq(0), new.request.eq(Pending.NONE)]
            m.d.comb += job.action.eq(Mux(request == Pending.NONE, Action.RESUME, Action.REQUEST))
        return valid

    def _choose(self, m: Module, records: Ram, entries: Ram, jobs: Any, candidates: Signal) -> Any:
        """Reads the candidates one by one, keeping the first two places, and merging those at the first."""
        config, update = self._config, self.update
        advances = wire(m, ~update.valid | update.ready, "advances")

        reading, reads_first = Signal(), Signal()
        read_job, unread = Signal(self._job, reset_less=True), Signal(config.threads)
        leader = lowest(m, unread)
        reads_last = wire(m, unread == leader, "reads_last")
        m.d.comb += [
            entries.read_enable.eq(advances),
            entries.read_address.eq(Cat(index_of(leader), read_job.warp)),
            jobs.ready.eq(~reading | advances & reads_last),
        ]
        with m.If(jobs.ready):
            m.d.sync += [reading.eq(jobs.valid), reads_first.eq(1)]
            with m.If(jobs.valid):
                m.d.sync += [read_job.eq(jobs.payload), unread.eq(candidates)]
        with m.Elif(advances):
            m.d.sync += [unread.eq(unread & ~leader), reads_first.eq(0)]

        comparing, is_first, is_last, is_real = Signal(), Signal(), Signal(), Signal()
        compared_job, job = Signal(self._job, reset_less=True), Signal(self._job, reset_less=True)
        best, second = Signal(_PLACE, reset_less=True), Signal(_PLACE, reset_less=True)
        best_mask, has_second = Signal(config.threads), Signal()
        found = entries.read_data
        with m.If(advances):
            m.d.sync += [comparing.eq(reading), is_first.eq(reads_first), is_last.eq(reads_last)]
            m.d.sync += [is_real.eq(unread.any()), update.valid.eq(comparing & is_last)]
            with m.If(reading):
                m.d.sync += compared_job.eq(read_job)
        with m.If(advances & comparing):
            m.d.sync += job.eq(compared_job)
            with m.If(is_first):
                m.d.sync += [best.eq(found.place), best_mask.eq(gate(is_real, found.mask)), has_second.eq(0)]
            with m.Elif(found.place.as_value() < best.as_value()):
                m.d.sync += [
                    best.eq(found.place),
                    best_mask.eq(found.mask),
                    second.eq(best),
                    has_second.eq(1),
                ]
            with m.Elif(found.place == best):
                m.d.sync += best_mask.eq(best_mask | found.mask)
            with m.Elif(~has_second | (found.place.as_value() < second.as_value())):
                m.d.sync += [second.eq(found.place), has_second.eq(1)]

        commits = wire(m, update.valid & update.ready, "commits")
        left = wire(m, job.record.leaders & ~best_mask, "left")
        m.submodules.next_pcs = next_pcs = Ram(PC_BITS, config.warps, asynchronous=True)
        m.d.comb += [
            update.payload.pc.eq(Mux(best_mask.any(), best.pc, job.pc)),
            update.payload.redirect.eq(1),
            update.payload.action.eq(job.action),
            update.payload.warp.eq(job.warp),
            update.payload.mask.eq(best_mask),
            records.write_data.eq(job.record),
            records.write_data.leaders.eq(left),
            records.write_data.height.eq(Mux(left.any(), best.height, _BASE_HEIGHT)),
            next_pcs.write_data.eq(second.pc),
            next_pcs.read_address.eq(self.summary.warp),
            self.summary.next_pc.eq(next_pcs.read_data),
            self.next_path.exists.eq(self.summary.others),
            self.next_path.write.eq(commits),
            self.next_path.warp.eq(job.warp),
            self.next_path.pc.eq(second.pc),
        ]
        for ram in (records, next_pcs):
            m.d.comb += [ram.write_enable.eq(commits), ram.write_address.eq(job.warp)]
        warps = wire(m, gate(commits, one_hot(job.warp, config.warps)), "committed")
        for vector, value in (
            (self.summary.parked, left.any() | job.record.dropped.any()),
            (self.summary.others, has_second),
            (self.summary.yielded, job.record.yielded.any()),
        ):
            m.d.sync += vector.eq(vector & ~warps & ~self.cleared | gate(value, warps))
        return reading | comparing | update.valid
