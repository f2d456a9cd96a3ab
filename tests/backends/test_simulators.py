"""The native and cocotb simulators: their memory's timing, their options, and their processes."""

import gc
import os
import signal
import struct
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.runtime.samples import DATA, SQUARES_LINES, ending, program_of
from tests.support import ROOT, TINY
from vortex_hdl import Cause, Device, HardwareFault, ToolError
from vortex_hdl.backends.interface import Launch
from vortex_hdl.backends.simulator.verilog import hardware_sources
from vortex_hdl.backends.verilator import NativeBackend
from vortex_hdl.observe import probes

LINKS = 16


def squares(device):
    device.load(program_of("squares.c"))
    device.write(DATA, np.arange(64, dtype=np.uint32))
    result = device.run(max_cycles=500_000)
    assert device.read(DATA, 256) == (np.arange(64, dtype=np.uint32) ** 2).tobytes()
    assert (result.exit_code, sorted(result.console.splitlines())) == (0, SQUARES_LINES)
    return result


def chase(links, backend="verilator", **options):
    """The cycles that a chain of dependent loads takes. The links lie where no prefetcher would look."""
    addresses = [0x10_0000 + 4096 * index**3 for index in range(links)]
    with Device(TINY, backend, **options) as device:
        device.load(ending("chase"))
        for address, following in zip(addresses, [*addresses[1:], 0], strict=True):
            device.write(address, struct.pack("<I", following))
        return device.run(argument=addresses[0]).cycles


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_read_takes_exactly_the_latency():
    def per_link(latency):
        return (chase(2 * LINKS, memory_latency=latency) - chase(LINKS, memory_latency=latency)) / LINKS

    assert per_link(300) - per_link(100) == 200


def test_memory_moves_no_more_than_its_bandwidth():
    def per_link(bandwidth):
        options = {"memory_latency": 1, "memory_bandwidth": bandwidth}
        return (chase(2 * LINKS, **options) - chase(LINKS, **options)) / LINKS

    assert per_link(1) >= max(TINY.line_bytes, per_link(64))


@pytest.mark.parametrize(
    "options", [{}, {"memory_latency": 3, "memory_bandwidth": 3}, {"memory": "ddr4-2400"}]
)
def test_cocotb_and_the_native_harness_agree_to_the_cycle(options):
    with Device(TINY, "verilator", **options) as native, Device(TINY, "cocotb", **options) as cocotb:
        expected, found = squares(native), squares(cocotb)
    assert (found.cycles, found.counters, found.console) == (
        expected.cycles,
        expected.counters,
        expected.console,
    )


def test_cocotb_takes_jitter_random_state_and_bus_errors():
    with Device(
        TINY, "cocotb", jitter_seed=1, state_seed=1, unmapped=[range(0x5000_0000, 0x6000_0000)]
    ) as device:
        for label in "load_in_one_lane", "store_to_argument":
            device.load(ending(label))
            with pytest.raises(HardwareFault) as caught:
                device.run(argument=0x5000_0010, max_cycles=5000)
            assert (caught.value.cause, caught.value.address) == (Cause.BUS_ERROR, 0x5000_0010)


def test_jitter_changes_the_timing_by_its_seed_and_never_the_result():
    def cycles(seed):
        with Device(TINY, jitter_seed=seed) as device:
            return squares(device).cycles

    steady, first, second, again = map(cycles, [None, 0, 1, 0])
    assert steady < first == again != second


@pytest.mark.parametrize("seed", range(8))
def test_a_gpu_that_powers_up_with_random_state_runs_as_any_other(seed):
    with Device(TINY) as clean, Device(TINY, state_seed=seed) as dirty:
        assert squares(dirty).warp_instructions == squares(clean).warp_instructions


def test_random_state_reaches_the_registers():
    def unwritten_register(seed):
        with Device(TINY, state_seed=seed) as device:
            device.load(ending("exit_with_unwritten_register"))
            return device.run().exit_code

    assert unwritten_register(1) == unwritten_register(1) != unwritten_register(2)


@pytest.mark.parametrize("reset", [False, True])
@pytest.mark.parametrize("steps", [0, 1, 2])
def test_a_launch_after_an_abandoned_one_is_as_good_as_the_first(reset, steps):
    with Device(TINY) as device:
        first = squares(device)
        device.backend.start(Launch())
        device.backend.advance(first.cycles * steps // 3)
        device.backend.reset() if reset else device.backend.finish()
        second = squares(device)
    assert (second.cycles, second.counters) == (first.cycles, first.counters)


def test_the_probes_account_for_every_cycle_and_change_none():
    records = []
    backend = NativeBackend(
        TINY, observer=lambda words: records.extend(probes.decode(words, TINY)), observe=~probes.Probe(0)
    )
    with Device(TINY, backend) as observed, Device(TINY) as plain:
        result = squares(observed)
        assert result.cycles == squares(plain).cycles
    kinds = Counter(map(type, records))
    issues = [record for record in records if isinstance(record, probes.Issue)]
    assert (issues[0].pc, issues[0].mask, len(issues)) == (0x8000_0000, 1, result.warp_instructions)
    assert sum(issue.mask.bit_count() for issue in issues) == result.thread_instructions
    assert kinds[probes.Issue] + kinds[probes.Stall] == pytest.approx(result.cycles, abs=2)
    assert kinds[probes.Access] == sum(record.last for record in records if isinstance(record, probes.Pass))
    stored = [record for record in records if isinstance(record, probes.Transfer) and record.write]
    assert any(
        record.address == DATA + 240 and record.data[12:] == struct.pack("<I", 63**2) for record in stored
    )


def test_a_simulator_that_dies_gives_an_error_and_no_hang():
    with Device(TINY) as device:
        os.kill(device.backend.pid, signal.SIGKILL)
        with pytest.raises(ToolError, match="The simulator died"):
            device.read(DATA, 4)
        with pytest.raises(ToolError, match="has ended"):
            device.run()


def test_no_process_outlives_its_device():
    closed, forgotten = Device(TINY), Device(TINY)
    pids = closed.backend.pid, forgotten.backend.pid
    assert all(map(is_alive, pids))
    closed.close()
    del forgotten
    gc.collect()
    assert not any(map(is_alive, pids))


def test_a_device_is_usable_after_ctrl_c():
    with Device(TINY) as device:
        device.load(ending("print_then_spin"))
        run = device.start(Launch())
        run.step()
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            run.wait()
        squares(device)


def test_a_cached_run_imports_neither_amaranth_nor_numpy():
    Device(TINY).close()
    script = (
        "import sys; from vortex_hdl import Config, Device; Device(Config.preset('tiny')).close()\n"
        "print([name for name in ('amaranth', 'numpy', 'rich', 'cocotb') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_the_cache_key_covers_every_file_that_the_hardware_imports():
    script = (
        "import sys, vortex_hdl.rtl.gpu\n"
        "for module in list(sys.modules.values()): print(getattr(module, '__file__', ''))"
    )
    imported = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    hardware = {
        name
        for name in imported.splitlines()
        if name.startswith((f"{ROOT}/vortex_hdl/rtl", f"{ROOT}/vortex_hdl/isa"))
    }
    assert len(hardware) > 20
    assert all(any(Path(name).is_relative_to(root) for root in hardware_sources()) for name in hardware)
