"""Helpers for benches in Amaranth's own simulator."""

from amaranth.sim import Simulator


def simulate(design, *benches, background=(), cycles=50_000):
    """Runs until `benches` end, and fails if that takes more than `cycles`."""

    async def watchdog(context):
        await context.delay(cycles * 1e-6)
        raise AssertionError(f"Still running after {cycles} cycles")

    simulator = Simulator(design)
    simulator.add_clock(1e-6)
    for bench in benches:
        simulator.add_testbench(bench)
    for bench in (*background, watchdog):
        simulator.add_testbench(bench, background=True)
    simulator.run()


async def put(context, stream, payload):
    context.set(stream.payload, payload)
    context.set(stream.valid, 1)
    while not (await context.tick().sample(stream.ready))[-1]:
        pass
    context.set(stream.valid, 0)


async def get(context, stream):
    if not stream.signature.always_ready:
        context.set(stream.ready, 1)
    valid = False
    while not valid:
        *_, valid, payload = await context.tick().sample(stream.valid, stream.payload)
    if not stream.signature.always_ready:
        context.set(stream.ready, 0)
    return payload


async def pause(context, random, most):
    for _ in range(random.choice([0, 0, random.randint(0, most)])):
        await context.tick()
