"""The path table against the rules of `docs/divergence.md`, written lane by lane."""

from random import Random

import pytest

from tests.rtl.support import drive, lanes_of, mask_of, simulate
from vortex_hdl import Config
from vortex_hdl.rtl.core.paths import PathTable, Pending
from vortex_hdl.rtl.layouts import Action


class Warp:
    def __init__(self, threads):
        self.threads = threads
        self.restart()

    def restart(self):
        self.path, self.depth, self.request = (1 << self.threads) - 1, 128, Pending.NONE
        #: For each lane off the path but not dropped: minus its depth, and its PC.
        self.places = {}
        self.yielded = self.synced = self.dropped = 0

    def divide(self, random):
        """Makes up a division of the path, and applies it."""
        pc, target = random.randrange(4), random.randrange(5)
        takers = self.path & random.getrandbits(self.threads)
        fallers = self.path & ~takers
        [kind] = random.choices(
            ["branch", "yields", "calls", "returns", "sync", "pred", "end"], [8, 3, 2, 2, 2, 1, 1]
        )
        division = {"pc": pc, "target": target << 2, "takers": takers, "fallers": fallers}
        if kind == "sync":
            request = random.choice(list(Pending))
            division |= {"takers": 0, "fallers": self.path, "syncs": 1, "request": request}
            self.synced |= self.path
            self.request = self.request if request == Pending.NONE else request
            self.park(self.path, pc + 1)
        elif kind == "pred":
            self.dropped |= takers
            named = random.getrandbits(self.threads) | random.getrandbits(self.threads)
            restored = 0 if fallers else self.dropped & named
            division |= {"drops": 1, "target": named}
            self.dropped &= ~restored
            self.park(fallers | restored, pc + 1)
        elif kind == "end":
            division |= {"takers": 0, "fallers": 0}
        else:
            division |= {"stays": kind == "returns"} | ({} if kind == "branch" else {kind: 1})
            self.yielded |= takers if kind == "yields" else 0
            self.park(fallers, pc + (kind != "returns"))
            self.park(takers, target, {"calls": 1, "returns": -1}.get(kind, 0))
        if kind in ("sync", "pred", "end"):
            division["forgets"], self.yielded = 1, 0
        return division

    def park(self, mask, pc, deeper=0):
        self.places |= dict.fromkeys(lanes_of(mask), (-self.depth - deeper, pc))

    def choose(self):
        """The action, and the next path's mask and PC."""
        action, runnable = Action.RESUME, mask_of(self.places) & ~self.synced
        if not runnable:
            if not self.synced or self.request == Pending.THREAD_MASK:
                return Action.REQUEST if self.synced else Action.STOP, 0, None
            if self.dropped:
                return Action.STICK, 0, None
            action = Action.RESUME if self.request == Pending.NONE else Action.REQUEST
            runnable, self.synced, self.request = self.synced, 0, Pending.NONE
        if runnable == self.yielded:
            self.yielded = 0
        candidates = lanes_of(runnable & ~self.yielded)
        first = min(self.places[lane] for lane in candidates)
        self.path = mask_of(lane for lane in candidates if self.places[lane] == first)
        self.places = {lane: place for lane, place in self.places.items() if not self.path >> lane & 1}
        self.depth = -first[0] if self.places else 128
        return action, self.path, first[1]

    def next_pc(self):
        others = lanes_of(mask_of(self.places) & ~self.synced & ~self.yielded)
        return min(self.places[lane] for lane in others)[1] if others else None


@pytest.mark.parametrize("warps, threads", [(1, 4), (4, 8)])
def test_the_deepest_and_then_lowest_path_runs_next(warps, threads):
    table, random = PathTable(Config(warps=warps, threads=threads)), Random(warps)

    async def bench(context):
        states, held, actions = [Warp(threads) for _ in range(warps)], set(), []
        while len(actions) < 400:
            warp, accepts, answered = random.randrange(warps), random.random() < 0.7, None
            drive(context, table.division, valid=warp not in held)
            drive(context, table, cleared=0)
            context.set(table.update.ready, accepts)
            if warp not in held:
                context.set(table.division.payload, states[warp].divide(random) | {"warp": warp})
                held.add(warp)
            if accepts and context.get(table.update.valid):
                update = context.get(table.update.payload)
                answered, state = update.warp, states[update.warp]
                assert (update.action, update.mask, update.pc if update.mask else None) == state.choose()
                actions.append(update.action)
                held.remove(answered)
            await context.tick()
            if answered is None:
                continue
            if update.mask:
                context.set(table.summary.warp, answered)
                summary = table.summary
                assert context.get(summary.parked[answered]) == bool(state.places or state.dropped)
                assert context.get(summary.yielded[answered]) == bool(state.yielded)
                next_pc = context.get(summary.next_pc) if context.get(summary.others[answered]) else None
                assert next_pc == state.next_pc()
            else:
                state.restart()
            if update.action == Action.STICK:
                drive(context, table.division, valid=0)
                drive(context, table.update, ready=0)
                drive(context, table, cleared=1 << answered)
                await context.tick()
        assert set(actions) == set(Action) - {Action.START}

    simulate(table, bench)
