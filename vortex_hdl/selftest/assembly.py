"""The programs in assembly, which need neither a stack nor any unit but those that they check."""

from pathlib import Path
from typing import Any

import numpy as np

from ..backends.program import Program
from ..config import Sizes
from ..runtime.device import Device

SOURCES = Path(__file__).with_name("programs")


def load(device: Device, name: str, **macros: object) -> Program:
    macros["THREADS"] = Sizes(device.config).total_threads
    return device.load(SOURCES / name, defines=[f"{key}={value}" for key, value in macros.items()])


def records(device: Device, program: Program, words: int) -> np.ndarray[Any, Any]:
    """The first `words` of each thread's record, by core, warp and lane."""
    config, start = device.config, program.symbols["records"]
    data = device.read(start, program.symbols["records_end"] - start)
    return np.frombuffer(data, "<u4").reshape(config.cores, config.warps, config.threads, -1)[..., :words]
