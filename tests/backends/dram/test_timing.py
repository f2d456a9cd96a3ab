"""The DRAM's timing alone: against its data sheet's arithmetic, and against figures from DRAMsim3.

`dramsim3.csv` is what revision 2981759 gave for the traces of `traces.py`, driven as `replay` drives ours.
Its file for the DDR3 part misspells the key `tREFI`, which was put right.
"""

import csv
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from tests.backends.dram.traces import LINE, replay, trace
from vortex_hdl.backends.dram.part import PRESETS, find_dram
from vortex_hdl.backends.dram.timing import DramTiming

DDR4 = find_dram("ddr4-2400")
#: The strides that lead to the next bank group, and to the next row of a bank.
GROUP, ROW = DDR4.row_bytes, 32 * DDR4.row_bytes

with Path(__file__).with_name("dramsim3.csv").open() as file:
    REFERENCE = [
        pytest.param(*row.values(), marks=[pytest.mark.soak] * (row["window"] != "64"))
        for row in csv.DictReader(file)
    ]


def latency_of(dram, address, size=LINE):
    """Of a read that finds the DRAM at rest."""
    for _ in range(100):
        dram.tick()
    dram.read(address, size)
    while not dram.answering():
        dram.tick()
    return dram.take_answer()


@pytest.mark.parametrize(("memory", "pattern", "window", "bandwidth", "latency"), REFERENCE)
def test_bandwidth_and_latency_are_within_a_tenth_of_dramsim3s(memory, pattern, window, bandwidth, latency):
    found = replay(find_dram(memory), trace(pattern), int(window))
    assert found == pytest.approx((float(bandwidth), float(latency)), rel=0.1)


def test_a_read_pays_for_closing_and_opening_rows():
    dram = DramTiming(replace(DDR4, gpu_mhz=DDR4.memory_mhz).words())
    closed, hit, conflict = (latency_of(dram, address) for address in (0, LINE, ROW))
    # The latency of a column, the burst, and a cycle each for the controller's two queues.
    assert (hit, closed - hit, conflict - closed) == (17 + 4 + 2, 17, 17)
    assert dram.events() == {"dram_row_hits": 1, "dram_row_misses": 2, "dram_refreshes": 0}


def test_latency_in_the_gpus_cycles_follows_its_clock():
    fast, slow = (latency_of(DramTiming(replace(DDR4, gpu_mhz=mhz).words()), 0) for mhz in (2400, 300))
    assert (fast, slow) == pytest.approx((40 * 2, 40 / 4), abs=1)


@pytest.mark.parametrize(
    ("changes", "requests", "cycles_each"),
    [
        ({}, [(index % 128 * LINE, False) for index in range(1000)], DDR4.t_ccd_l),
        ({}, [(index * ROW, False) for index in range(200)], DDR4.t_ras + DDR4.t_rp),
        ({"t_faw": 80}, [(index // 16 * ROW + index % 16 * GROUP, False) for index in range(1000)], 80 / 4),
        (
            {"t_rrd_s": 12},
            [(index // 4 * ROW + index % 4 * 5 % 16 * GROUP, False) for index in range(400)],
            14,
        ),
        ({"t_rfc": 1000, "t_refi": 4000}, [(index % 128 * LINE, False) for index in range(4000)], 6 / 0.74),
    ],
    ids=["one group", "one bank", "four activations", "four banks", "refresh"],
)
def test_each_limit_holds_a_stream_to_its_rate(changes, requests, cycles_each):
    bandwidth, _ = replay(replace(DDR4, **{"t_refi": 10**8} | changes), requests, 16)
    assert LINE / bandwidth == pytest.approx(cycles_each, rel=0.04)


def test_the_first_ready_scheduler_gathers_the_bursts_of_a_row():
    two_rows = [(index % 2 * ROW + index // 2 % 128 * LINE, False) for index in range(400)]
    ready, in_order = (
        replay(replace(DDR4, scheduler=name), two_rows, 16)[0] for name in ("first-ready", "in-order")
    )
    assert ready > 3 * in_order


def test_turning_the_bus_round_costs_time():
    mixed = [(index % 128 * LINE, index % 2 == 0) for index in range(400)]
    bandwidth, _ = replay(replace(DDR4, scheduler="in-order", t_refi=10**8), mixed, 16)
    write_to_read, read_to_write = 12 + 4 + 9, 17 + 4 + 1 - 12
    assert 2 * LINE / bandwidth == pytest.approx(write_to_read + read_to_write, rel=0.02)


@pytest.mark.parametrize("seed", range(40))
def test_any_dram_that_is_accepted_serves_every_request(seed):
    random = Random(seed)
    sizes = {"channels": 3, "ranks": 3, "bank_groups": 2, "banks_per_group": 2}
    sizes = {name: 1 << random.randint(0, most) for name, most in sizes.items()}
    part = replace(
        find_dram(random.choice(PRESETS)), **sizes,
        burst_bytes=4 << random.randrange(7), scheduler=random.choice(["first-ready", "in-order"]),
        queue_depth=random.choice([1, 2, 5, 32]), bank_queue_depth=random.choice([1, 8]), gpu_mhz=50,
    )  # fmt: skip
    dram, size = DramTiming(replace(part, t_refi=2 * part.all_waits).words()), 4 << random.randrange(5)
    requests = [(size * random.getrandbits(random.choice([4, 20])), random.random() < 0.5) for _ in range(60)]
    unanswered = sum(not is_write for _, is_write in requests)
    for _ in range(100_000):
        dram.tick()
        while dram.answering():
            assert dram.take_answer() > 0
            unanswered -= 1
        if requests and dram.ready():
            address, is_write = requests.pop()
            dram.write(address, random.getrandbits(size) | 1) if is_write else dram.read(address, size)
        elif not (requests or unanswered or dram.writing() or dram.flush()):
            return
    pytest.fail(f"{len(requests)} requests and {unanswered} answers are left")
