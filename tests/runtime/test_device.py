"""Exit codes, faults and stalls, the same on the model and on the RTL."""

import pickle

import numpy as np
import pytest

from tests.runtime.samples import DATA, PROGRAMS, SQUARES_LINES, elf_of, ending, program_of
from tests.support import TINY
from vortex_hdl import Cause, CycleLimit, Deadlock, Device, HardwareFault, InputError, Mismatch, Wait
from vortex_hdl.backends.model import ModelBackend
from vortex_hdl.compiler.images import elf_to_vxbin
from vortex_hdl.runtime.loaders import parse_vxbin

HOLE = range(0x5000_0000, 0x5000_1000)


@pytest.fixture(scope="module", params=["model", "verilator"])
def device(request):
    """One device for all of these tests, so each also shows that the one before left it usable."""
    with Device(TINY, backend=request.param, max_cycles=1_000_000, unmapped=[HOLE]) as device:
        yield device


def run(device, label, **options):
    device.load(ending(label))
    return device.run(**options)


def failure(kind, device, label, **options):
    with pytest.raises(kind) as caught:
        run(device, label, **options)
    return caught.value


def test_a_source_file_runs_on_the_hosts_data(device):
    device.load(PROGRAMS / "squares.c", defines=["STATUS=3"])
    device.write(DATA, np.arange(64, dtype=np.uint32))
    result = device.run()
    assert np.frombuffer(device.read(DATA, 256), np.uint32).tolist() == [n * n for n in range(64)]
    assert (result.exit_code, sorted(result.console.splitlines())) == (3, SQUARES_LINES)
    assert result.warp_instructions < result.thread_instructions <= 2 * result.warp_instructions
    assert result.cycles >= result.warp_instructions


@pytest.mark.parametrize(
    ("label", "argument", "code", "status"),
    [
        ("halt", 0, 0, 0),
        ("exit_with_argument", 0, 0, 0),
        ("exit_with_argument", 42, 42, 42),
        ("exit_with_argument", 256, 256, 1),
        ("exit_with_argument", 0xFFFF_FFFF, -1, 255),
        ("exit_with_argument", 0x8000_0000, -(1 << 31), 1),
        ("ecall_with_argument", 1, 0, 0),
        ("ecall_with_argument", 2 * 7 + 1, 7, 7),
        ("ecall_with_argument", 2 * 256 + 1, 256, 1),
        ("ecall_with_argument", 0, 1, 1),
        ("ecall_with_argument", 0x8000_0800, 1, 1),
        ("ebreak_with_argument", 0x8000_0800, 1, 1),
        ("exit_then_ecall", 0, 0, 0),
        ("exit_then_ecall", 134, 134, 134),
    ],
)
def test_only_success_exits_with_zero(device, label, argument, code, status):
    result = run(device, label, argument=argument)
    assert (result.exit_code, result.exit_status) == (code, status)


def test_a_failed_riscv_test_names_its_case(device):
    [warning] = run(device, "ecall_with_argument", argument=2 * 7 + 1).warnings
    assert "test case 7 failed" in warning


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        (0, Cause.NULL_ACCESS),
        (0x3C, Cause.NULL_ACCESS),
        (0x2_0002, Cause.MISALIGNED_ACCESS),
        (HOLE.start + 8, Cause.BUS_ERROR),
    ],
)
def test_a_bad_load_names_its_pc_warp_lane_and_address(device, address, cause):
    fault = failure(HardwareFault, device, "load_in_one_lane", argument=address)
    pc = ending("load_in_one_lane").symbols["culprit_load"]
    assert (fault.cause, fault.core, fault.warp, fault.lane) == (cause, 0, 1, 1)
    assert (fault.pc, fault.address, fault.result.exit_code) == (pc, address, 125)
    assert all(fact in str(fault) for fact in (f"0x{pc:08x}", f"0x{address:08x}", "warp 1", "lane 1"))


