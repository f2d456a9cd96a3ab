"""The real gdb-multiarch, and then a client that misbehaves."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.host.cuda import building
from tests.host.support import TIMEOUT, VORTEX_HDL, exports
from tests.runtime.samples import PROGRAMS
from tests.support import DEFAULT
from vortex_hdl.cli import main

HERE = Path(__file__).parent
BLOCKS = HERE / "blocks.c"
needs_gdb = pytest.mark.skipif(not shutil.which("gdb-multiarch"), reason="gdb-multiarch is not installed")


@contextmanager
def waiting(*command, variables=None):
    """A program that waits for GDB, and its port."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | (variables or {}), **pipes) as process:
        try:
            line = next(line for line in process.stderr if "Waiting for GDB" in line)
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", line)[1])
        finally:
            process.kill()


def running(*words):
    return waiting(VORTEX_HDL, "run", "--gdb=0", *words)


def gdb(port, commands):
    script = ["set breakpoint pending on", f"target remote 127.0.0.1:{port}", *commands.split("; ")]
    words = [word for command in script for word in ("-ex", command)]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(["gdb-multiarch", "-nx", "-batch", *words], timeout=TIMEOUT, **output).stdout


def assert_in_order(text, *parts):
    rest = text
    for part in parts:
        assert part in rest, f"{part!r} is missing, or out of order, in:\n{text}"
        rest = rest.partition(part)[2]


def ending(process):
    output, errors = process.communicate(timeout=TIMEOUT)
    assert "Traceback" not in errors
    return process.returncode, output, errors


@needs_gdb
def test_a_c_program_has_breakpoints_frames_variables_and_watchpoints():
    with running(BLOCKS) as (process, port):
        text = gdb(
            port,
            "break main; continue; next; next; print job; set var job.scale = 0; delete; "
            "break square if x == 5 && blockIdx.x == 2; continue; backtrace 2; up; print threadIdx.x; "
            "delete; finish; watch sums[1]; continue; delete; continue",
        )
        assert_in_order(
            text, '"core 0, warp 0, lane 0" hit Breakpoint 1, main () at', "{scale = 16, tag = 97 'a'",
            '"thread 5 of block 2" hit Breakpoint 2, square (x=5)', "in kernel (argument=0x", "blocks.c:12",
            "$2 = 5", '"thread 0 of block 1" hit Hardware watchpoint 3', "Old value = 0", "New value = 1240",
            "exited with code 03",
        )  # fmt: skip
        assert ending(process)[:2] == (3, "1240 1.500000\n")


@needs_gdb
def test_a_host_program_s_kernels_reach_gdb_one_after_another():
    with waiting(sys.executable, HERE / "host.py", variables=exports(DEFAULT, "--gdb=0")) as (process, port):
        text = gdb(
            port,
            "tbreak fill; continue; next; print count; break program.cl:8 if me == 77; continue; step; next; "
            "print result; finish; next; next; next; print part[254]@2; print in[3]; "
            "info threads; delete; continue",
        )
        assert_in_order(
            text, "fill (out=0x", "out[i] = count - i;", "$1 = 512", "executing new program",
            '"work-item 77 (local id 77 in group 0)" hit Breakpoint 2', "twice (value=435)", "$2 = 870",
            "barrier(CLK_LOCAL_MEM_FENCE);", "if (me < half_size)", "= {516, 514}", "= 509",
            '"work-item 255 (local id 255 in group 0)"', "exited normally",
        )  # fmt: skip
        assert ending(process)[:2] == (0, "196864 65792\n")


@needs_gdb
def test_a_cuda_kernel_has_its_names_and_coordinates(tmp_path):
    assert building.nvcc(building.PROGRAMS / "sums.cu", "-o", tmp_path / "sums").returncode == 0
    with waiting(tmp_path / "sums", variables=exports(DEFAULT, "--gdb=0")) as (process, port):
        text = gdb(
            port,
            "tbreak tree if threadIdx.x == 77 && blockIdx.x == 1; continue; next 3; print parts[me]; "
            "print blockDim; print gridDim.x; tbreak warp_sum if threadIdx.x == 3; continue; backtrace 2; "
            "print threadIdx; thread 6; print threadIdx.x; continue",
        )
        assert_in_order(
            text, "tree (terms=0x", "$1 = 78", "$2 = {x = 256, y = 1, z = 1}", "$3 = 32",
            "warp_sum (value=", "two_levels (terms=", "$4 = {x = 3, y = 0, z = 0}", "$5 = 5",
            "exited normally",
        )  # fmt: skip
        assert ending(process)[:2] == (0, "128 of 128 as expected\n")


