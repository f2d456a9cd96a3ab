"""Each cause of a fault, with the PC, warp, lane and value that the hardware records."""

import dataclasses

import pytest

from tests.support import MULTICORE
from vortex_hdl import HardwareFault
from vortex_hdl.isa.control import Cause

GOOD = 0x3000_0000
HOLE = range(0x5000_0000, 0x5001_0000)


def in_warp_2(*values):
    return [[0]] * 8 + [[value] for value in values]


def fault_of(run, case, *arguments, **options):
    with pytest.raises(HardwareFault) as caught:
        run(case, *arguments, **options)
    assert caught.value.exit_status == 125
    return caught.value


def facts(run, case, **options):
    """The cause, lane and value of a fault, which must be at the case's instruction in warp 2."""
    fault = fault_of(run, case, **options)
    assert (fault.core, fault.warp, fault.pc) == (0, 2, run.address(f"{case}_pc"))
    return fault.cause, fault.lane, fault.value


def patch(run, word):
    """Puts a word in place of the instruction of the case `patched`."""
    segments = []
    for segment in run.program.segments:
        offset, data = run.address("patched_pc") - segment.address, segment.data
        if 0 <= offset < len(data):
            data = data[:offset] + word.to_bytes(4, "little") + data[offset + 4 :]
        segments.append(segment._replace(data=data))
    run.program = dataclasses.replace(run.program, segments=segments)


ILLEGAL = {
    "zeros": 0, "ones": 0xFFFF_FFFF, "compressed": 0x0001_0001, "reserved funct7": 0x04B5_0533,
    "xor with bit 30": 0x40B5_4533, "shift by 32": 0x0205_1513, "ld": 0x0005_3503, "sd": 0x00A5_3023,
    "fadd.d": 0x02B5_0553, "fmadd.d": 0x62B5_0543, "amoadd.d": 0x00B5_352F, "wfi": 0x1050_0073,
    "branch funct3 2": 0x00B5_2463, "jalr funct3 1": 0x0005_1067, "SIMT funct3 6": 0x0005_600B,
    "SIMT funct7 2": 0x0405_000B, "2020 funct3 5": 0x0005_506B,
    "mma without the unit": 0x50B5_055B, "dot without the unit": 0x02B5_055B,
}  # fmt: skip


@pytest.mark.parametrize("word", ILLEGAL.values(), ids=ILLEGAL)
def test_an_illegal_instruction_faults_before_anything_after_it(run, word):
    patch(run, word)
    assert facts(run, "patched") == (Cause.ILLEGAL_INSTRUCTION, 1, word)
    assert run.logs() == []


@pytest.mark.parametrize("number", [0x000, 0x028, 0x802, 0xB20, 0xCC5, 0xFFF])
def test_an_unknown_csr_faults(run, number):
    patch(run, number << 20 | 0x2573)
    assert facts(run, "patched") == (Cause.ILLEGAL_CSR, 1, number)


@pytest.mark.parametrize(
    "word", [0xC000_1073, 0xFC05_A573, 0xF140_E573, 0xCC00_5073], ids=["unimp", "csrrs", "csrrsi", "csrwi 0"]
)
def test_a_write_to_a_read_only_csr_faults(run, word):
    patch(run, word)
    assert facts(run, "patched") == (Cause.ILLEGAL_CSR, 1, word >> 20)


@pytest.mark.parametrize("mode", [5, 6])
@pytest.mark.parametrize("word", [0x00B5_0553, 0x18B5_0553, 0xD005_0553], ids=["fadd", "fdiv", "fcvt"])
def test_a_reserved_rounding_mode_faults(run, word, mode):
    patch(run, word | mode << 12)
    assert facts(run, "patched") == (Cause.ILLEGAL_ROUNDING_MODE, 1, mode)


@pytest.mark.parametrize("mode", [5, 7])
def test_a_reserved_frm_faults_only_where_it_is_used(run, mode):
    inputs = in_warp_2(0, mode, 0, 0)
    assert facts(run, "dynamic_rounding", inputs=inputs) == (Cause.ILLEGAL_ROUNDING_MODE, 1, mode)


@pytest.mark.parametrize(
    "case",
    [
        "load_word",
        "load_byte",
        "load_float",
        "load_to_x0",
        "store_word",
        "atomic",
        "reserve",
        "store_conditional",
    ],
)
def test_a_null_pointer_in_one_lane_faults_and_no_lane_accesses_anything(run, case):
    assert facts(run, case, inputs=in_warp_2(0, GOOD, 0x3C, GOOD + 4)) == (Cause.NULL_ACCESS, 2, 0x3C)
    assert run.words(GOOD, 2) == [0, 0]
    assert run.logs() == []


@pytest.mark.parametrize(
    ("case", "address"),
    [
        ("load_word", GOOD + 2), ("load_half", GOOD + 1), ("store_word", 0xFFFF_0001),
        ("store_half", 0x1003), ("atomic", GOOD + 2),
    ],
)  # fmt: skip
def test_the_lowest_misaligned_lane_faults(run, case, address):
    assert facts(run, case, inputs=in_warp_2(1, GOOD, address, 0)) == (Cause.MISALIGNED_ACCESS, 2, address)


