"""The stages that run on the GPU."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from tests.backends.board.simulated import (
    SMALL_SDRAM,
    SimulatedBoard,
    board_command,
    gpu_board_command,
    system_verilog,
)
from tests.backends.board.test_programs import CONFIG
from tests.selftest.support import bare_board, last_verdict, subject_of
from tests.support import MATRIX, MULTICORE, TINY
from vortex_hdl import Device, Gpu, ToolError
from vortex_hdl.cli import main
from vortex_hdl.isa.instructions import lookup
from vortex_hdl.rtl.lib.replicated import Replicated
from vortex_hdl.selftest import FULL, QUICK, STAGES, Failure, assembly, kernel, lanes, retention, whole_memory

NOP = (0x13).to_bytes(4, "little")
#: In the first frame of RAM, which `whole_memory` is the first to map.
BAD_CELL = 100


def gpu_board(faults=""):
    return SimulatedBoard([*gpu_board_command(CONFIG), *faults.split()])


def test_a_sound_board_passes_every_stage(capsys):
    with gpu_board() as board:
        assert main(["selftest", "--quick", "--port", board.port]) == 0
    assert re.findall(r"(?m)^(\w.*?) +ok ", capsys.readouterr().out) == list(STAGES)


@pytest.mark.soak
def test_a_sound_board_passes_with_all_of_its_ram_filled(monkeypatch, capsys):
    monkeypatch.setattr(retention, "sleep", lambda seconds: None)
    with gpu_board() as board:
        assert main(["selftest", "--port", board.port]) == 0
    assert re.search(r"whole memory +ok +\d{3} KiB of 1 MiB", capsys.readouterr().out)


@pytest.mark.parametrize("config", [MULTICORE, MATRIX], ids=["4 cores", "matrix unit"])
def test_sound_lanes_of_other_shapes_agree_with_the_model(config):
    with Device(config) as rtl, Device(config, "model") as model:
        assert lanes.compare(lanes.answers(rtl, 2), lanes.answers(model, 2)) is None


def test_every_instruction_counts_toward_the_signature_of_its_unit_alone(monkeypatch):
    with Device(TINY.replace(threads=4, matrix_unit=True), "model") as device:
        expected, program = lanes.answers(device, FULL.rounds), device._program
        code = device.read(program.entry, program.symbols["records"] - program.entry)

        def load_without_the_word(*arguments, **macros):
            device.load(program)
            device.write(program.entry, code.replace(word.to_bytes(4, "little"), NOP))
            return program

        monkeypatch.setattr(assembly, "load", load_without_the_word)
        for unit in (unit for unit in lanes.UNITS if unit.operations):
            for word in lanes.instruction_words(unit.operations):
                finding = lanes.compare(lanes.answers(device, FULL.rounds), expected)
                assert re.fullmatch(f"wrong results from {unit.name} in [^;]*", finding or ""), lookup(word)


def test_a_finding_names_the_core_and_the_lane():
    with Device(MULTICORE, "model") as device:
        expected = lanes.answers(device, 1)
    signatures = expected.signatures.copy()
    signatures[1, 1, 0, [2, 5]] ^= 1
    signatures[3, 0, 1] ^= 1
    assert lanes.compare(lanes.Answers(signatures, []), expected) == (
        "wrong results from multiplier and FPU in lane 0 of core 1; "
        "the ALU, registers or loads in lane 1 of core 3; the console"
    )


@pytest.mark.parametrize(
    ("faults", "finding"),
    [
        (f"bad-cell={BAD_CELL},9", r"1 of 512 words wrong on DQ9, the first at 0x100c8; the same when"),
        pytest.param("weak-cells=1024,2", "wrong on DQ2, .*; others when read again", marks=pytest.mark.soak),
    ],
)
def test_a_fault_that_the_hosts_samples_miss_fails_the_whole_memory(faults, finding):
    with gpu_board(faults) as board, subject_of(board, replace(QUICK, fill_bytes=2048)) as subject:
        with pytest.raises(Failure, match=finding):
            whole_memory.check(subject)


@pytest.mark.soak
def test_reads_that_fail_only_in_long_bursts_are_not_blamed_on_a_lane():
    with gpu_board("bursts=4,5") as board:
        assert re.match("whole memory: .*--sdram-lead", last_verdict(board, len(STAGES)))


@pytest.mark.soak
def test_cells_that_leak_during_the_wait_fail_the_whole_memory(monkeypatch):
    with gpu_board() as board, subject_of(board) as subject:

        def leak_but_for_the_program(seconds):
            board.leak()
            subject.device.load(subject.device._program)

        monkeypatch.setattr(retention, "sleep", leak_but_for_the_program)
        with pytest.raises(Failure, match=r"words wrong on DQ0, .* after 0.1 s"):
            whole_memory.check(subject)


def test_a_missing_compiler_is_not_blamed_on_the_board(monkeypatch, tmp_path):
    with bare_board() as board:
        monkeypatch.setenv("VORTEX_HDL_LLVM", str(tmp_path))
        with pytest.raises(ToolError, match="VORTEX_HDL_LLVM names"):
            last_verdict(board, len(STAGES))


#: Which copy of a module has which bit of its operand `a` stuck at 0.
STUCK_BITS = {
    ("multiplier_lane", 1): 30, ("fpu_lane", 1): 20, ("divider_lane", 0): 17, ("square_root_lane", 0): 12,
    ("float_divider_lane", 1): 7,
}  # fmt: skip


@pytest.mark.soak
def test_a_stuck_bit_in_a_lane_of_the_rtl_is_traced_to_its_unit(monkeypatch):
    copies, elaborate = Counter(), Replicated.elaborate

    def with_stuck_bits(self, platform):
        instance = elaborate(self, platform)
        if (bit := STUCK_BITS.get((self.module_name, copies[self.module_name]))) is not None:
            instance.ports["a"] = self.a & 0xFFFF_FFFF - (1 << bit), "i"
        copies[self.module_name] += 1
        return instance

    monkeypatch.setattr(Replicated, "elaborate", with_stuck_bits)
    config = TINY.replace(bus_bytes=4)
    with SimulatedBoard(
        board_command(system_verilog(Gpu(config), config, SMALL_SDRAM), SMALL_SDRAM)
    ) as board:
        assert last_verdict(board, len(STAGES)).startswith(
            "lanes: wrong results from divider and square root in lane 0; "
            "multiplier, FPU and float divider in lane 1. "
        )
        with subject_of(board) as subject, pytest.raises(Failure, match="of the 144 elements"):
            kernel.check(subject)
