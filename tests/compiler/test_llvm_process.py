"""The helper that runs calls which use libLLVM."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.host.support import survivors
from vortex_hdl.compiler.llvm.process import run_with_llvm
from vortex_hdl.config import Config
from vortex_hdl.errors import CompileError, InputError


def test_each_call_has_a_new_process_from_one_helper():
    assert run_with_llvm(os.getpid) != run_with_llvm(os.getpid)
    assert run_with_llvm(os.getppid) == run_with_llvm(os.getppid) != os.getpid()


def test_a_call_sees_the_environment_as_it_now_is(monkeypatch):
    assert run_with_llvm(os.getenv, "VORTEX_HDL_PROBE") is None
    monkeypatch.setenv("VORTEX_HDL_PROBE", "set")
    assert run_with_llvm(os.getenv, "VORTEX_HDL_PROBE") == "set"


def test_errors_and_crashes_reach_the_caller_and_the_next_call_works():
    with pytest.raises(InputError, match="warps"):
        run_with_llvm(Config, warps=0)
    with pytest.raises(CompileError, match=r"(?s)status 1 .*invalid literal"):
        run_with_llvm(int, "x")
    with pytest.raises(CompileError, match="status -9"):
        run_with_llvm(signal.raise_signal, signal.SIGKILL)
    assert run_with_llvm(os.write, 1, b"noise") == 5


def test_a_helper_that_was_killed_is_replaced():
    helper = psutil.Process(run_with_llvm(os.getppid))
    helper.kill()
    assert not survivors([helper], 10)
    assert run_with_llvm(os.getppid) != helper.pid


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda number: run_with_llvm(abs, -number), range(8))) == list(range(8))
