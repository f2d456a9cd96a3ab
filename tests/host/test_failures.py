"""Failed kernels, dead simulators and killed hosts: an error code, and no process left."""

import os
import subprocess
from contextlib import contextmanager

import numpy as np
import psutil
import pyopencl as cl
import pyopencl.array
import pytest

from tests.host.support import (
    PROGRAMS,
    PythonHost,
    compile_host,
    exports,
    hosted,
    run_host,
    survivors,
)
from tests.support import TINY

STORE = "kernel void store(global int *x, int index) { x[index] = 7; }"
OUT_OF_RESOURCES = -5


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    return compile_host(
        PROGRAMS / "endless.c", tmp_path_factory.mktemp("c") / "endless", "OpenCL", exports(TINY)
    )


@contextmanager
def running(endless, mode):
    """Yields the host, its server and its simulator, once the kernel has printed."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([endless, mode], env=os.environ | exports(TINY), text=True, **pipes) as host:
        try:
            assert host.stdout.readline() == "running\n"
            (server,) = (child for child in psutil.Process(host.pid).children() if child.children())
            (simulator,) = (child for child in server.children() if "python" not in child.name())
            yield host, server, simulator
        finally:
            host.kill()


@pytest.mark.parametrize("call", ["finish", "wait", "read"])
@hosted
def test_a_fault_fails_the_next_blocking_call_and_the_queue_then_works(queue, call):
    store = cl.Program(queue.context, STORE).build().store
    x = cl.array.to_device(queue, np.zeros(2, np.int32))
    event = store(queue, (1,), None, None, np.int32(0))
    store(queue, (1,), None, x.data, np.int32(0))
    later = cl.enqueue_marker(queue)
    with pytest.raises(cl.Error):
        {"finish": queue.finish, "wait": later.wait, "read": x.get}[call]()
    assert event.command_execution_status == OUT_OF_RESOURCES
    store(queue, (1,), None, x.data, np.int32(1))
    assert list(x.get()) == [0, 7]


def store_past_the_end(queue):
    x = cl.array.empty(queue, 4, np.int32)
    with pytest.raises(cl.Error):
        cl.Program(queue.context, STORE).build().store(queue, (1,), None, x.data, np.int32(4)).wait()


def test_check_names_the_buffer_that_a_kernel_overruns(tmp_path, capfd):
    with PythonHost(exports(TINY, "--check"), tmp_path) as host:
        host.call(store_past_the_end)
    assert "argument 0" in capfd.readouterr().err


def test_the_cycle_limit_ends_a_launch_and_explains_it(endless):
    result = run_host([endless, "wait"], exports(TINY, "--max-cycles=20000"))
    assert result.stdout == f"running\nfinish {OUT_OF_RESOURCES}\nread 0\nrunning\nfinish 0\nread 0\n"
    assert "cycle limit of 20000" in result.stderr


@pytest.mark.parametrize("victim", ["server", "simulator"])
def test_a_killed_process_fails_its_context_and_a_new_context_works(endless, victim):
    with running(endless, "wait") as (host, server, simulator):
        {"server": server, "simulator": simulator}[victim].kill()
        output, errors = host.communicate(timeout=100)
    assert output == f"finish {OUT_OF_RESOURCES}\nread {OUT_OF_RESOURCES}\nrunning\nfinish 0\nread 0\n"
    assert "died" in errors and "Traceback" not in errors
    assert host.returncode == 0
    assert not survivors([server, simulator], seconds=10)


def test_a_host_that_exits_during_a_kernel_takes_its_processes_with_it(endless):
    with running(endless, "exit") as (host, *processes):
        assert host.communicate(timeout=100) == ("", "")
        assert host.returncode == 0
        assert not survivors(processes)


@pytest.mark.parametrize("mode", ["wait", "fork"])
def test_a_killed_host_leaves_no_process(endless, mode):
    with running(endless, mode) as (host, *processes):
        host.kill()
        assert not survivors(processes, seconds=10)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("VORTEX_HDL_PYTHON", "/no/python", "Cannot start /no/python"),
        ("VORTEX_HDL_DEVICE", "{", "vortex-hdl env"),
    ],
)
def test_a_broken_environment_has_no_device_and_says_why(endless, variable, value, message):
    result = run_host([endless, "wait"], exports(TINY) | {variable: value})
    assert result.returncode > 0
    assert message in result.stderr and "Traceback" not in result.stderr


def store_in_a_new_context():
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
    x = cl.array.empty(queue, 1, np.int32)
    cl.Program(queue.context, STORE).build().store(queue, (1,), None, x.data, np.int32(0))
    return x.get()[0]


@hosted
def test_a_forked_child_gets_a_gpu_of_its_own_and_spares_its_parents(queue):
    x = cl.array.to_device(queue, np.array([5], np.int32))
    if not (child := os.fork()):
        try:
            with pytest.raises(cl.Error, match="OUT_OF_RESOURCES"):
                cl.Buffer(queue.context, 0, 4)
            os._exit(store_in_a_new_context())
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert x.get()[0] == 5
