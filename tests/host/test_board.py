"""Both host libraries, on a simulated board behind a serial port."""

import re

import pytest

from tests.backends.board.simulated import SimulatedBoard, gpu_board_command
from tests.backends.board.test_programs import CONFIG
from tests.host.support import compile_host, exports, run_host
from tests.host.test_vortex_api import EXAMPLES, build
from tests.support import ROOT
from vortex_hdl.backends.board.link import TIMEOUT_SETTING


@pytest.fixture(scope="module")
def variables():
    with SimulatedBoard(gpu_board_command(CONFIG)) as board:
        yield exports(None, "--backend", "board", "--port", board.port) | {TIMEOUT_SETTING: "120"}


def test_an_opencl_program_finds_the_boards_shape(variables, tmp_path):
    program = compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", variables)
    shape = f"{CONFIG.cores}x{CONFIG.warps}x{CONFIG.threads}"
    assert re.match(rf"Vortex {shape} \(board\): 1000 of 1000 right", run_host([program], variables).stdout)


def test_a_vortex_program_passes(variables, tmp_path):
    program = build(EXAMPLES / "matmul" / "main.cpp", EXAMPLES / "matmul" / "kernel.cpp", tmp_path)
    result = run_host([program], variables, cwd=tmp_path)
    assert result.stdout.endswith("PASSED\n"), result.stderr
