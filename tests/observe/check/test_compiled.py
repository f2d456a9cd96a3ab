"""Compiled programs pass the check, from random initial state: it raises no false alarm."""

import numpy
import pytest

from tests.support import MULTICORE, ROOT, VORTEX, shared_program
from vortex_hdl import Device

EXAMPLES = ROOT / "examples"


@pytest.fixture(params=[VORTEX, MULTICORE], ids=["one core", "4 cores"])
def device(request):
    with Device(request.param, check=True, state_seed=5, jitter_seed=5, max_cycles=2_000_000) as device:
        yield device


def test_a_c_program_with_spawns_atomics_and_printf(device):
    device.load(EXAMPLES / "vecadd.c", defines=["LENGTH=100"])
    assert "100 of 100 sums are right" in device.run().console


def test_launches_with_contexts_local_memory_and_different_stacks_on_one_device(device):
    numbers = numpy.arange(256, dtype=numpy.int32)
    matrix, product = numbers.astype(numpy.float32).reshape(16, 16) % 7, numpy.zeros((16, 16), numpy.float32)
    matmul, reduction = ((EXAMPLES / name).read_text() for name in ("matmul.cl", "reduction.cl"))
    for _ in range(2):
        total = numpy.zeros(1, numpy.int32)
        device.launch(matmul, "tiled", (16, 16), (8, 8), matrix, matrix, product, 16, options="-D TILE=8")
        device.launch(reduction, "sum", 96, 24, numbers, len(numbers), 4 * 24, total)
        assert (product == matrix @ matrix).all() and total[0] == numbers.sum()


def test_a_2020_program_that_widens_its_mask_over_undefined_registers():
    with Device(VORTEX, check=True, state_seed=6) as device:
        device.load(shared_program("api-2020/dev_main.c"), api="2020")
        assert device.run().console.endswith("0xa 0xa 0xa 0xa \nPassed!\n")


def test_a_swap_on_an_undefined_word_may_end_a_reservation(device, tmp_path):
    (source := tmp_path / "swap.S").write_text(
        ".globl _start\n_start: li a0, 0xFFFF0000\n lr.w a1, (a0)\n"
        " .insn r 0x2F, 2, 0x14, a1, a0, a1  # amocas.w, with what the word holds\n"
        " sc.w a2, a1, (a0)\n sw a2, 0x88(zero)\n .insn r 0x0B, 0, 0, x0, x0, x0\n"
    )
    device.load(source)
    assert device.run().exit_code == 1
