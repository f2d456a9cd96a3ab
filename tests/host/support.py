"""Runs host programs as users do: in a process of their own, in the environment that `env` prints."""

import dataclasses
import functools
import inspect
import multiprocessing
import os
import shlex
import subprocess
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import psutil

from vortex_hdl.tools.cache import home
from vortex_hdl.tools.toolsets import LLVM, Toolset

PROGRAMS = Path(__file__).parent / "programs"
VORTEX_HDL = Path(sys.executable).with_name("vortex-hdl")
#: Long enough to build a simulator on a busy machine. Only a hang reaches it.
TIMEOUT = 900

CLINFO = Toolset("clinfo", "3.0", ("clinfo >=3.0",), ("clinfo",))
POCL = Toolset("pocl", "7.1", ("pocl-cpu ==7.1",), ("poclcc",))


@functools.cache
def exports(config, *flags):
    fields = dataclasses.asdict(config) if config else {}
    settings = [f"--set={name}={value}" for name, value in fields.items()]
    output = subprocess.run(
        [VORTEX_HDL, "env", *settings, *flags], stdout=subprocess.PIPE, text=True, check=True
    )
    return dict(word.split("=", 1) for word in shlex.split(output.stdout) if word != "export")


def run_host(command, variables, **options):
    return subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=TIMEOUT, **options
    )


def compile_host(source, output, library, variables):
    """Uses the system's compiler, with nothing but the library's name to go by."""
    compiler = "cc" if source.suffix == ".c" else "c++"
    result = run_host(
        [compiler, "-Wall", "-Werror", source, "-o", output, f"-l{library}", "-pthread"], variables
    )
    assert result.returncode == 0, result.stderr
    return output


def module_of(source, bits, directory):
    output = directory / "module.spv"
    LLVM.run("clang", [f"--target=spirv{bits}v1.4", "-cl-std=CL2.0", "-O0", "-c", source, "-o", output])
    return output


def module_of_text(text, bits, directory):
    (directory / "kernel.cl").write_text(text)
    return module_of(directory / "kernel.cl", bits, directory).read_bytes()


def survivors(processes, seconds=0):
    """Those that still run after at most `seconds`. An orphan that nobody has reaped has ended."""
    deadline = time.monotonic() + seconds
    while (alive := list(filter(_runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return alive


def _runs(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class PythonHost:
    """A Python process that uses pyopencl. A loader reads its environment once, so pytest's cannot."""

    def __init__(self, variables, scratch):
        caches = {"XDG_CACHE_HOME": str(scratch), "VORTEX_HDL_HOME": str(home())}
        self._pool = ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), initializer=_enter, initargs=(variables | caches,)
        )
        self._pid = self._pool.submit(os.getpid).result()

    def call(self, function, *arguments, **keywords):
        """Calls a module's function there, with a command queue before the other arguments."""
        task = self._pool.submit(_call, function.__module__, function.__name__, arguments, keywords)
        try:
            return task.result(TIMEOUT)
        except TimeoutError:
            os.kill(self._pid, 9)
            raise

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._pool.shutdown()


def hosted(test):
    """Runs a test in the `host` fixture's process. Its first parameter is a queue in a new context."""

    @functools.wraps(test)
    def wrapper(host, **parameters):
        host.call(test, **parameters)

    _, *others = inspect.signature(test).parameters.values()
    first = inspect.Parameter("host", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    wrapper.__signature__ = inspect.Signature([first, *others])
    return wrapper


def _enter(variables):
    os.environ.update(variables)


def _call(module, name, arguments, keywords):
    import pyopencl as cl

    function = inspect.unwrap(getattr(import_module(module), name))
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    try:
        return function(queue, *arguments, **keywords)
    except BaseException:
        # pyopencl's and pytest's exceptions cannot be pickled.
        raise AssertionError(traceback.format_exc()) from None
