"""Launches OpenCL kernels with the C library, through a real bus and its windows."""

from random import Random

import cocotb
import numpy as np
from bus_models import AxiCpu, AxiMemory, reset
from cocotb.task import bridge, resume

from tests.host.soc.cpu import HERE, Cpu, compiled
from vortex_hdl.rtl.bus.export import BUSES
from vortex_hdl.rtl.bus.registers import WINDOW_STRIDE, SocRegister

#: The SoC has RAM here alone.
RAM = range(0x4000_0100, 0x4001_0100)


class Bus:
    def __init__(self, cpu, memory):
        self.read, self.write = resume(cpu.read), resume(cpu.write)
        self._memory, self._launching = memory, True

    def sync(self, base, ram):
        if self._launching:
            self._memory.write(base, ram.tobytes())
        ram[:] = np.frombuffer(self._memory.read(base, len(ram)), np.uint8)
        self._launching = not self._launching


def launch(bus):
    cpu = Cpu(bus, RAM.start).open()
    program, x = cpu.load(compiled((HERE / "kernels.cl").read_text())), cpu.array(range(8), np.int32)
    cpu.run(program, "reverse", (8,), (8,), x, 32)
    cpu.run(program, "say", (2,), None)
    return x.tolist(), bytes(cpu.printed)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def kernels_compute_and_print_despite_a_window_that_was_left_behind(dut):
    random, dut.choice.value = Random(1), BUSES.index("axi4")
    await reset(dut)
    cpu, ram = AxiCpu(dut, random), AxiMemory(dut, "m_axi", random, lambda address: address not in RAM)
    await cpu.write(SocRegister.WINDOW_BASE + 7 * WINDOW_STRIDE, 0x4000_0000)
    await cpu.write(SocRegister.WINDOW_MASK + 7 * WINDOW_STRIDE, 0xF000_0000)
    x, printed = await bridge(launch)(Bus(cpu, ram.memory))
    assert x == [100 * index + 7 - index for index in range(8)] and printed == b"hi\nhi\n"
    assert not dut.irq.value
