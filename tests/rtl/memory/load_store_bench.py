"""Drives the load-store unit, which is how the data cache and the atomics are used."""

from random import Random

from tests.rtl.memory.models import SMALL, LineMemory
from tests.rtl.support import drive, lanes_of, simulate
from vortex_hdl.rtl.memory.load_store import LoadStoreUnit
from vortex_hdl.rtl.memory.ports import Kind


class Issuer:
    """Issues accesses as fast as the queue allows. Each returns a dict that fills with its lanes' results."""

    def __init__(self, context, unit, config, memory):
        self.context, self.unit, self.memory = context, unit, memory
        self._room, self._waiting, self._random = config.load_store_queue_depth, {}, Random(0)
        self.cycles, self.readiness, self._taken = 0, 0.6, None

    async def tick(self):
        result = self.unit.result
        self.context.set(result.ready, ready := self._random.random() < self.readiness)
        _, _, retired, valid, destination, last, *words = await self.context.tick().sample(
            self.unit.accesses.retired, result.valid, result.destination, result.last, *result.data
        )
        self._room += retired
        self.cycles += 1
        if self._taken:
            self._receive(*self._taken, words)
        self._taken = (destination, last) if valid and ready else None

    def _receive(self, destination, last, words):
        register = destination.register.index
        assert register in self._waiting, "a result came after its last part"
        self._waiting[register].update({lane: words[lane] for lane in lanes_of(destination.mask)})
        if last:
            del self._waiting[register]

    async def issue(
        self, kind, addresses, operands=(0,) * 4, comparands=(0,) * 4, *, mask=15, warp=0, **fields
    ):
        while not self._room or len(self._waiting) == 32:
            await self.tick()
        register, results = min(set(range(32)) - set(self._waiting)), {}
        if kind in (Kind.LOAD, Kind.ATOMIC):
            self._waiting[register] = results
        destination = {"mask": mask, "warp": warp, "register": {"index": register}}
        payload = {"kind": kind, "size": 2, "destination": destination, **fields}
        port = self.unit.accesses
        drive(self.context, port, valid=1, payload=payload, addresses=addresses)
        drive(self.context, port, operands=operands, comparands=comparands)
        self._room -= 1
        await self.tick()
        self.context.set(port.valid, 0)
        return results

    async def finish(self):
        while self._waiting or self.context.get(self.unit.busy):
            await self.tick()
        # Memory's process may not have seen the last clock edge yet.
        await self.tick()

    async def complete(self, kind, address, operand=0, **fields):
        """One lane's access, from issue to result."""
        results = await self.issue(kind, [address] * 4, [operand] * 4, mask=1, **fields)
        await self.finish()
        return results.get(0)


def run(scenario, config=SMALL, **options):
    unit = LoadStoreUnit(config)
    memory = LineMemory(config, unit.memory, **options)

    async def bench(context):
        await scenario(Issuer(context, unit, config, memory))

    simulate(unit, bench, background=[memory.serve], cycles=4000)
