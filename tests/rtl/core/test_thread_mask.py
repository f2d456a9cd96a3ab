"""What the thread mask unit makes of one instruction after another, for warp 1 of a core of four lanes."""

from tests.rtl.support import drive, lanes_of, simulate
from vortex_hdl import Config
from vortex_hdl.isa.control import Cause
from vortex_hdl.isa.instructions import ControlOp
from vortex_hdl.rtl.core.thread_mask import ThreadMaskUnit
from vortex_hdl.rtl.layouts import Action, RequestKind, Unit

PC, AHEAD, BEHIND = 0x1000, 0x1100, 0x0F00
NEXT = PC + 4


class Driver:
    """`await execute(...)` returns the outcome, and leaves the unit's other outputs as attributes."""

    def __init__(self, context, unit):
        self.context, self.unit = context, unit

    async def __call__(
        self, operation, a=(0,) * 4, second=0, *, mask=0b1111, equal=0, link=0, base=0, **details
    ):
        context, unit = self.context, self.unit
        leader = lanes_of(mask)[0]
        needs = {"unit": Unit.CONTROL, "holds": 1, "target": {"index": link}, "sources": [{"index": base}]}
        drive(context, unit.x, valid=1, warp=1, mask=mask, leader=leader, a=a, first=a[leader], second=second)
        drive(context, unit.x, needs=needs, details={"pc": PC >> 2, "operation": operation.value, **details})
        context.set(unit.equal, equal)
        self.value, self.write_mask = context.get(unit.value), context.get(unit.write_mask)
        await context.tick()
        context.set(unit.x.valid, 0)
        update, fault = context.get(unit.update.payload), context.get(unit.fault)
        self.division = division = context.get(unit.division.payload)
        self.request = context.get(unit.request.payload) if context.get(unit.request.valid) else None
        self.squashes = context.get(unit.squashing) == 0b10
        self.disagreement = context.get(unit.disagreement)
        outcomes = [
            (context.get(unit.resumed) == 0b10, "resumed"),
            (
                context.get(unit.update.valid),
                (update.action, update.mask, update.redirect and update.pc << 2),
            ),
            (context.get(unit.division.valid), ("divided", division.takers, division.fallers)),
        ]
        await context.tick().repeat(3)
        [outcome] = [outcome for happened, outcome in outcomes if happened]
        return fault.cause if fault.valid else outcome


def with_unit(*, automatic):
    def decorate(scenario):
        def test():
            unit = ThreadMaskUnit(Config(warps=2, threads=4, ipdom_depth=8))

            async def bench(context):
                context.set(unit.automatic, automatic << 1)
                await scenario(Driver(context, unit))

            simulate(unit, bench)

        return test

    return decorate


@with_unit(automatic=False)
async def test_in_explicit_mode_the_lowest_lane_decides_a_branch(execute):
    taken = await execute(ControlOp.BRANCH, mask=0b1110, equal=0b0010, immediate=AHEAD)
    assert taken == (Action.RESUME, 0b1110, AHEAD) and execute.disagreement
    assert await execute(ControlOp.BRANCH, mask=0b1110, equal=0b0001, immediate=AHEAD) == "resumed"
    assert not execute.disagreement


@with_unit(automatic=False)
async def test_only_a_wrong_guess_redirects_the_warp(execute):
    guessed = {"immediate": BEHIND, "predicted": 1}
    assert await execute(ControlOp.BRANCH, equal=0b1111, **guessed) == "resumed"
    assert not execute.squashes
    assert await execute(ControlOp.BRANCH, equal=0b1111, funct3=1, **guessed) == (Action.RESUME, 0b1111, NEXT)
    assert execute.squashes
    # The guess was right, but what follows must not run before the fault has stopped the core.
    assert await execute(ControlOp.JAL, immediate=BEHIND + 2, predicted=1) == Cause.BAD_JUMP
    assert execute.squashes


@with_unit(automatic=False)
async def test_a_split_runs_its_larger_side_first_and_join_restores_the_mask(execute):
    assert await execute(ControlOp.SPLIT, [1, 0, 2, 0]) == (Action.RESUME, 0b1110, 0)
    token = [execute.value] * 4
    assert await execute(ControlOp.SPLIT, [0, 1, 1, 1], mask=0b1110) == "resumed"
    assert await execute(ControlOp.JOIN, [execute.value] * 4, mask=0b1110) == "resumed"
    assert await execute(ControlOp.JOIN, token, mask=0b1110) == (Action.RESUME, 0b0001, NEXT)
    assert await execute(ControlOp.JOIN, token, mask=0b0001) == (Action.RESUME, 0b1111, 0)
    assert await execute(ControlOp.SPLIT, [1, 1, 0, 0]) == (Action.RESUME, 0b0011, 0)


