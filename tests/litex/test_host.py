"""A host runs kernels through each of LiteX's bridges."""

import re
import socket
import subprocess
import sys
import time
from random import Random

import psutil
import pytest

from tests.host.cuda.building import nvcc
from tests.host.support import compile_host, exports, run_host
from tests.litex.kernels import counts_once
from tests.litex.simulation.running import SimulatedSoc, built
from tests.support import ROOT, TINY
from vortex_hdl import Device
from vortex_hdl.cli import main

pytestmark = pytest.mark.litex

BRIDGES = "udp", "uartbone"
SQUARES = """
#include <cstdio>
__global__ void square(int *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main() {
    int *on_device, x[10];
    cudaMalloc(&on_device, sizeof x);
    square<<<1, 10>>>(on_device);
    cudaMemcpy(x, on_device, sizeof x, cudaMemcpyDeviceToHost);
    printf("%d %d\\n", x[3], x[9]);
}
"""


@pytest.mark.parametrize("bridge", BRIDGES)
def test_a_host_finds_the_shape_and_runs_a_kernel(soc, bridge):
    with Device(backend="board", port=soc.ports[bridge]) as device:
        assert device.config == TINY.replace(bus_bytes=16)
        assert (device.backend.memory_bytes, device.backend.clock_hz) == (1 << 19, 1_000_000)
        assert counts_once(device)
        assert device.backend.link.retries == 0


def test_the_dram_keeps_any_range_of_bytes(soc):
    random, expected = Random(1), bytearray(0x3000)
    with Device(backend="board", port=soc.ports["udp"]) as device:
        for size in 0x3000, 1, 2, 3, 5, 17, 33, 2500:
            start, data = random.randint(0, len(expected) - size), random.randbytes(size)
            device.write(0x1_0000 + start, data)
            expected[start : start + size] = data
        assert device.read(0x1_0000, len(expected)) == expected


def test_a_program_prints_from_the_command_line(soc, tmp_path, capfd):
    source = tmp_path / "hello.c"
    source.write_text('#include <vx_print.h>\nint main() { vx_printf("%d\\n", 6 * 7); return 3; }\n')
    assert main(["run", str(source), "--backend=board", f"--port={soc.ports['udp']}"]) == 3
    assert "42\n" in capfd.readouterr().out


def test_the_self_test_passes(soc, capfd):
    assert main(["selftest", "--quick", f"--port={soc.ports['udp']}"]) == 0
    assert "Every stage passed" in capfd.readouterr().out


def test_an_opencl_program_and_a_cuda_program_run(soc, tmp_path):
    variables = exports(None, "--backend", "board", "--port", soc.ports["udp"])
    program = compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", variables)
    assert re.match(r"Vortex 1x2x2 \(board\): 1000 of 1000 right", run_host([program], variables).stdout)

    (tmp_path / "squares.cu").write_text(SQUARES)
    assert nvcc(tmp_path / "squares.cu", "-o", tmp_path / "squares").returncode == 0
    assert run_host([tmp_path / "squares"], variables).stdout == "9 81\n"


def test_a_host_goes_through_litex_server(soc):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-u", "-m", "litex.tools.litex_server", "--uart", f"--uart-port={soc.device}"]
    with subprocess.Popen(
        [*command, "--bind-ip=127.0.0.1", f"--bind-port={port}"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert f"tcp port: {port}" in server.stdout.readline()
            await_listening(server.pid)
            with Device(backend="board", port=f"tcp://127.0.0.1:{port}") as device:
                assert counts_once(device, 100)
        finally:
            server.kill()


def await_listening(pid):
    while not any(each.status == psutil.CONN_LISTEN for each in psutil.Process(pid).net_connections()):
        time.sleep(0.05)


@pytest.mark.parametrize("bridge", BRIDGES)
def test_an_soc_needs_no_cpu_no_litedram_and_no_deep_etherbone(bridge):
    with (
        SimulatedSoc(built("bare"), mailbox=0xC000_0000) as soc,
        Device(backend="board", port=soc.ports[bridge]) as device,
    ):
        assert device.config == TINY.replace(bus_bytes=4)
        assert counts_once(device, 200)
        assert device.backend.link.retries == 0
