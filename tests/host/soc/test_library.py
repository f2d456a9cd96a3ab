"""The C library against the RTL. tests/rtl/bus runs it through the real buses and windows."""

import struct
import subprocess
from collections import Counter, deque

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from tests.host.soc.cpu import BUFFER, HERE, Argument, Cpu, Refused, compiled
from tests.support import DEFAULT, MULTICORE, ROOT, TINY
from vortex_hdl import Device
from vortex_hdl.cli import main
from vortex_hdl.isa.control import Command, Register
from vortex_hdl.rtl.bus.registers import CONSOLE_VALID, SocRegister
from vortex_hdl.tools.host_compiler import host_compiler
from vortex_hdl.tools.toolsets import LLVM, VERILATOR

SOURCE = (HERE / "kernels.cl").read_text()
TWO = struct.pack("<f", 2)


class Soc:
    """A simulated GPU with the console and first window of a bus, behind caches that keep everything."""

    def __init__(self, backend):
        self.backend, self._own, self._console, self._clean = backend, Counter(), deque(), None

    def read(self, offset):
        if offset == SocRegister.CONSOLE:
            return self._console.popleft() if self._console else 0
        if offset == Register.STATUS:
            for core, warp, lane, byte in self.backend.run_cycles(500).console:
                self._console.append(CONSOLE_VALID | core << 19 | warp << 13 | lane << 8 | byte)
        return self.backend.transact([(Register(offset), None)])[0]

    def write(self, offset, value):
        own, backend = self._own, self.backend
        if (offset, value) == (Register.COMMAND, Command.START):
            size = (1 << 32) - own[SocRegister.WINDOW_MASK]
            program = backend.read_physical(own[SocRegister.WINDOW_TARGET] & -size, size)
            backend.write_physical(own[SocRegister.WINDOW_BASE], program)
            backend._cycles = 0
        if offset < SocRegister.INTERRUPT_STATUS:
            backend.transact([(Register(offset), value)])
        own[offset] = value

    def sync(self, base, ram):
        dirty = True if self._clean is None else ram != self._clean
        memory = np.frombuffer(self.backend.read_physical(base, len(ram)), np.uint8)
        ram[:] = self._clean = np.where(dirty, ram, memory)
        self.backend.write_physical(base, ram.tobytes())


@pytest.fixture
def soc(request):
    with Device(getattr(request, "param", TINY)) as device:
        yield Soc(device.backend)


@pytest.fixture
def cpu(soc):
    return Cpu(soc, memory_bytes=0x3_0000, ram_bytes=0x3_4000).open()


@pytest.fixture
def program(cpu):
    return cpu.load(compiled(SOURCE))


def scales(cpu, program):
    x = cpu.array(range(40), np.float32)
    cpu.run(program, "scale", (37,), None, x, TWO)
    return x.tolist() == [*range(0, 74, 2), 37, 38, 39]


@pytest.mark.parametrize("soc", [TINY, DEFAULT, MULTICORE], indirect=True, ids=["tiny", "default", "4 cores"])
def test_one_file_runs_on_every_shape(cpu, program):
    assert scales(cpu, program) and 0 < cpu.gpu.cycles < 20_000

    out = cpu.array([0] * 15, np.uint32)
    cpu.run(program, "coordinates", (5, 3), None, out, bytes([1, 10]), offset=(0, 2))
    assert out.tolist() == [x + 10 * y for y in (2, 3, 4) for x in range(5)]

    for group in 2, 80:
        x = cpu.array(range(160), np.int32)
        expected = 100 * x + x.reshape(-1, group)[:, ::-1].ravel()
        cpu.run(program, "reverse", (160,), (group,), x, 4 * group)
        assert x.tolist() == expected.tolist()

    x = cpu.array([99, 50, 3, 7], np.int32)
    cpu.run(program, "on_stack", (4,), None, x)
    assert x.tolist() == [0, 50, 6, 21]

    cpu.run(program, "greet", (4,), None)
    assert sorted(cpu.printed.decode().splitlines()) == [f"item {i} has {i * i}" for i in range(4)]


def test_two_programs_stay_loaded_side_by_side(cpu, program):
    other = cpu.load(compiled((ROOT / "examples/soc/kernels.cl").read_text()))
    assert scales(cpu, other) and scales(cpu, program) and scales(cpu, other)


def test_a_program_from_before_the_last_opening_is_refused_since_its_memory_is_anothers(cpu, program):
    other = cpu.open().load(compiled((ROOT / "examples/soc/kernels.cl").read_text()))
    with pytest.raises(Refused, match="ORDER: The program has not been loaded since"):
        scales(cpu, program)
    assert scales(cpu, other)


def test_a_cpu_that_says_nothing_of_its_caches_is_refused(soc):
    cpu = Cpu(soc)
    cpu.gpu.sync_caches = type(cpu.gpu.sync_caches)()
    with pytest.raises(Refused, match="ORDER: Set `sync_caches`"):
        cpu.open()


def test_a_fault_and_a_cycle_limit_leave_the_gpu_fit_for_use(cpu, program):
    with pytest.raises(Refused, match=r"FAULT: .* null access, with value 0x0, at PC 0x9000\w+ on core 0"):
        cpu.run(program, "scale", (1,), None, Argument(BUFFER), TWO)
    cpu.launch(program, "spin", (1,), None, cpu.array([0], np.int32))
    with pytest.raises(Refused, match="ORDER: A launch has not been waited for"):
        cpu.load(compiled(SOURCE))
    with pytest.raises(Refused, match="TIMEOUT"):
        cpu.wait(2000)
    with pytest.raises(Refused, match="ORDER: There is no launch"):
        cpu.wait()
    assert scales(cpu, program)


