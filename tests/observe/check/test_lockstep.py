"""The checker bites: each test falsifies one thing that the real RTL reports, and expects it named."""

from array import array
from dataclasses import replace
from pathlib import Path

import pytest

from tests.programs.assembly.cases import LAYOUT, Cases
from tests.support import MULTICORE, VORTEX
from vortex_hdl import Cause, CycleLimit, HardwareFault
from vortex_hdl.backends.interface import Launch
from vortex_hdl.backends.verilator import NativeBackend
from vortex_hdl.errors import Mismatch
from vortex_hdl.isa.disassembler import REGISTER_NAMES
from vortex_hdl.observe import probes
from vortex_hdl.observe.check.lockstep import LockStep
from vortex_hdl.observe.probes import LAST, Access, Issue, Probe, Write


def encode(record):
    """The words from which `probes.decode` makes this record."""

    def head(probe, warp, detail):
        return [probe.bit_length() - 1 | record.core << 8 | warp << 16 | detail << 24, record.cycle]

    match record:
        case Issue(warp=warp, pc=pc, mask=mask):
            return [*head(Probe.ISSUE, warp, 0), pc, mask]
        case Write(warp=warp, register=register, last=last, mask=mask, values=values):
            return [*head(Probe.WRITE, warp, register | LAST * last), mask, *values]
        case Access(warp=warp, mask=mask, addresses=addresses, values=values):
            return [*head(Probe.ACCESS, warp, 0), mask, *addresses, *values]
    enables = divmod(record.mask, 1 << 32)[::-1]
    return [*head(Probe.TRANSFER, 0, record.write), record.address, *enables, *array("I", record.data)]


@pytest.fixture
def run():
    cases = Cases("verilator", Path(__file__).with_name("subjects.S"))
    yield cases
    cases.close()


@pytest.fixture
def falsify(monkeypatch):
    """Replaces each probe record for which `chosen` holds with the list that `change` makes of it."""

    def install(chosen, change):
        feed = LockStep.feed

        def feed_falsified(check, words):
            falsified = array("I")
            for record in probes.decode(words, check.machine.config):
                for each in change(record) if chosen(record) else [record]:
                    falsified.extend(encode(each))
            feed(check, memoryview(falsified))

        monkeypatch.setattr(LockStep, "feed", feed_falsified)

    return install


def write_of(name):
    return lambda record: isinstance(record, Write) and REGISTER_NAMES[record.register] == name


def access_to(address):
    return lambda record: isinstance(record, Access) and record.addresses[0] == address


def flip(field, lane, bits=1):
    def change(record):
        values = list(getattr(record, field))
        values[lane] ^= bits
        return [record._replace(**{field: values})]

    return change


def mismatch(run, case, *arguments, **options):
    with pytest.raises(Mismatch) as caught:
        run(case, *arguments, **options)
    assert caught.value.exit_status == 125
    return caught.value


def test_a_wrong_result_is_shown_with_both_sides_its_operands_and_the_disassembly(run, falsify, monkeypatch):
    falsify(write_of("a2"), flip("values", 2))
    error = mismatch(run, "everything")
    assert (error.core, error.warp, error.pc) == (0, 0, run.address("product"))
    assert f"> 0x{error.pc:08x}  02b58633  mul a2, a1, a1" in str(error)
    assert "lane 2: RTL 0x000001e5, model 0x000001e4; a1 = 0x00000016" in str(error)
    monkeypatch.undo()
    assert run.again("everything") == [[23 * 23]] * 4


STORED = LAYOUT["DATA"] + 8


@pytest.mark.parametrize(
    ("chosen", "change", "place", "words"),
    [
        (write_of("fa0"), flip("values", 0), "conversion", "the value of fa0"),
        (write_of("a3"), flip("values", 3, 1 << 31), "load", "the value of a3"),
        (write_of("a2"), lambda record: [record._replace(mask=7)], "product", "the lanes that were written"),
        (write_of("a2"), lambda record: [record._replace(last=False), record], "product", "twice"),
        (write_of("a2"), lambda record: [], "product", "did not write a2"),
        (write_of("a2"), lambda record: [record, record._replace(register=9)], None, "wrote s1"),
        (access_to(STORED), flip("addresses", 1, 4), "store", "an address"),
        (access_to(STORED), flip("values", 1), "store", "stored data"),
        (access_to(STORED), lambda record: [record._replace(mask=1)], "store", "the lanes that accessed"),
    ],
)
def test_a_wrong_write_or_access_is_named(run, falsify, chosen, change, place, words):
    falsify(chosen, change)
    error = mismatch(run, "everything")
    assert words in str(error)
    assert place is None or error.pc == run.address(place)


