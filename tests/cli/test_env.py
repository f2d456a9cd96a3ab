import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.host.support import VORTEX_HDL, compile_host, exports, run_host
from tests.support import ROOT, TINY
from vortex_hdl.cli import main


def shell(script, **variables):
    environment = os.environ | {"PATH": f"{VORTEX_HDL.parent}{os.pathsep}{os.environ['PATH']}"} | variables
    return subprocess.run(
        ["sh", "-ec", script], env=environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def test_evaluating_twice_keeps_the_users_paths_as_text_and_ours_once():
    theirs = '/it\'s $(a) "`path`"; é'
    script = 'eval "$(vortex-hdl env)"; eval "$(vortex-hdl env --preset tiny)"; printf %s "$CPATH"'
    ours, *rest = shell(script, CPATH=theirs).split(os.pathsep)
    assert rest == [theirs]
    assert all(Path(ours, name).is_file() for name in ("vortex.h", "CL/cl.h", "CL/opencl.hpp"))


def test_slower_memory_reaches_the_host_program(tmp_path):
    program = compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", exports(TINY))
    usual, late, narrow = (
        int(re.search(r"in (\d+) ns", run_host([program], exports(TINY, *flags)).stdout)[1])
        for flags in ([], ["--memory-latency=200"], ["--memory-bandwidth=1"])
    )
    assert late > usual < narrow


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--warps 3", "power of two"),
        ("--memory-latency 0", "memory_latency"),
        ("--max-cycles 0", "max_cycles"),
        ("--backend model --check", "verilator"),
        ("--port x", "board"),
    ],
)
def test_a_bad_option_is_refused_at_once_and_exports_nothing(capfd, words, cause):
    assert main(["env", *words.split()]) == 2
    output, errors = capfd.readouterr()
    assert output == ""
    assert cause in errors