def test_a_store_to_unmapped_memory_is_a_bus_error(device):
    fault = failure(HardwareFault, device, "store_to_argument", argument=HOLE.start + 4)
    assert (fault.cause, fault.address) == (Cause.BUS_ERROR, HOLE.start + 4)


@pytest.mark.parametrize(
    ("label", "cause", "words"),
    [
        ("culprit_illegal", Cause.ILLEGAL_INSTRUCTION, "illegal instruction 0xffffffff"),
        ("culprit_csr", Cause.ILLEGAL_CSR, "illegal CSR access, to 0x7c3"),
        ("culprit_rounding", Cause.ILLEGAL_ROUNDING_MODE, "illegal rounding mode 5"),
        ("culprit_underflow", Cause.IPDOM_UNDERFLOW, "IPDOM stack underflow"),
        ("culprit_overflow", Cause.IPDOM_OVERFLOW, "IPDOM stack overflow"),
        ("culprit_jump", Cause.BAD_JUMP, "jump to the null address 0x00000000"),
    ],
)
def test_a_fault_says_what_and_where(device, label, cause, words):
    fault = failure(HardwareFault, device, label)
    assert (fault.cause, fault.pc, fault.function) == (cause, ending(label).symbols[label], label)
    assert words in str(fault)


def test_a_fault_in_c_names_the_function_and_line(device):
    device.load(program_of("null_pointer.c"))
    with pytest.raises(HardwareFault, match=r"address 0x00000008\n.* in fetch at null_pointer.c:4") as caught:
        device.run()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.function, copy.file, copy.line, str(copy)) == (
        "fetch",
        "null_pointer.c",
        4,
        str(caught.value),
    )


@pytest.mark.parametrize("flat", [False, True])
def test_a_stack_overrun_is_reported(device, flat):
    elf = elf_of("recursion.c")
    device.load(parse_vxbin(elf_to_vxbin(elf), "flat") if flat else program_of("recursion.c"))
    with pytest.raises(HardwareFault, match="outside the thread's 8,192-byte stack") as caught:
        device.run()
    assert caught.value.function == (None if flat else "descend")


def test_a_deadlock_says_who_waits_where_and_for_whom(device):
    deadlock = failure(Deadlock, device, "crossed_barriers")
    pc = ending("crossed_barriers").symbols["culprit_barrier"]
    states = [(warp.warp, warp.wait, warp.pc, warp.mask, warp.barrier) for warp in deadlock.warps]
    assert states == [(0, Wait.BARRIER, pc, 3, 1), (1, Wait.BARRIER, pc, 3, 2)]
    assert "mask 0x3, waits at barrier 1 for 2 warps, of which 1 came; missing: warp 1" in str(deadlock)
    assert deadlock.result.cycles < 1000


def test_the_cycle_limit_keeps_the_output_and_shows_the_warps(device):
    limit = failure(CycleLimit, device, "print_then_spin", max_cycles=3000)
    pc = ending("print_then_spin").symbols["culprit_spin"]
    assert (limit.result.console, limit.result.cycles, limit.result.exit_code) == ("a\na", 3000, 124)
    assert [(warp.pc, warp.mask, warp.wait) for warp in limit.warps] == [(pc, 1, Wait.RUNNING)]
    assert f"warp 0: PC 0x{pc:08x}" in str(limit)


def test_a_program_may_use_every_cycle_that_it_is_allowed(device):
    cycles = run(device, "halt").cycles
    assert device.run(max_cycles=cycles).cycles == cycles
    with pytest.raises(CycleLimit):
        device.run(max_cycles=1)


def test_lanes_that_disagree_without_a_split_give_a_warning(device, caplog):
    result = run(device, "disagree")
    [warning] = result.warnings
    assert f"0x{ending('disagree').symbols['culprit_branch']:08x}" in warning
    assert warning in caplog.text
    assert (result.exit_code, run(device, "halt").warnings) == (0, ())


def test_memory_is_kept_between_runs_and_caches_are_not(device):
    device.write(0x3_0000, b"\x05\0\0\0")
    run(device, "increment", argument=0x3_0000)
    device.run(argument=0x3_0000)
    assert device.read(0x3_0000, 4) == b"\x07\0\0\0"
    device.write(0x3_0000, b"\x20")
    device.run(argument=0x3_0000)
    assert device.read(0x3_0000, 1) == b"\x21"


