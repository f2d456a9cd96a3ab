"""Stage U: the state of each warp, and the changes to it."""

from typing import Any

from amaranth import Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa.control import Wait
from ..layouts import PC_BITS, Action, Request, RequestKind, Update
from ..lib.bits import gate, index_of, lowest, one_hot, pick, wire
from ..lib.ram import Ram
from ..lib.records import record
from .barriers import Barriers, GlobalArrival
from .fetch import Redirect


class WarpView(wiring.Signature):
    """What `warp` waits for, as WARP_WAIT gives it, and if `at_request`, the address of that instruction."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "warp": In(log2(config.warps)), "wait": Out(24), "at_request": Out(1), "pc": Out(PC_BITS),
        })  # fmt: skip


class WarpStates(wiring.Component):
    """Keeps each warp's thread mask and what it waits for, and starts, stops and redirects warps.

    An update takes effect in the cycle after it is accepted; one from `control` always is, and one from
    `paths` unless control is `deciding`. `request` belongs to the warp of `control`'s payload.
    `start` begins warp 0, and `stop` ends all. `remasked` has the warps whose mask has just changed.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "start": In(1),
            "start_address": In(32),
            "stop": In(1),
            "deciding": In(1),
            "control": In(stream.Signature(Update(config), always_ready=True)),
            "request": In(stream.Signature(Request(config), always_ready=True)),
            "paths": In(stream.Signature(Update(config))),
            "redirect": Out(Redirect(config)),
            "resumed": Out(config.warps),
            "started": Out(config.warps),
            "starter": Out(log2(config.warps)),
            "remasked": Out(config.warps),
            "live": Out(config.warps),
            "runnable": Out(config.warps),
            "masks": Out(config.threads).array(config.warps),
            "settled": In(1),
            "across": Out(GlobalArrival(config)),
            "view": Out(WarpView(config)),
            "busy": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config = self._config
        count = config.warps
        m.submodules.barriers = barriers = Barriers(config)
        m.submodules.requests = requests = Ram(Request(config), count, asynchronous=True)
        wiring.connect(m, barriers.across, wiring.flipped(self.across))
        masks = self.masks
        spawning, stuck = Signal(count), Signal(count)

        # A `wspawn` goes ahead when its warp is the only live one, so nothing else wants this stage.
        valid, warps, update = Signal(), Signal(count), Signal(Update(config))
        spawns, spawner = Signal(), Signal(log2(count))
        request = requests.read_data
        m.d.sync += [
            spawns.eq(spawning.any() & (lowest(m, spawning) == self.live) & ~spawns),
            spawner.eq(index_of(spawning)),
        ]
        m.d.comb += [
            requests.write_enable.eq(self.request.valid),
            requests.write_address.eq(self.control.payload.warp),
            requests.write_data.eq(self.request.payload),
            requests.read_address.eq(Mux(valid, update.warp, Mux(spawns, spawner, self.view.warp))),
            self.paths.ready.eq(~self.deciding),
        ]
        offered = Update(config)(
            wire(m, Mux(self.deciding, self.control.payload, self.paths.payload), "offered")
        )
        with m.If(self.start | spawns):
            below = Mux(request.count >= count, -1, ~(Const(-1, count) << request.count[: log2(count)]))
            address = Mux(self.start, self.start_address[2:], request.address)
            m.d.sync += [valid.eq(1), warps.eq(Mux(self.start, 1, below & ~spawning))]
            m.d.sync += update.eq(
                record(Update(config), pc=address, redirect=1, action=Action.START, warp=spawner, mask=1)
            )
        with m.Else():
            offers = Mux(self.deciding, self.control.valid, self.paths.valid)
            m.d.sync += [
                valid.eq(offers),
                warps.eq(gate(offers, one_hot(offered.warp, count))),
                update.eq(offered),
            ]

        def doing(action: Action) -> Signal:
            return wire(m, gate(update.action == action, warps), action.name.lower())

        def requesting(kind: RequestKind) -> Signal:
            return wire(
                m, gate((update.action == Action.REQUEST) & (request.kind == kind), warps), "requesting"
            )

        starting, stopping, masking = (
            doing(Action.START),
            doing(Action.STOP),
            requesting(RequestKind.THREAD_MASK),
        )
        new_mask = wire(
            m,
            Mux(masking.any(), request.mask, gate(~stopping.any(), update.mask)),
            "new_mask",
        )
        masked = wire(m, gate(update.action != Action.STICK, warps), "masked")
        for warp, mask in enumerate(masks):
            with m.If(masked[warp]):
                m.d.sync += mask.eq(new_mask)
        m.d.sync += [
            self.live.eq(gate(~self.stop, self.live & ~stopping | starting)),
            spawning.eq(gate(~spawns, spawning) | requesting(RequestKind.SPAWN)),
            stuck.eq(stuck | doing(Action.STICK)),
            self.remasked.eq(starting | gate(new_mask != pick(update.warp, masks), masked)),
        ]

        waiting = spawning | stuck | barriers.local_waiters | barriers.global_waiters
        m.d.comb += [
            self.redirect.warps.eq(gate(update.redirect, warps)),
            self.redirect.pc.eq(Mux(masking.any(), request.next_pc, update.pc)),
            self.redirect.restart.eq((update.action != Action.STOP) & (update.action != Action.STICK)),
            self.resumed.eq(
                doing(Action.RESUME) | starting | masking | barriers.released | gate(spawns, spawning)
            ),
            self.started.eq(starting),
            self.starter.eq(update.warp),
            self.runnable.eq(self.live & ~waiting),
            self.busy.eq(valid | spawns),
            barriers.arriving.eq(requesting(RequestKind.BARRIER)),
            barriers.number.eq(request.number),
            barriers.count.eq(request.count),
            barriers.is_global.eq(request.is_global),
            barriers.live.eq(self.live),
            barriers.settled.eq(self.settled),
        ]

        view = self.view
        viewed = wire(m, one_hot(view.warp, count), "viewed")
        m.d.comb += view.pc.eq(request.next_pc - 1)
        with m.If(~(viewed & self.live).any()):
            m.d.comb += view.wait.eq(Wait.STOPPED)
        for waiters, wait in (
            (barriers.local_waiters, Wait.BARRIER),
            (barriers.global_waiters, Wait.GLOBAL_BARRIER),
        ):
            with m.Elif((viewed & waiters).any()):
                m.d.comb += [
                    view.wait.eq(wait | barriers.number << 8 | request.count << 16),
                    view.at_request.eq(1),
                ]
        with m.Elif((viewed & spawning).any()):
            m.d.comb += [view.wait.eq(Wait.WSPAWN), view.at_request.eq(1)]
        with m.Else():
            m.d.comb += view.wait.eq(Mux((viewed & stuck).any(), Wait.SYNC, Wait.RUNNING))
        return m