@pytest.mark.parametrize(
    "change",
    [{"pc": 0x8000_0000}, {"mask": 14}, {"warp": 1}],
    ids=["PC", "mask", "stopped warp"],
)
def test_a_wrong_issue_is_named(run, falsify, change):
    falsify(
        lambda record: isinstance(record, Issue) and record.pc == run.address("product"),
        lambda record: [record._replace(**change)],
    )
    assert "the warp's next instruction" in str(mismatch(run, "everything"))


def test_a_run_that_ends_too_soon_is_named(run, falsify):
    last = run.address("null_store") - 4
    falsify(lambda record: isinstance(record, Issue) and record.pc == last, lambda record: [])
    error = mismatch(run, "everything")
    assert error.pc == last and "ended the run" in str(error)


@pytest.mark.parametrize(
    ("case", "change", "words"),
    [
        ("everything", lambda end: replace(end, exit_word=3), "the exit word"),
        ("everything", lambda end: replace(end, deadlock=True), "deadlock"),
        ("everything", lambda end: replace(end, disagreements=[0x8000_0000]), "disagreed"),
        ("everything", lambda end: replace(end, console=[(0, 0, 0, 65)]), "console"),
        ("everything", lambda end: replace(end, counters=end.counters | {"thread_instructions": 1}), "count"),
        ("null_store", lambda end: replace(end, stops=[]), "no stop"),
        ("null_store", lambda end: replace(end, stops=[replace(end.stops[0], lane=1)]), "lane 1"),
    ],
)
def test_a_wrong_ending_is_named(run, monkeypatch, case, change, words):
    finish = NativeBackend.finish
    monkeypatch.setattr(NativeBackend, "finish", lambda backend: change(finish(backend)))
    assert words in str(mismatch(run, case))


@pytest.mark.parametrize("address", [STORED, STORED + 5], ids=["the stored word", "its neighbour"])
def test_a_wrong_byte_in_memory_is_named(run, monkeypatch, address):
    finish = NativeBackend.finish

    def spoiling_finish(backend):
        backend.write(address, b"\xee")
        return finish(backend)

    monkeypatch.setattr(NativeBackend, "finish", spoiling_finish)
    assert f"0x{address:08x}" in str(mismatch(run, "everything"))


def test_a_gpu_that_stays_busy_without_issuing_is_named_and_does_not_hang(run, falsify):
    loop = run.address("wait_for_the_host_loop")
    falsify(write_of("a1"), lambda record: [])
    error = mismatch(run, "wait_for_the_host", max_cycles=None)
    assert error.pc == loop and "did not write a1" in str(error)


def test_the_host_may_write_during_a_run_and_abandon_one(run):
    with pytest.raises(CycleLimit):
        run("wait_for_the_host", max_cycles=500)
    launch = Launch(start_address=run.address("wait_for_the_host"))
    assert not run.device.start(launch).step()
    running = run.device.start(launch)
    assert not running.step()
    run.device.write(0x1000, b"\x09")
    assert running.wait().exit_code == 0
    assert run.logs() == [[9]] * 4


def test_a_fault_on_which_both_agree_is_the_program_s_own(run):
    with pytest.raises(HardwareFault) as caught:
        run("null_store")
    assert (caught.value.cause, caught.value.pc) == (Cause.NULL_ACCESS, run.address("null_store_pc"))


def test_undefined_state_and_counters_of_time_follow_the_rtl(run):
    first, second = (run("undefined", state_seed=seed) for seed in (1, 2))
    assert first[0][:3] != second[0][:3]
    assert len(run.again("undefined", launch={"stack_stride": 1024})) == VORTEX.threads


def test_only_the_unwritten_bytes_of_a_word_are_free(run, falsify):
    falsify(write_of("a3"), flip("values", 0, 0x100))
    assert mismatch(run, "partly_written").pc == run.address("partly_written_load")


def test_a_race_between_cores_follows_the_rtl(run):
    run("lost_updates", MULTICORE, jitter_seed=1)
    assert 1 < run.words(run.data, 1)[0] < 8 * 20


def loads(value):
    return lambda record: [record._replace(values=[value] * MULTICORE.threads)]


def test_another_core_s_store_may_be_missed_before_a_fence(run, falsify):
    falsify(write_of("s2"), loads(3))
    run("two_cores", MULTICORE, data=[3])
    assert run.words(run.data, 1) == [7]


@pytest.mark.parametrize(
    ("register", "value", "place"), [("s3", 3, "after_fence"), ("s2", 5, "before_fence")]
)
def test_a_stale_value_after_a_fence_or_one_never_stored_is_named(run, falsify, register, value, place):
    falsify(write_of(register), loads(value))
    error = mismatch(run, "two_cores", MULTICORE, data=[3])
    assert (error.core, error.pc) == (1, run.address(place))