@with_unit(automatic=False)
async def test_the_stack_faults_at_both_ends(execute):
    assert await execute(ControlOp.JOIN_ALWAYS) == Cause.IPDOM_UNDERFLOW
    for _ in range(8):
        assert await execute(ControlOp.SPLIT_ALWAYS) == (Action.RESUME, 0b1111, 0)
    assert await execute(ControlOp.SPLIT_ALWAYS) == Cause.IPDOM_OVERFLOW


@with_unit(automatic=False)
async def test_pred_narrows_the_mask_until_it_restores_it(execute):
    assert await execute(ControlOp.PRED, [1, 0, 1, 1], 0b1111, mask=0b0111) == (Action.RESUME, 0b0101, 0)
    assert await execute(ControlOp.PRED, [1, 0, 1, 1], 0b1111, variant=1) == (Action.RESUME, 0b0010, 0)
    assert await execute(ControlOp.PRED, [0, 1, 0, 0], 0b1101, mask=0b0101) == (Action.RESUME, 0b1101, 0)
    assert (await execute(ControlOp.PRED, [0] * 4, 0))[:2] == (Action.STOP, 0)


@with_unit(automatic=False)
async def test_ecall_and_ebreak_stop_the_core_with_their_own_causes(execute):
    assert [await execute(ControlOp.ECALL), await execute(ControlOp.EBREAK)] == [Cause.ECALL, Cause.EBREAK]


@with_unit(automatic=False)
async def test_tmc_bar_and_wspawn_leave_requests(execute):
    for operation, first, second, kind, fields in (
        (ControlOp.TMC, 0xFA, 0, RequestKind.THREAD_MASK, {"mask": 0b1010}),
        (ControlOp.TMC_COUNT, 3, 0, RequestKind.THREAD_MASK, {"mask": 0b0111}),
        (ControlOp.TMC_COUNT, 64, 0, RequestKind.THREAD_MASK, {"mask": 0b1111}),
        (ControlOp.BARRIER, 1 << 31 | 3, 2, RequestKind.BARRIER, {"number": 3, "count": 2, "is_global": 1}),
        (ControlOp.WSPAWN, 0x100, AHEAD, RequestKind.SPAWN, {"address": AHEAD >> 2, "count": 255}),
    ):
        assert (await execute(operation, [first] * 4, second))[0] == Action.REQUEST
        assert execute.request.kind == kind
        assert {name: execute.request[name] for name in fields} == fields
    assert (await execute(ControlOp.TMC))[0] == Action.STOP and execute.request is None


@with_unit(automatic=False)
async def test_a_jump_to_null_or_between_words_faults(execute):
    assert await execute(ControlOp.JALR, [0] * 4) == Cause.BAD_JUMP
    assert await execute(ControlOp.JALR, [AHEAD] * 4, immediate=2) == Cause.BAD_JUMP
    assert await execute(ControlOp.JALR, [AHEAD] * 4, immediate=1) == (Action.RESUME, 0b1111, AHEAD)
    assert execute.value == NEXT


@with_unit(automatic=True)
async def test_in_automatic_mode_lanes_that_disagree_divide(execute):
    assert await execute(ControlOp.BRANCH, equal=0b0110, immediate=AHEAD) == ("divided", 0b0110, 0b1001)
    assert execute.division.target == AHEAD and not execute.disagreement
    assert await execute(ControlOp.SPLIT, [1, 0, 0, 0]) == "resumed"
    assert await execute(ControlOp.JOIN_ALWAYS) == "resumed"


@with_unit(automatic=True)
async def test_only_the_lanes_that_agree_with_the_lowest_take_a_jalr(execute):
    bases = [AHEAD, BEHIND, AHEAD, BEHIND]
    assert await execute(ControlOp.JALR, bases, link=1) == ("divided", 0b0101, 0b1010)
    assert execute.write_mask == 0b0101 and execute.division.stays and execute.division.calls
    await execute(ControlOp.JALR, bases, base=5)
    assert execute.division.returns and not execute.division.calls


@with_unit(automatic=True)
async def test_a_path_that_loops_while_others_wait_yields_at_its_1024th_back_edge(execute):
    drive(execute.context, execute.unit.paths, parked=0b10, others=0b10, next_pc=AHEAD >> 2)
    edges = 1
    while await execute(ControlOp.JAL, mask=0b0001, immediate=BEHIND, predicted=1) == "resumed":
        edges += 1
    assert edges == 1024 and execute.division.yields
