from tests.rtl.memory.models import BASE, SMALL
from tests.rtl.support import drive, simulate
from vortex_hdl.isa.control import Cause
from vortex_hdl.isa.memory_map import IO_BASE, USER_BASE
from vortex_hdl.isa.memory_map import LOCAL_MEMORY_BASE as LOCAL
from vortex_hdl.rtl.memory.coalescer import Coalescer
from vortex_hdl.rtl.memory.ports import Kind

STRIDE, BOTTOM = 1024, 0x7000_0100


def divide(*accesses, config=SMALL):
    """For each access, the mask and address of each pass; or the cause and lane of its fault."""
    coalescer, outcomes = Coalescer(config), []

    async def bench(context):
        drive(context, coalescer.stacks, bottom=BOTTOM, size=8 * STRIDE, stride=STRIDE, within=STRIDE - 1)
        context.set(coalescer.passes.ready, 1)
        for addresses, mask, kind in accesses:
            spaces = [
                {"local": address >= LOCAL, "uncached": address < USER_BASE, "null": address < IO_BASE}
                for address in addresses
            ]
            drive(context, coalescer, offsets=[address - BOTTOM for address in addresses], spaces=spaces)
            payload = {"kind": kind, "size": 2, "destination": {"mask": mask}}
            drive(context, coalescer.accesses, valid=1, payload=payload)
            await context.tick().until(coalescer.accesses.ready)
            context.set(coalescer.accesses.valid, 0)
            passes = []
            while context.get(coalescer.passes.valid):
                passes.append(context.get(coalescer.passes.payload))
                await context.tick()
            assert [item.last for item in passes] == [item is passes[-1] for item in passes]
            fault = context.get(coalescer.fault)
            outcomes.append([(item.access.destination.mask, item.address) for item in passes])
            outcomes[-1] += [(fault.cause, fault.lane)] * fault.valid

    simulate(coalescer, bench, cycles=500)
    return outcomes


def load(base, *offsets, mask=0b1111, kind=Kind.LOAD):
    return [base + offset for offset in offsets], mask, kind


def test_an_access_takes_a_pass_for_each_segment_or_conflicting_row():
    cases = [
        (load(BASE, 12, 8, 4, 0), [(0b1111, BASE + 12)]),
        (load(BASE, 0, 16, 4, 16), [(0b0101, BASE), (0b1010, BASE + 16)]),
        (load(BASE, 1, 16, 64, 20, mask=0b1010), [(0b1010, BASE + 16)]),
        (load(LOCAL, 0, 20, 40, 60), [(0b1111, LOCAL)]),
        (load(LOCAL, 0, 0, 16, 4), [(0b1011, LOCAL), (0b0100, LOCAL + 16)]),
        (load(0, BASE, LOCAL, BASE, LOCAL), [(0b1010, LOCAL), (0b0101, BASE)]),
        (load(0x100, 0, 4, 0, 0, mask=0b0011), [(0b0001, 0x100), (0b0010, 0x104)]),
        (load(0, BASE, LOCAL, 0, 0, mask=0b0011, kind=Kind.ATOMIC), [(0b0001, BASE), (0b0010, LOCAL)]),
        (load(LOCAL, 0, 20, 40, 60, kind=Kind.ATOMIC), [(0b1111, LOCAL)]),
        (load(LOCAL, 0, 0, 4, 20, kind=Kind.ATOMIC), [(0b0101, LOCAL), (0b1010, LOCAL)]),
        (
            load(BASE, 4, 0, 4, 24, kind=Kind.ATOMIC),
            [(0b0011, BASE + 4), (0b0100, BASE + 4), (0b1000, BASE + 24)],
        ),
    ]
    assert divide(*(access for access, _ in cases)) == [passes for _, passes in cases]


def test_the_threads_copies_of_a_stack_variable_are_neighbours():
    spill = load(BOTTOM + 4 * STRIDE + 40, 0, STRIDE, 2 * STRIDE, 3 * STRIDE)
    assert divide(spill) == [[(0b1111, BOTTOM + (10 * 8 + 4) * 4)]]


def test_without_coalescing_each_lane_has_its_own_pass():
    [passes] = divide(load(BASE, 0, 4, 8, 12), config=SMALL.replace(coalescing=False))
    assert passes == [(1 << lane, BASE + 4 * lane) for lane in range(4)]


def test_the_lowest_faulty_lane_is_reported_and_no_lane_is_served():
    assert divide(load(0, BASE, BASE, BASE + 2, 0)) == [[(Cause.MISALIGNED_ACCESS, 2)]]
    assert divide(load(0, BASE, 0x3C, BASE, BASE)) == [[(Cause.NULL_ACCESS, 1)]]
