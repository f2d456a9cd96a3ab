"""The memory arbiter starves no one, and keeps an atomic's reads and writes together."""

from amaranth import Cat, Mux, Signal

from tests.formal.proof import Harness, at_most_one, prove
from vortex_hdl import Config
from vortex_hdl.rtl.memory import arbiter as arbiter_module
from vortex_hdl.rtl.memory.arbiter import MemoryArbiter

CONFIG = Config.preset("tiny").replace(cores=2, threads=1)


class Arbitrating(Harness):
    """Two cores' four caches ask at will, and memory stalls and answers at will.

    Waiting is measured in the reads that others are granted, so the claim needs no bound on memory's delay.
    A lock begins with a read and ends with a write. Under it, a cache reads and writes at will.
    """

    def build(self, m):
        m.submodules.arbiter = arbiter = MemoryArbiter(CONFIG)
        requests = [client.request for client in (*arbiter.data, *arbiter.instructions)]
        taken = Cat(request.valid & request.ready for request in requests)
        locked = Signal(len(requests))
        for index, request in enumerate(requests):
            with m.If(~request.valid | request.ready):
                m.d.sync += request.valid.eq(self.anything())
            if index < CONFIG.cores:
                payload, write = request.payload, self.anything()
                has_lock = Mux(taken[index] & (payload.lock | payload.write), payload.lock, locked[index])
                m.d.sync += locked[index].eq(has_lock)
                with m.If(~request.valid | request.ready):
                    m.d.sync += [
                        payload.write.eq(write),
                        payload.lock.eq(self.anything() & (has_lock | ~write)),
                    ]
        m.d.comb += [
            arbiter.memory.request.ready.eq(self.anything()),
            arbiter.memory.response.valid.eq(self.anything() & arbiter.reading),
            arbiter.memory.response.last.eq(1),
            *(client.response.ready.eq(self.anything()) for client in (*arbiter.data, *arbiter.instructions)),
        ]

        asking = Cat(request.valid for request in requests)
        writing = Cat(*(client.request.payload.write for client in arbiter.data), 0, 0)
        self.claim("one request is taken at a time", at_most_one(taken))
        with m.If(locked.any()):
            self.claim("a lock shuts out the others", (taken & ~locked) == 0)
            self.goal(asking.all() & taken.any())
        with m.If(arbiter.memory.request.ready):
            with m.If((asking & writing & locked).any()):
                self.claim("the write that ends a lock never waits for reads", taken.any())
            with m.If(asking.any() & ~locked.any() & ~arbiter.reading):
                self.claim("an idle memory is used", taken.any())

        client, overtaken = self.any_constant(2), Signal(range(len(requests) + 1))
        with m.If(~(asking & ~taken).bit_select(client, 1)):
            m.d.sync += overtaken.eq(0)
        with m.Elif((taken & ~writing & ~locked).any()):
            m.d.sync += overtaken.eq(overtaken + 1)
        self.claim(
            "a waiting cache is overtaken by fewer reads than there are caches", overtaken < len(requests)
        )
        self.goal(overtaken == len(requests) - 1)


def test_every_cache_gets_its_turn_even_when_the_queue_of_reads_fills(tmp_path, monkeypatch):
    monkeypatch.setattr(arbiter_module, "_MOST_READS", 2)
    prove(Arbitrating(), tmp_path)