def test_a_reset_during_a_launch_is_an_error_and_opening_stops_an_old_one(soc, cpu, program):
    flag = cpu.array([0], np.int32)
    cpu.launch(program, "spin", (1,), None, flag)
    soc.backend.reset()
    with pytest.raises(Refused, match="HARDWARE: The GPU was reset"):
        cpu.wait()
    cpu.launch(program, "spin", (1,), None, flag)
    cpu.open()
    assert soc.read(Register.STATUS) == 0


def test_a_bad_launch_is_refused_with_its_cause(cpu, program):
    x = cpu.array(range(8), np.float32)
    for launch, message in [
        (("scael", (8,), None, x, TWO), "KERNEL: The program has no kernel named scael"),
        (("s" * 500, (8,), None), "KERNEL: .*sss$"),
        (("scale", (8,), None, x), "ARGUMENT: Kernel scale takes 2 arguments, not 1"),
        (("scale", (8,), None, x, bytes(8)), r"ARGUMENT: .* argument 1 \(by\) needs 4 bytes, not 8"),
        (("scale", (8,), None, TWO, TWO), r"ARGUMENT: .* argument 0 \(x\) needs vortex_buffer"),
        (("scale", (1,), None, x.view(np.uint8)[1:], TWO), "at 0x40030001 is not aligned"),
        (("scale", (1,), None, cpu.ram[:4], TWO), "lies in the library's `memory`"),
        (("scale", (1,), None, Argument(BUFFER, cpu.gpu.bus_offset + 64, 4), TWO), "out of the GPU's reach"),
        (
            ("scale", (1,), None, Argument(BUFFER, cpu.gpu.bus_offset + 0x8FFF_FFFC, 8), TWO),
            "sees the program",
        ),
        (("scale", (), None, x, TWO), "RANGE: A range has 1 to 3 dimensions, not 0"),
        (("scale", (8,), (3,), x, TWO), "RANGE: Groups of 3 do not divide a range of 8"),
        (("scale", (8, 8), (8, 0), x, TWO), "RANGE: .* not 8 x 0 x 1"),
        (("reverse", (8,), (8,), x, 5000), "SHAPE: .* needs 5000 bytes of local memory, .* has 4096"),
    ]:
        with pytest.raises(Refused, match=message):
            cpu.launch(program, *launch)
    assert scales(cpu, program)


def test_a_file_that_is_damaged_or_of_another_version_is_refused(cpu):
    file = compiled(SOURCE)

    def flipped(at):
        return file[:at] + bytes([file[at] ^ 1]) + file[at + 1 :]

    for bad, message in [
        (b"", "no file of kernels"),
        (SOURCE.encode(), "no file of kernels"),
        (flipped(4), r"have format \w+, and this library takes \w+; make both with one version"),
        *((file[:size], "truncated or damaged") for size in (6, 20, len(file) - 1)),
        *((flipped(at), "truncated or damaged") for at in (8, 12, 50, len(file) - 1)),
    ]:
        with pytest.raises(Refused, match=f"FILE: .*{message}"):
            cpu.load(bad)
    # Flash is read in whole pages.
    assert scales(cpu, cpu.load(file + b"\xff" * 100))


def test_too_little_memory_is_refused_with_a_size_that_is_enough(soc):
    size, purposes = 100, []
    while True:
        cpu = Cpu(soc, base=0x4000_0100, memory_bytes=size, ram_bytes=0x2_0000)
        try:
            assert scales(cpu, cpu.open().load(compiled(SOURCE)))
            break
        except Refused as refusal:
            needed, purpose = str(refusal).partition("needs ")[2].split(" to hold ")
            size, purposes = int(needed), [*purposes, purpose.removesuffix(" too")]
            assert not cpu.ram[cpu.gpu.memory_bytes : cpu.gpu.memory_bytes + 1].any()
    assert purposes == ["what threads print", "the program", "the arguments", "the stacks"]


def test_a_missing_gpu_and_memory_out_of_reach_are_refused(soc):
    for base in 0, 0xFFFE_C000:
        with pytest.raises(Refused, match=r"MEMORY: .* must lie from 0x10000 to 0xffff0000"):
            Cpu(soc, base).open()
    soc.read = lambda offset: 0
    with pytest.raises(Refused, match=r"HARDWARE: .* there is no GPU"):
        Cpu(soc).open()
    with pytest.raises(Refused, match="ORDER: The GPU is not open"):
        Cpu(soc).load(compiled(SOURCE))


def test_the_library_needs_no_c_library_and_the_example_builds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        assert main(["launcher", "-o", "."]) == 0
        assert main(["cc", str(ROOT / "examples/soc/kernels.cl"), "-o", "kernels.h"]) == 0
    flags = "--target=riscv32 -march=rv32im -ffreestanding -O1 -Wall -Wextra -Werror"
    LLVM.run("clang", [*flags.split(), "-c", "vortex_launch.c"], cwd=tmp_path)
    with open("vortex_launch.o", "rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        assert {each.name for each in symbols if each["st_shndx"] == "SHN_UNDEF"} <= {"", "memcpy", "memset"}
    command = [host_compiler(), "-x", "c", "-Wall", "-Werror", "-I.", ROOT / "examples/soc/main.c"]
    command += ["-DGPU_BASE=0xF0010000", "-DSYNC_CACHES=vortex_coherent"]
    subprocess.run([*command, "vortex_launch.c"], env=VERILATOR.environment(), check=True)
