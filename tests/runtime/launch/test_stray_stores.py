import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.runtime.launch.sources import FAULTS
from tests.support import MULTICORE, TINY
from vortex_hdl import Device, HardwareFault, OutOfBounds, StrayStore
from vortex_hdl.compiler.opencl import build

STRAY = Path(__file__).parent / "kernels" / "stray.cl"


@pytest.fixture(scope="module", params=["verilator", "cocotb", "model"])
def simulated(request):
    seeds = {} if request.param == "model" else {"state_seed": 1}
    with Device(TINY, request.param, **seeds) as device:
        yield device


def arrays():
    return np.zeros(10, np.int32), np.full(10, 7, np.int32)


def test_a_range_that_was_rounded_up_is_refused_with_its_line_and_buffer(simulated):
    a, b = arrays()
    with pytest.raises(
        StrayStore, match=r"(?s)writes 4 bytes.*argument 0 \(a\), 40 bytes.*stray.cl:2"
    ) as caught:
        simulated.launch(STRAY, "fill", 64, 64, a, b)
    assert (a.tolist(), b.tolist()) == ([0] * 10, [7] * 10)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, OutOfBounds) and isinstance(error, HardwareFault)
    assert (error.exit_status, error.function, error.line) == (125, "fill", 2)
    simulated.launch(STRAY, "fill", 10, None, a, b)
    assert a.tolist() == [1] * 10


@pytest.mark.parametrize(("at", "place"), [(5, "at offset 5"), (-1, "1 bytes before"), (1 << 24, "offset")])
def test_bounds_are_exact_to_the_byte_and_the_console_is_kept(devices, at, place):
    a, b = np.zeros(5, np.int8), np.zeros(1, np.int32)
    devices("tiny").launch(STRAY, "poke", 1, None, a, b, 4)
    with pytest.raises(StrayStore, match=f"(?s)writes 1 byte at.*{place}.*stray.cl:7") as caught:
        devices("tiny").launch(STRAY, "poke", 1, None, a, b, at)
    assert caught.value.result.console == "before\n"


def test_an_atomic_is_a_store(simulated):
    simulated.launch(STRAY, "count", 1, None, *arrays(), 9)
    with pytest.raises(StrayStore, match="offset 40"):
        simulated.launch(STRAY, "count", 1, None, *arrays(), 10)


def test_a_store_past_a_local_argument_is_refused(simulated):
    simulated.launch(FAULTS, "store_local", 4, 4, 16, 3)
    with pytest.raises(StrayStore, match=r"argument 0 \(scratch\)"):
        simulated.launch(FAULTS, "store_local", 4, 4, 16, 4)


def test_a_stray_load_is_harmless(simulated):
    a, b = arrays()
    simulated.launch(STRAY, "peek", 1, None, a, b, 1 << 22)
    assert b[0] == 0


def test_a_pointer_may_lead_to_any_live_buffer_and_memory_never_takes_a_stray_store(simulated):
    heap = simulated.launcher.heap
    targets = [heap.allocate(4) for _ in range(5)]
    try:
        simulated.launch(STRAY, "follow", 5, None, np.array(targets, np.uint32))
        assert [simulated.read(target, 1) for target in targets] == [b"\5"] * 5
    finally:
        for target in targets:
            heap.free(target)
    simulated.write(targets[-1], b"mine")
    with pytest.raises(StrayStore) as caught:
        simulated.launch(STRAY, "follow", 1, None, np.array(targets[-1:], np.uint32))
    assert caught.value.address == targets[-1]
    assert simulated.read(targets[-1], 4) == b"mine"


def test_every_core_is_watched(devices):
    with pytest.raises(StrayStore) as caught:
        devices("multicore").launch(STRAY, "fill", 16, None, np.zeros(15, np.int32), None)
    assert (caught.value.core, caught.value.warp, caught.value.lane) == (MULTICORE.cores - 1, 1, 1)


def test_the_guard_can_be_turned_off_and_changes_no_cycle(devices):
    a, b = arrays()
    with Device(TINY, allow_stray_stores=True) as device:
        device.launch(STRAY, "fill", 12, None, a, b)
        assert a.tolist() == [1] * 10
        unguarded = device.launch(STRAY, "fill", 10, None, a, b).cycles
    assert devices("tiny").launch(STRAY, "fill", 10, None, a, b).cycles == unguarded


def test_a_launch_does_not_walk_the_buffers_that_it_does_not_use(devices, monkeypatch):
    launcher = devices("tiny").launcher
    address = launcher.heap.allocate(40)
    monkeypatch.setattr(type(launcher.heap), "__iter__", None)
    assert launcher.start(build(STRAY.read_text(), ""), "fill", 10, None, [address, 0]).wait().exit_code == 0
    launcher.heap.free(address)


@pytest.mark.parametrize("backend", ["verilator", "model"])
def test_a_launch_leaves_what_the_host_wrote_and_what_a_program_left(backend):
    places = {0x1_0000: 64, 0x9000_0000: 8192, 0xFFFE_F000: 4096}
    data = {address: np.random.default_rng(address).bytes(size) for address, size in places.items()}
    with Device(TINY, backend) as device:
        for address in places:
            device.write(address, data[address])
        for _ in range(2):
            a = np.array([3, 0, 0, 0, 0], np.int32)
            device.launch(STRAY, "spill", 4, None, a)
            assert a.tolist() == [3] * 5
            with pytest.raises(StrayStore):
                device.launch(STRAY, "fill", 6, None, a, None)
            assert {address: device.read(address, size) for address, size in places.items()} == data

        # lui a0, 0x10; sw a0, 64(a0); tmc zero
        device.write(0x8000_0000, np.array([0x0001_0537, 0x04A5_2023, 0x0000_000B], np.uint32))
        device.run()
        device.launch(STRAY, "fill", 32, None, np.zeros(32, np.int32), None)
        assert device.read(0x1_0040, 4) == (0x1_0000).to_bytes(4, "little")
