"""Prints what a DRAM or warm caches add to a simulation's time: `python -m scripts.time_memory [PRESET]`.

Each launch is stopped after the same number of cycles. The figures are ratios of the least processor time of
several turns, which other load hardly changes.
"""

import sys
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from scripts.time_observers import processor_seconds
from vortex_hdl import Config, CycleLimit, Device
from vortex_hdl.backends.dram.part import PRESETS

#: In the first, each lane has a line of its own, which keeps a DRAM as busy as a kernel can. The second
#: keeps the GPU busy with any memory.
SOURCE = """
kernel void scatter(global int *x) { x[get_global_id(0) * 4099 % 8192 * 16] += 1; }
kernel void reread(global int *x) { if (x[get_global_id(0) % 1024]) x[0] = 1; }
"""
CYCLES, TURNS = 100_000, 3

MEMORIES: dict[str, dict[str, Any]] = {
    "the fixed memory": {},
    "warm caches": {"warm_caches": True},
    **{name: {"memory": name} for name in PRESETS},
}


def seconds_of_a_launch(device: Device, kernel: str) -> float:
    before = processor_seconds()
    with suppress(CycleLimit):
        device.launch(SOURCE, kernel, 1 << 24, None, np.zeros(16 * 8192, np.int32))
    return processor_seconds() - before


def main(preset: str = "default") -> None:
    with ExitStack() as closing:
        devices = {
            name: closing.enter_context(Device(Config.preset(preset), max_cycles=CYCLES, **options))
            for name, options in MEMORIES.items()
        }
        for kernel in "scatter", "reread":
            turns = [
                {name: seconds_of_a_launch(device, kernel) for name, device in devices.items()}
                for _ in range(TURNS)
            ]
            least = {name: min(turn[name] for turn in turns) for name in devices}
            for name, seconds in least.items():
                ratio = seconds / least["the fixed memory"]
                print(f"{kernel}: {seconds:.2f} s, {ratio:.2f} times, with {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