def test_the_host_and_the_program_agree_on_addresses_among_the_stacks(device):
    address = 0xFFFF_0000 - 8192 - 20
    device.write(address - 4, bytes(range(12)))
    run(device, "increment", argument=address)
    assert device.read(address - 4, 12) == bytes([0, 1, 2, 3, 5, 5, 6, 7, 8, 9, 10, 11])


def test_loading_again_clears_what_has_no_initial_value(device):
    program = program_of("null_pointer.c")
    device.write(program.symbols["nowhere"], b"\xff" * 4)
    device.load(program)
    assert device.read(program.symbols["nowhere"], 4) == bytes(4)


def test_large_and_odd_transfers_arrive_whole(device):
    data = np.random.default_rng(1).bytes((2 << 20) + 3)
    device.write(0x6000_0FFF, data)
    assert device.read(0x6000_0FFE, len(data) + 2) == b"\0" + data + b"\0"
    device.write(0xFFFF_FFFF, b"z")
    assert (device.read(0xFFFF_FFFF, 1), device.read(0x1234, 0)) == (b"z", b"")


def test_an_array_with_strides_is_written_in_its_own_order(device):
    device.write(DATA, np.arange(6, dtype=np.uint8).reshape(2, 3).T)
    assert device.read(np.uint32(DATA), np.int64(6)) == bytes([0, 3, 1, 4, 2, 5])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda device: device.read(-4, 4), "An address must be"),
        (lambda device: device.read(0xFFFF_FFFC, 8), "run past the end of memory"),
        (lambda device: device.read(0, 1.5), "A size must be"),
        (lambda device: device.write(1 << 32, b"x"), "An address must be"),
        (lambda device: device.write(DATA, "text"), "must be bytes or a numpy array, not str"),
        (lambda device: device.write(DATA, 7), "must be bytes or a numpy array, not int"),
        (lambda device: device.run(max_cycles=0), "max_cycles must be"),
        (lambda device: device.run(argument=1 << 32), "argument must be"),
        (lambda device: device.run(start_address=0x8000_0002), "a multiple of 4"),
        (lambda device: device.load("absent.elf"), "Cannot read absent.elf"),
    ],
)
def test_a_bad_call_is_refused(device, call, words):
    with pytest.raises(InputError, match=words):
        call(device)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"backend": "icarus"}, "the backends are verilator, cocotb, model, board"),
        ({"memory_latency": 0}, "memory_latency must be a whole number from 1 to 1,000,000, not 0"),
        ({"memory_bandwidth": True}, "memory_bandwidth must be"),
        ({"jitter_seed": -1}, "jitter_seed must be"),
        ({"unmapped": [(1, 2)]}, "unmapped must hold ranges"),
        ({"backend": "model", "waves": "x.fst"}, "Waves need"),
        ({"backend": "model", "check": True}, "needs the verilator backend"),
        ({"port": "/dev/ttyUSB0"}, "A port is for the board backend"),
        ({"config": "tiny"}, "config must be a Config"),
    ],
)
def test_a_bad_device_is_refused_before_anything_is_built(options, words):
    with pytest.raises(InputError, match=words):
        Device(**options)


def test_a_closed_device_says_so():
    with Device(TINY, backend="model") as device:
        pass
    device.close()
    with pytest.raises(InputError, match="closed"):
        device.read(DATA, 4)


def test_what_the_check_finds_is_placed_in_the_source():
    program = program_of("null_pointer.c")

    class Objecting(ModelBackend):
        def advance(self, cycles):
            raise Mismatch("They differ", 0, 0, program.symbols["fetch"])

    with Device(TINY, Objecting(TINY)) as device:
        device.load(program)
        with pytest.raises(Mismatch, match=r"They differ\n  PC 0x8\w{7} is in fetch at null_pointer.c:\d"):
            device.run()
