"""cocotb tests that run the sample kernels. They run inside the simulator, which test_kernels.py starts."""

import struct
from pathlib import Path
from typing import Any

import cocotb
from gpu_bench import GpuBench

from vortex_hdl import Cause
from vortex_hdl.testbench import Register

KERNELS = Path(__file__).parent / "kernels"
ARGUMENTS, X, Y = 0x1_0000, 0x2_0000, 0x3_0000
COUNT = 37


async def saxpy(bench: GpuBench) -> int:
    floats = struct.Struct(f"<{COUNT + 1}f")
    bench.memory.write(ARGUMENTS, struct.pack("<IfII", COUNT, 2.5, X, Y))
    bench.memory.write(X, floats.pack(*range(COUNT + 1)))
    bench.memory.write(Y, floats.pack(*[1] * (COUNT + 1)))
    await bench.reset()
    return await bench.run(KERNELS / "saxpy.c", argument=ARGUMENTS)


@cocotb.test()
@cocotb.parametrize(jitter_seed=[None, 1])
async def saxpy_changes_every_element_and_no_more(dut: Any, jitter_seed: int | None) -> None:
    bench = GpuBench(dut, jitter_seed=jitter_seed)
    assert await saxpy(bench) == 0
    found = struct.unpack(f"<{COUNT + 1}f", bench.memory.read(Y, 4 * (COUNT + 1)))
    assert found == (*(2.5 * index + 1 for index in range(COUNT)), 1)
    assert 0 < await bench.read_register(Register.CYCLES) <= bench.cycles


@cocotb.test()
async def divergent_loops_end_and_the_console_prints(dut: Any) -> None:
    bench = GpuBench(dut, memory_latency=5)
    await bench.reset()
    # Of 1 to 10, 9 takes longest.
    assert await bench.run(KERNELS / "collatz.c") == 19
    assert bench.text == "done\n"


@cocotb.test()
async def a_bus_error_stops_the_gpu_and_leaves_its_address(dut: Any) -> None:
    bench = GpuBench(dut, unmapped=[range(X, Y)])
    await saxpy(bench)
    assert await bench.read_register(Register.CAUSE) == Cause.BUS_ERROR
    assert X <= await bench.read_register(Register.CAUSE_VALUE) < X + 4 * COUNT
