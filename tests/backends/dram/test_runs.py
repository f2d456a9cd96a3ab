"""Programs on the RTL with a DRAM behind it, and what is counted of their traffic."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.backends.board.simulated import SimulatedBoard, board_command, system_verilog
from tests.host.support import exports
from tests.support import ROOT, TINY
from vortex_hdl import Device, Gpu, InputError
from vortex_hdl.backends.board.link import TIMEOUT_SETTING
from vortex_hdl.backends.dram.part import PRESETS, find_dram
from vortex_hdl.cli import main
from vortex_hdl.fpga.board import load_board

COPY = (
    "kernel void copy(global int *x, global int *y, int by) { int i = get_global_id(0); y[i] = x[i * by]; }"
)
COUNT = 1024
ACCESSES = {
    "copy": "y[i] = x[i]",
    "transpose": "y[i % 32 * 64 + i / 32] = x[i]",
    "gather": "y[i] = x[x[i]]",
    "scatter": "y[x[i]] = i",
    "histogram": "atomic_inc(y + x[i] / 4)",
    "divide": "y[i] = 1000000007 / (x[i] + 1)",
}


def copy(device, stride=1, count=COUNT):
    x, y = np.arange(count * stride, dtype=np.int32), np.zeros(count, np.int32)
    result = device.launch(COPY, "copy", count, None, x, y, stride)
    assert np.array_equal(y, x[::stride])
    return result


def copied(stride=1, count=COUNT, **options):
    with Device(TINY, **options) as device:
        return copy(device, stride, count)


def test_the_fixed_memory_counts_bytes_and_has_its_own_latency():
    once, twice = (copied(count=count, memory_latency=33) for count in (COUNT, 2 * COUNT))
    more = {name: twice.counters[name] - count for name, count in once.counters.items()}
    assert more["memory_bytes_written"] == 4 * COUNT
    assert more["memory_bytes_read"] == pytest.approx(4 * COUNT, rel=0.05)
    assert once.mean_memory_latency == once.stats()["mean_memory_latency"] == 33
    assert once.counters["dram_row_misses"] == once.counters["l2_misses"] == 0


@pytest.mark.parametrize("memory", PRESETS)
def test_a_run_is_right_and_the_same_each_time(memory):
    with Device(TINY, memory=memory, check=True) as device:
        first, second = copy(device), copy(device)
    assert (first.cycles, first.counters) == (second.cycles, second.counters)
    assert first.counters["dram_row_hits"] > first.counters["dram_row_misses"] > 0
    assert first.counters["dram_refreshes"] > 0 and first.mean_memory_latency > 10


def test_every_word_is_one_burst_of_the_sdram():
    counters = copied(memory="sdram").counters
    moved = counters["memory_bytes_read"] + counters["memory_bytes_written"]
    assert counters["dram_row_hits"] + counters["dram_row_misses"] == moved // 4


def test_reads_that_change_rows_miss_and_take_longer():
    near, far = (copied(stride, 32, memory="ddr4-2400") for stride in (16, 1 << 16))
    assert far.counters["dram_row_misses"] >= 32 > near.counters["dram_row_misses"]
    assert far.mean_memory_latency > near.mean_memory_latency and far.cycles > near.cycles


def test_run_takes_a_file_and_records_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fast.toml").write_text('preset = "ddr4-2400"\ngpu_mhz = 3000\n')
    words, stats = ["run", str(ROOT / "examples/vecadd.c"), "--preset=tiny", "--stats=stats.json"], []
    for memory in "ddr4-2400", "fast.toml":
        assert main([*words, "--memory", memory]) == 0
        stats.append(json.loads(Path("stats.json").read_text()))
    assert [each["dram"]["gpu_mhz"] for each in stats] == [1000, 3000]
    assert stats[1]["mean_memory_latency"] > 2 * stats[0]["mean_memory_latency"]


def test_env_gives_its_memory_to_a_device_that_names_none(monkeypatch):
    fixed, dram = copied().cycles, copied(memory="sdram").cycles
    monkeypatch.setenv("VORTEX_HDL_DEVICE", exports(TINY, "--memory=sdram")["VORTEX_HDL_DEVICE"])
    assert [copied().cycles, copied(memory_latency=20).cycles] == [dram, fixed]
    monkeypatch.setenv("VORTEX_HDL_DEVICE", exports(TINY, "--memory-latency=99")["VORTEX_HDL_DEVICE"])
    assert copied(memory="sdram").cycles == dram != fixed


def test_bench_has_one_row_for_a_dram_and_no_comparison_with_vortex(capfd):
    assert main(["bench", "idiv", "--preset=vortex", "--memory=hbm2", "--json"]) == 0
    [row] = json.loads(capfd.readouterr().out)["rows"]
    assert (row["memory"], row["bandwidth"], row["speedup_default"]) == ("hbm2", 256, None)
    assert row["counters"]["dram_row_hits"] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"memory": "hbm2", "memory_latency": 100}, "memory_latency is for the fixed memory"),
        ({"memory": "hbm2", "backend": "board"}, "A board has a memory of its own"),
        ({"memory": "absent.toml"}, "absent.toml"),
    ],
)
def test_a_memory_that_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Device(TINY, **options)


def accessed(device, statement):
    """The buffers are small, since a simulated serial link carries them to a board."""
    source = f"kernel void k(global int *x, global int *y) {{ int i = get_global_id(0); {statement}; }}"
    x, y = np.random.default_rng(1).permutation(2 * COUNT).astype(np.int32), np.zeros(2 * COUNT, np.int32)
    return device.launch(source, "k", 2 * COUNT, None, x, y).cycles, y


@pytest.mark.soak
def test_the_sdram_takes_the_cycles_of_a_boards_own_system(monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "600")
    board = load_board("icesugar-pro")
    config, clock_hz = board.config.replace(bus_bytes=4), find_dram("sdram").gpu_mhz * 1e6
    command = board_command(
        system_verilog(Gpu(config), config, board.memory, clock_hz), board.memory, clock_hz
    )
    ratios = {}
    with (
        SimulatedBoard(command) as simulated,
        Device(config, "board", port=simulated.port) as real,
        Device(config, memory="sdram") as ours,
    ):
        for name, statement in ACCESSES.items():
            (cycles, words), (expected, same) = (accessed(device, statement) for device in (ours, real))
            assert np.array_equal(words, same)
            ratios[name] = cycles / expected
            print(f"{name}: {cycles:,} cycles, and {expected:,} on the board's system")
    assert ratios == pytest.approx(dict.fromkeys(ratios, 1), rel=0.05)
