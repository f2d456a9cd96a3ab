from random import Random

from tests.matrix_reference import KINDS, SIGNS, aimed_quads, dot
from tests.rtl.support import drive, get_all, simulate
from vortex_hdl.isa.instructions import BY_NAME
from vortex_hdl.rtl.lanes.matrix import MatrixQuad, kind_of


def test_mixed_operations_and_bubbles_give_what_exact_arithmetic_does():
    jobs = [
        (f"mma.{kind}", *each) for kind in KINDS for each in aimed_quads(kind, 20 if kind in SIGNS else 250)
    ]
    for kind in SIGNS:
        for a, b, c, _ in aimed_quads("i8", 10):
            jobs.append((f"dot.{kind}", a, b, c, [dot(kind, *pair) for pair in zip(a, b, strict=True)]))
    jobs += [None] * 40
    Random(0).shuffle(jobs)
    quad, found = MatrixQuad(), []

    async def bench(context):
        idle = [None] * quad.LATENCY
        for starting, coming in zip([None, *jobs, *idle], [*jobs, None, *idle], strict=True):
            drive(context, quad, valid=coming is not None)
            if coming:
                drive(context, quad, kind=kind_of(BY_NAME[coming[0]].operation))
            if starting:
                drive(context, quad, **dict(zip("abc", starting[1:4], strict=True)))
            found.append(get_all(context, quad.results))
            await context.tick()

    simulate(quad, bench)
    for job, results in zip(jobs, found[1 + quad.LATENCY :], strict=True):
        if job:
            assert results == job[-1], (job[0], [[f"{word:08x}" for word in each] for each in job[1:]])
