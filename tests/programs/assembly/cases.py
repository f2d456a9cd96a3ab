"""Runs the cases of an assembly file, on the model or on the RTL in lock-step with it."""

import struct
from functools import cache

from tests.support import VORTEX
from vortex_hdl import Device
from vortex_hdl.backends.interface import Launch
from vortex_hdl.compiler.cc import compile_program
from vortex_hdl.runtime.loaders import parse_elf

LAYOUT = {"LOGS": 0x1000_0000, "INPUTS": 0x2000_0000, "DATA": 0x3000_0000, "LOG_SHIFT": 9}
LOG_WORDS = (1 << LAYOUT["LOG_SHIFT"]) // 4
UNWRITTEN = 0xDEAD_BEEF


@cache
def assembled(source):
    defines = [f"{name}={value:#x}" for name, value in LAYOUT.items()]
    return parse_elf(compile_program([source], defines=defines), source.name)


def pack(words):
    return struct.pack(f"<{len(words)}I", *(word & 0xFFFF_FFFF for word in words))


class Cases:
    """Call it with the name of a case, to get each thread's log."""

    data = LAYOUT["DATA"]

    def __init__(self, backend, source):
        self.backend = backend
        self.program = assembled(source)
        self.device = None
        self.result = None

    def __call__(
        self, case, config=VORTEX, *, inputs=(), data=(), launch=None, max_cycles=400_000, **options
    ):
        """`inputs` has a list of words for each thread. `data` is the words at DATA."""
        self.close()
        self.device = Device(config, self.backend, check=self.backend == "verilator", **options)
        self.device.load(self.program)
        self.device.write(self.data, pack(data))
        for thread, words in enumerate(inputs):
            self.device.write(LAYOUT["INPUTS"] + 4 * LOG_WORDS * thread, pack(words))
        return self.again(case, launch=launch, max_cycles=max_cycles)

    def again(self, case, *, launch=None, max_cycles=400_000):
        """Runs another case on the same device."""
        config = self.device.config
        self._threads = config.cores * config.warps * config.threads
        self.device.write(LAYOUT["LOGS"], pack([UNWRITTEN] * LOG_WORDS * self._threads))
        registers = Launch(start_address=self.address(case), **(launch or {}))
        self.result = self.device.start(registers, program=self.program, max_cycles=max_cycles).wait()
        return self.logs()

    def logs(self):
        """The logs, without the empty ones at the end."""
        logs = [self.words(LAYOUT["LOGS"] + 4 * LOG_WORDS * n, LOG_WORDS) for n in range(self._threads)]
        logs = [log[: log.index(UNWRITTEN)] for log in logs]
        while logs and not logs[-1]:
            logs.pop()
        return logs

    def words(self, address, count):
        return list(struct.unpack(f"<{count}I", self.device.read(address, 4 * count)))

    def address(self, symbol):
        return self.program.symbols[symbol]

    def close(self):
        if self.device:
            self.device.close()
