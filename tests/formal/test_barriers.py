"""Barriers release exactly their waiters."""

from amaranth import Cat, Mux, Signal
from amaranth.lib.wiring import connect

from tests.formal.proof import Harness, prove
from vortex_hdl import Config
from vortex_hdl.rtl.core.barriers import Barriers, GlobalBarrier
from vortex_hdl.rtl.lib.bits import count_ones, gate, one_hot, pick, wire


class Meeting(Harness):
    """Four warps arrive at any local barriers, with any counts. Each barrier's waiters are kept as a set."""

    def build(self, m):
        m.submodules.barriers = barriers = Barriers(Config(warps=4, barriers=4))
        sets = [Signal(4, name=f"set{number}") for number in range(4)]
        waiting = wire(m, sets[0] | sets[1] | sets[2] | sets[3], "waiting")
        m.d.comb += [
            barriers.arriving.eq(gate(self.anything(), one_hot(self.anything(2), 4)) & ~waiting),
            barriers.number.eq(self.anything(2)),
            barriers.count.eq(self.anything(3)),
            barriers.live.eq(0b1111),
            barriers.settled.eq(self.anything()),
        ]
        newcomer, number, count = (
            self.past(port) for port in (barriers.arriving, barriers.number, barriers.count)
        )
        met = pick(number, sets)
        due = wire(
            m, gate(newcomer.any(), Mux(count < 2, newcomer, gate(count_ones(met) >= count, met))), "due"
        )
        for index, waiters in enumerate(sets):
            m.d.sync += waiters.eq(waiters & ~due | gate(barriers.number == index, barriers.arriving))
        self.claim("the last to arrive releases that barrier's waiters alone", barriers.released == due)
        self.claim("the waiters are reported", barriers.local_waiters == waiting)
        self.claim("no other core is told", ~barriers.across.arrived & ~barriers.global_waiters.any())
        self.goal(barriers.released.all())
        self.goal((count_ones(due) == 2) & waiting.all())


class MeetingAcross(Harness):
    """The two warps of each of two cores arrive at either of two global barriers, for two cores."""

    def build(self, m):
        config = Config(cores=2, warps=2, barriers=4)
        m.submodules.across = across = GlobalBarrier(config)
        waiting, numbers, released, settled = Signal(4), Signal(4), [], []
        for core in range(2):
            m.submodules[f"core{core}"] = barriers = Barriers(config)
            connect(m, barriers.across, across.cores[core])
            own = slice(2 * core, 2 * core + 2)
            m.d.comb += [
                barriers.arriving.eq(gate(self.anything(), one_hot(self.anything(), 2)) & ~waiting[own]),
                barriers.number.eq(self.anything()),
                barriers.count.eq(2),
                barriers.is_global.eq(1),
                barriers.live.eq(0b11),
                # A core whose warps all wait starts no more stores.
                barriers.settled.eq(self.anything() | waiting[own].all() & self.past(barriers.settled)),
            ]
            m.d.sync += [
                waiting[own].eq(waiting[own] & ~barriers.released | barriers.arriving),
                numbers[own].eq(numbers[own] & ~barriers.arriving | gate(barriers.number, barriers.arriving)),
            ]
            released.append(barriers.released)
            settled.append(barriers.settled)

        complete = waiting.all() & ((numbers == 0) | numbers.all()) & Cat(settled).all()
        with m.If(Cat(released).any()):
            self.claim("nothing is released until all are at one barrier, with their stores sent", complete)
            self.claim("all are released together", Cat(released).all())
            self.goal(numbers.all())
        most = GlobalBarrier.PERIOD + 4
        self.claim("a complete barrier is released soon", self.streak(complete, most) <= most)


def test_a_local_barrier_releases_exactly_its_waiters(tmp_path):
    prove(Meeting(), tmp_path)


def test_a_global_barrier_releases_exactly_when_every_core_has_gathered(tmp_path):
    prove(MeetingAcross(), tmp_path)
