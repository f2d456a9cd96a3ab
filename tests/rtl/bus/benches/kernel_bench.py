"""Runs a kernel on what `generate --bus` wrote, as the CPU of an SoC would."""

import os
import struct
from random import Random

import cocotb
from bus_models import AxiCpu, AxiMemory, WishboneCpu, WishboneMemory, reset
from cocotb.triggers import ClockCycles, RisingEdge

from vortex_hdl.isa.control import IDENTITY, Cause, Command, Counter, Register, Status
from vortex_hdl.rtl.bus.registers import CONSOLE_VALID, WINDOW_STRIDE, Interrupt, SocRegister
from vortex_hdl.testbench import load_program

PROGRAM = load_program(os.environ["KERNEL"])
TEXT = b"more bytes than the queues hold at once\n"
JOB, INPUT, OUTPUT, COUNT = 0x1_0000, 0x1_1000, 0x1_2000, 11
#: The SoC has RAM here alone, so the program runs only if the windows work.
RAM = range(0x4000_0000, 0x4030_0000)
WINDOWS = {0: RAM[0], 0x8000_0000: RAM[0x10_0000], 0xFFF0_0000: RAM[0x20_0000]}
WINDOW_BYTES = 0x10_0000


def on_bus(address):
    return WINDOWS[address & -WINDOW_BYTES] + address % WINDOW_BYTES


async def start(dut, seed, *, source=INPUT, target=OUTPUT):
    random, axi = Random(seed), os.environ["BUS"] == "axi4"
    if hasattr(dut, "choice"):
        dut.choice.value = not axi
    await reset(dut)
    cpu = (AxiCpu if axi else WishboneCpu)(dut, random)
    bus = AxiMemory if axi else WishboneMemory
    ram = bus(dut, "m_axi" if axi else "wbm", random, lambda address: address not in RAM)
    for address, data, _ in PROGRAM.segments:
        ram.memory.write(on_bus(address), data)
    ram.memory.write(on_bus(JOB), struct.pack("<3I", COUNT, source, target))
    ram.memory.write(on_bus(INPUT), struct.pack(f"<{COUNT}I", *range(3, 3 + COUNT)))
    for index, (base, place) in enumerate(WINDOWS.items(), 5):
        await cpu.write(SocRegister.WINDOW_BASE + index * WINDOW_STRIDE, base)
        await cpu.write(SocRegister.WINDOW_TARGET + index * WINDOW_STRIDE, place)
        await cpu.write(SocRegister.WINDOW_MASK + index * WINDOW_STRIDE, (1 << 32) - WINDOW_BYTES)
    await cpu.write(Register.ARGUMENT, JOB)
    assert await cpu.read(Register.IDENTITY) == IDENTITY
    assert not dut.irq.value
    await cpu.write(Register.COMMAND, Command.START)
    return cpu, ram


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_kernel_computes_prints_and_interrupts(dut):
    cpu, ram = await start(dut, 1)
    await cpu.write(SocRegister.INTERRUPT_ENABLE, Interrupt.DONE | Interrupt.CONSOLE)
    await RisingEdge(dut.irq)
    await ClockCycles(dut.clk, 1000)
    assert await cpu.read(SocRegister.INTERRUPT_STATUS) == Interrupt.CONSOLE
    text, done = b"", False
    while not done:
        done = await cpu.read(SocRegister.INTERRUPT_STATUS) & Interrupt.DONE
        while entry := await cpu.read(SocRegister.CONSOLE):
            text += bytes([entry ^ CONSOLE_VALID])
    assert text == TEXT
    assert ram.memory.read(on_bus(OUTPUT), 4 * COUNT + 4) == struct.pack(
        f"<{COUNT + 1}I", *(number**2 for number in range(3, 3 + COUNT)), 0
    )
    assert ram.bursts
    assert await cpu.read(Register.STATUS) == Status.EXIT_WRITTEN
    assert await cpu.read(Register.EXIT_CODE) == COUNT

    counts = []
    for counter in Counter.WARP_INSTRUCTIONS, Counter.THREAD_INSTRUCTIONS:
        await cpu.write(Register.SELECT, counter)
        counts.append(await cpu.read(Register.COUNTER))
    assert counts == [int(count) for count in os.environ["INSTRUCTIONS"].split()]

    assert not await cpu.write(SocRegister.INTERRUPT_STATUS, Interrupt.DONE, size=1)
    assert dut.irq.value
    assert await cpu.write(SocRegister.INTERRUPT_STATUS, Interrupt.DONE)
    assert not dut.irq.value


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(refused=["source", "target"])
async def an_error_response_ends_the_run_with_a_bus_error(dut, refused):
    cpu, _ = await start(dut, refused, **{refused: 0x2000_0000})
    await cpu.write(SocRegister.CONSOLE_DISCARD, 1)
    await RisingEdge(dut.irq)
    assert await cpu.read(Register.CAUSE) == Cause.BUS_ERROR
    assert await cpu.read(Register.CAUSE_VALUE) in range(0x2000_0000, 0x2000_0000 + 4 * COUNT)
    assert not await cpu.read(Register.STATUS) & Status.BUSY