@needs_gdb
def test_a_finding_stops_at_its_instruction():
    with running(BLOCKS, "-DRACE", "--sanitize") as (process, port):
        text = gdb(port, "continue; print me; detach")
        assert_in_order(text, "Data race on", "SIGABRT", "in kernel (argument=", "blocks.c:12", "$1 = 8")
        status, _, errors = ending(process)
        assert status == 125 and "Data race on" in errors


@needs_gdb
def test_a_fault_stops_at_its_instruction_and_then_ends_the_run():
    with running(PROGRAMS / "null_pointer.c") as (process, port):
        text = gdb(port, "continue; x/i $pc; continue")
        assert_in_order(text, "null access", "SIGSEGV", "null_pointer.c:", "=> 0x", "exited with code 0175")
        assert ending(process)[0] == 125


@needs_gdb
def test_a_matrix_instruction_can_be_stepped_and_a_divided_quad_stops_at_it():
    with running(HERE / "matrix.S", "--set=matrix_unit=true") as (process, port):
        text = gdb(port, "tbreak product; continue; stepi; print $fa0; continue; continue")
        assert_in_order(text, "breakpoint 1", "$1 = 10", "divided quad", "SIGILL", "0x80000028")
        assert ending(process)[0] == 125


@needs_gdb
def test_a_kernel_that_multiplies_tiles_shows_its_sums():
    with waiting(sys.executable, HERE / "tiles.py") as (process, port):
        text = gdb(port, "tbreak program.cl:4; continue; print sum; continue")
        assert_in_order(text, "$1 = 14", "exited normally")
        assert ending(process)[:2] == (0, "14.0 38.0 38.0 126.0\n")


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=TIMEOUT)

    def ask(self, text):
        self.socket.sendall(b"$%b#%02x" % (text, sum(text) % 256))
        return self.reply()

    def reply(self):
        received = b""
        while not (match := re.search(rb"\$(.*)#..", received, re.DOTALL)):
            received += (data := self.socket.recv(1 << 16))
            assert data
        return match[1]


def test_malformed_packets_get_errors_and_a_dropped_connection_lets_the_program_finish():
    with running(BLOCKS) as (process, port):
        client = Client(port)
        client.socket.sendall(b"$g#00")
        assert client.socket.recv(1) == b"-"
        for packet in (
            b"m", b"mxyz,4", b"m-4,4", b"m100000000,4", b"M0,4:zz", b"P99=00000000", b"P20=00000000",
            b"Hgffff", b"Z9,0,4", b"Z0,0", b"vCont;", b"vCont;x", b"vCont;s:p1.ffff", b"qXfer:",
            b"qXfer:x:read::0,1", b"\xff\xfe",
        ):  # fmt: skip
            assert client.ask(packet) == b"E01", packet
        assert client.ask(b"vFile:open:2f,0,0") == b""
        assert len(client.ask(b"mfffffffc,ffffffff")) == 8
        client.socket.sendall(b"$m80000000,")
        client.socket.close()
        status, output, errors = ending(process)
        assert (status, output) == (3, "1240 1.500000\n") and "Going on without GDB" in errors


def test_an_endless_program_can_be_interrupted_and_killed(tmp_path):
    (tmp_path / "endless.S").write_text("_start: j _start\n")
    with running(tmp_path / "endless.S") as (process, port):
        client = Client(port)
        client.socket.sendall(b"$c#63\x03")
        assert client.reply().startswith(b"T02")
        assert client.ask(b"vKill;1") == b"OK"
        assert ending(process)[0] == 137


def test_ctrl_c_ends_the_wait_for_gdb():
    with running(BLOCKS) as (process, _):
        process.send_signal(signal.SIGINT)
        assert ending(process)[0] in (130, -signal.SIGINT)


def test_a_port_in_use_a_bad_one_and_another_backend_are_refused(capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, reason in (
            ([f"--gdb={taken.getsockname()[1]}"], "it is in use"),
            (["--gdb=70000"], "from 0 to 65,535"),
            (["--gdb=0", "--backend=verilator"], "needs the model backend"),
        ):
            assert main(["run", str(BLOCKS), *words]) == 2
            assert reason in capfd.readouterr().err
