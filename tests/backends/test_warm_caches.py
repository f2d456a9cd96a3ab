"""Caches that keep their lines from one run to the next, and see all that changes in between."""

import struct
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest

from tests.support import MULTICORE, TINY
from vortex_hdl import CycleLimit, Device, InputError, OutOfBounds
from vortex_hdl.backends.simulator.changed_lines import MOST_CHANGED_BYTES
from vortex_hdl.runtime.loaders import load_program

ARGUMENTS, WORDS = 0x1_0300, 0x2_0000
#: Half of what the data cache holds.
COUNT = 128
WITH_L2 = MULTICORE.replace(l2_bytes=2048, l2_ways=2, divider_bits_per_cycle=3)

SCALE = "kernel void scale(global int *x, int by, int at) { x[get_global_id(0) + at] *= by; }"


@cache
def program():
    return load_program(Path(__file__).with_name("total.S"))


def load_immediate(value):
    """li a3, value"""
    return value << 20 | 13 << 7 | 0x13


def warm_device(config=TINY, *arguments, **options):
    device = Device(config, *arguments, **{"warm_caches": True} | options)
    device.load(program())
    device.write(WORDS, np.ones(COUNT, np.uint32))
    return device


def total(device, address=WORDS, count=COUNT, **options):
    """The result, and the sum, on which the cores must agree."""
    device.write(ARGUMENTS, struct.pack("<II", address, count))
    result = device.run(argument=ARGUMENTS, **options)
    [found] = set(np.frombuffer(device.read(ARGUMENTS + 8, 4 * device.config.cores), np.uint32).tolist())
    return result, found


def misses(result):
    return result.counters["dcache_misses"] + result.counters["icache_misses"]


def test_a_second_run_misses_nothing_and_the_first_is_as_it_was():
    with warm_device() as warm, warm_device(warm_caches=False) as cold:
        first, second, *others = (total(device)[0] for device in (warm, warm, cold, cold))
    assert [(result.cycles, result.counters) for result in others] == [(first.cycles, first.counters)] * 2
    assert misses(first) > 0 == misses(second)
    assert second.cycles < first.cycles


@pytest.mark.parametrize("backend", ["verilator", "cocotb"])
def test_a_write_costs_only_the_lines_that_it_changes(backend):
    with warm_device(TINY, backend) as device:
        total(device, count=32)
        device.load(program())
        words = np.ones(COUNT, np.uint32)
        words[21] = 100
        device.write(WORDS, words)
        # These share every set of the caches, and no line.
        device.write(WORDS + 0x1_0000, b"x" * TINY.dcache_bytes)
        result, found = total(device, count=32)
    assert (found, result.counters["icache_misses"]) == (131, 0)
    assert result.counters["memory_bytes_read"] == TINY.line_bytes


@pytest.mark.parametrize("backend", ["verilator", "cocotb"])
def test_changed_code_is_fetched_again_whoever_changed_it(backend):
    with warm_device(TINY, backend) as device:
        assert total(device, count=4)[1] == 4
        device.write(program().symbols["seed"], struct.pack("<I", load_immediate(1000)))
        assert total(device, count=4)[1] == 1004
        device.run(argument=load_immediate(2000), start_address=program().symbols["patch"])
        assert total(device, count=4)[1] == 2004


@pytest.mark.parametrize(
    ("config", "options"),
    [
        (TINY, {"state_seed": 1, "check": True}),
        (TINY, {"memory_latency": 400}),
        (MULTICORE, {"memory": "hbm2", "jitter_seed": 2, "check": True}),
        pytest.param(WITH_L2, {"jitter_seed": 3, "state_seed": 3, "check": True}, marks=pytest.mark.soak),
    ],
)
def test_random_writes_between_runs_are_all_seen(config, options):
    random, memory, seed = Random(1), bytearray(2048), 0
    with warm_device(config, **options) as device:
        device.write(WORDS, memory)
        for _ in range(60):
            for _ in range(random.randrange(4)):
                at, size = random.randrange(len(memory) - 70), random.randint(1, 70)
                memory[at : at + size] = random.randbytes(size)
                device.write(WORDS + at, memory[at : at + size])
            if random.random() < 0.2:
                seed = random.randrange(2048)
                device.write(program().symbols["seed"], struct.pack("<I", load_immediate(seed)))
            first, count = random.randrange(400), random.randint(1, 100)
            if random.random() < 0.2:
                with pytest.raises(CycleLimit):
                    total(device, WORDS + 4 * first, 10_000, max_cycles=random.randint(1, 600))
                continue
            expected = (seed + sum(struct.unpack_from(f"<{count}I", memory, 4 * first))) % 2**32
            assert total(device, WORDS + 4 * first, count)[1] == expected


@pytest.mark.soak
def test_the_l2_stays_warm_too_and_counts_what_reaches_it():
    count = TINY.dcache_bytes * 3 // 2 // 4
    with warm_device(WITH_L2) as device:
        cold, warm = (total(device, count=count)[0].counters for _ in range(2))
    for counters in cold, warm:
        assert counters["l2_misses"] == counters["memory_reads"]
        assert counters["l2_stores"] == counters["memory_writes"] == WITH_L2.cores
    assert cold["l2_misses"] >= 4 * count // TINY.line_bytes > 10 * warm["l2_misses"]
    assert warm["l2_hits"] > 0


def test_a_large_upload_or_a_reset_empties_the_caches():
    with warm_device() as device:
        cold = total(device)[0]
        device.write(0x100_0000, b"x" * 2 * MOST_CHANGED_BYTES)
        assert total(device)[0].counters == cold.counters
        device.backend.reset()
        assert total(device)[0].counters == cold.counters


def test_launches_stay_warm_and_forget_the_stores_that_memory_refused():
    with Device(TINY, warm_caches=True) as device:
        x = np.arange(32, dtype=np.int32)
        first, second = (device.launch(SCALE, "scale", 32, None, x, by, 0) for by in (2, 3))
        assert second.counters["memory_reads"] < first.counters["memory_reads"] / 2
        with pytest.raises(OutOfBounds):
            device.launch(SCALE, "scale", 32, None, x, 5, 24)
        device.launch(SCALE, "scale", 32, None, x, 7, 0)
    assert x.tolist() == [42 * index for index in range(32)]


def test_a_board_refuses_them():
    with pytest.raises(InputError, match="warm caches need a simulator"):
        Device(backend="board", warm_caches=True)