def test_an_ecall_right_behind_a_fault_does_not_hide_it(run):
    assert facts(run, "store_then_ecall", inputs=in_warp_2(0, GOOD, GOOD, 0)) == (Cause.NULL_ACCESS, 3, 0)


def test_an_idle_lane_may_hold_any_address(run):
    assert run("store_word", inputs=in_warp_2(1, GOOD, GOOD, GOOD), launch={"argument": 1})[9:] == [[99]] * 3


@pytest.mark.parametrize("case", ["load_word", "atomic"])
def test_a_read_of_unmapped_memory_is_a_bus_error(run, case):
    inputs = in_warp_2(0, GOOD, HOLE.start + 0x44, GOOD)
    assert facts(run, case, inputs=inputs, unmapped=[HOLE]) == (Cause.BUS_ERROR, 2, HOLE.start + 0x44)


def test_a_store_to_unmapped_memory_is_a_bus_error(run):
    fault = fault_of(run, "store_word", inputs=in_warp_2(0, GOOD, HOLE.start + 0x40, GOOD), unmapped=[HOLE])
    assert (fault.cause, fault.address) == (Cause.BUS_ERROR, HOLE.start + 0x40)


def test_a_fetch_from_unmapped_memory_is_a_bus_error(run):
    fault = fault_of(run, "jump", inputs=in_warp_2(0, HOLE.start + 8, 0, 0), unmapped=[HOLE])
    assert (fault.cause, fault.warp, fault.pc) == (Cause.BUS_ERROR, 2, HOLE.start + 8)


def test_a_prefetch_never_faults(run):
    beyond_the_code = range(run.address("code_end") + 63 & ~63, 0x8001_0000)
    holes = [range(GOOD + 32 * 64, GOOD + 0x10000), beyond_the_code]
    assert run("stream", inputs=[[GOOD]] * 4, data=[1] * 512, unmapped=holes) == [[32]] * 4


@pytest.mark.parametrize("target", [0, 0x3C, 0x8000_0002])
def test_a_jump_to_a_null_or_misaligned_address_faults_at_the_jump(run, target):
    assert facts(run, "jump", inputs=in_warp_2(GOOD, target, GOOD, GOOD)) == (Cause.BAD_JUMP, 1, target)


def test_one_lane_s_null_function_pointer_faults(run):
    start = run.address("_start")
    assert facts(run, "divergent_jump", inputs=in_warp_2(0, start, start, 0)) == (Cause.BAD_JUMP, 3, 0)


def test_a_misaligned_branch_faults_only_if_it_is_taken(run):
    assert facts(run, "misaligned_branch") == (Cause.BAD_JUMP, 1, run.address("misaligned_branch_pc") + 6)
    assert run("untaken_branch", launch={"argument": 1})[9:] == [[99]] * 3


@pytest.mark.parametrize("case", ["lone_join", "lone_join_2020"])
def test_a_join_without_a_split_underflows(run, case):
    assert facts(run, case)[:2] == (Cause.IPDOM_UNDERFLOW, 1)


def test_one_split_more_than_the_stack_holds_overflows(run):
    assert facts(run, "overflow", inputs=in_warp_2(*[GOOD] * 4))[:2] == (Cause.IPDOM_OVERFLOW, 1)
    assert run.words(GOOD, 1) == [32]


@pytest.mark.parametrize("case", ["stack_by_move", "stack_by_load", "stack_by_multiply"])
@pytest.mark.parametrize("depth", [8196, -4])
def test_sp_outside_a_thread_s_own_stack_faults(run, case, depth):
    options = {"inputs": in_warp_2(1 << 20, 8192, 0, depth), "launch": {"stack_check": True}}
    assert facts(run, case, **options) == (Cause.STACK_OVERRUN, 3, 0xFFFF_0000 - 11 * 8192 - depth)


def test_the_stack_check_keeps_up_with_warps_that_all_write_sp(run):
    checked = {"launch": {"stack_check": True}}
    assert run("stack_by_all", inputs=[[0]] * 16, **checked) == [[15]] * 16
    for thread in 1, 14:
        inputs = [[8196 * (each == thread)] for each in range(16)]
        fault = fault_of(run, "stack_by_all", inputs=inputs, **checked)
        assert (fault.cause, 4 * fault.warp + fault.lane) == (Cause.STACK_OVERRUN, thread)


def test_stacks_are_not_policed_unless_the_launch_asks(run):
    assert run("stack_by_move", inputs=in_warp_2(0, 1 << 20, 0, -4), launch={"argument": 1})[9:] == [[14]] * 3


def test_a_fault_stops_every_core_and_the_next_run_is_healthy(run):
    fault = fault_of(run, "fault_on_core_2", MULTICORE)
    assert (fault.cause, fault.core, fault.pc) == (Cause.NULL_ACCESS, 2, run.address("fault_on_core_2_pc"))
    assert run.again("healthy") == [[3]] * 16
