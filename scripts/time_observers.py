"""Prints what watching a launch adds to its time: `python -m scripts.time_observers [BACKEND]`.

The figures are ratios of the least processor time of several turns, which other load hardly changes.
"""

import sys
import time
from contextlib import ExitStack
from typing import Any

import numpy as np
import psutil

from vortex_hdl import Config, Device

#: A store in every few instructions, which is the worst case for the guard.
SOURCE = "kernel void fill(global int *x) { x[get_global_id(0)] += 1; }"
ITEMS = {"verilator": 1 << 17, "cocotb": 1 << 12, "model": 1 << 22}
TURNS = 9

WATCHERS: dict[str, dict[str, Any]] = {
    "nothing": {"allow_stray_stores": True},
    "the guard against stray stores": {},
    "the guard and a profile": {"profile": True},
    "the guard and the lock-step check": {"check": True},
}


def processor_seconds() -> float:
    return time.thread_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def seconds_of_a_launch(device: Device, items: int) -> float:
    before = processor_seconds()
    device.launch(SOURCE, "fill", items, None, np.zeros(items, np.int32))
    return processor_seconds() - before


def main(backend: str = "verilator") -> None:
    with ExitStack() as closing:
        devices = {
            name: closing.enter_context(Device(Config.preset("tiny"), backend, **options))
            for name, options in WATCHERS.items()
            if backend == "verilator" or not options.keys() & {"profile", "check"}
        }
        turns = [
            {name: seconds_of_a_launch(device, ITEMS[backend]) for name, device in devices.items()}
            for _ in range(TURNS)
        ]
    least = {name: min(turn[name] for turn in turns) for name in devices}
    for name, seconds in least.items():
        print(f"{seconds:6.2f} s, {seconds / least['nothing']:.3f} times, with {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
