"""Programs on a board's own top level, but for its PLL and pads, through the real host code."""

import json

import numpy as np
import pytest

from tests.backends.board.simulated import SimulatedBoard, board_command, gpu_board_command, system_verilog
from tests.support import TINY, shared_program
from vortex_hdl import CycleLimit, Device, Gpu, HardwareFault
from vortex_hdl.backends.board.link import TIMEOUT_SETTING
from vortex_hdl.cli import main
from vortex_hdl.fpga.board import load_board
from vortex_hdl.isa.control import Cause

CONFIG = TINY.replace(warps=4, threads=4, bus_bytes=4)

REVERSE = """
kernel void reverse(global const float *x, global float *y) {
    local float tile[32];
    int i = get_local_id(0), n = get_local_size(0);
    tile[i] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = 2.0f * tile[n - 1 - i] + 1.0f;
}
"""


@pytest.fixture(scope="module")
def command():
    return gpu_board_command(CONFIG)


@pytest.fixture
def port(command, monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "120")
    with SimulatedBoard(command) as board:
        yield board.port


def reverses_groups(device):
    x, y = np.arange(96, dtype=np.float32), np.zeros(96, dtype=np.float32)
    device.launch(REVERSE, "reverse", 96, 32, x, y)
    return y.tolist() == (2 * x.reshape(3, 32)[:, ::-1] + 1).ravel().tolist()


def test_dev_main_runs_from_the_command_line(port, tmp_path, capfd):
    source, stats = str(shared_program("api-2020/dev_main.c")), tmp_path / "stats.json"
    assert main(["run", source, "--api=2020", "--backend=model", "--preset=vortex"]) == 0
    expected = capfd.readouterr().out
    assert main(["run", source, "--api=2020", "--backend=board", f"--port={port}", f"--stats={stats}"]) == 0
    assert capfd.readouterr().out == expected
    assert "0xa 0xa 0xa 0xa" in expected and "Passed!" in expected
    assert json.loads(stats.read_text())["config"]["bus_bytes"] == 4


def test_an_opencl_kernel_runs_after_a_bus_error_and_a_cycle_limit(port, tmp_path):
    wild, endless = tmp_path / "wild.S", tmp_path / "endless.S"
    wild.write_text(".globl _start\n_start: li a0, 0x40000004\n lw a1, (a0)\n sw a1, 0x88(zero)\n ecall\n")
    endless.write_text(".globl _start\n_start: sb a0, 0x40(zero)\n j _start\n")
    with Device(backend="board", port=port) as device:
        device.load(wild)
        with pytest.raises(HardwareFault) as fault:
            device.run()
        assert (fault.value.cause, fault.value.address) == (Cause.BUS_ERROR, 0x4000_0004)
        device.load(endless)
        with pytest.raises(CycleLimit):
            device.run(max_cycles=3000)
        assert reverses_groups(device)


@pytest.fixture(params=["ulx3s", "icesugar-pro", "arty-a7", "de10-nano"])
def board(request):
    return load_board(request.param)


@pytest.fixture
def real_port(board, monkeypatch):
    """Of a board with its own shape, memory and clock."""
    monkeypatch.setenv(TIMEOUT_SETTING, "600")
    config, clock_hz = board.config.replace(bus_bytes=4), board.clock_mhz * 1e6
    verilog = system_verilog(Gpu(config), config, board.memory, clock_hz)
    with SimulatedBoard(board_command(verilog, board.memory, clock_hz)) as simulated:
        yield simulated.port


@pytest.mark.fpga
def test_each_board_runs_an_opencl_kernel_and_a_benchmark(board, real_port, capsys):
    with Device(board.config, backend="board", port=real_port) as device:
        assert reverses_groups(device)
    assert main(["bench", "vecadd", "--backend=board", f"--port={real_port}"]) == 0
    assert "vecadd" in capsys.readouterr().out


@pytest.mark.fpga
def test_each_board_runs_dev_main(real_port, capfd):
    source = str(shared_program("api-2020/dev_main.c"))
    assert main(["run", source, "--api=2020", "--backend=board", f"--port={real_port}"]) == 0
    assert "Passed!" in capfd.readouterr().out
