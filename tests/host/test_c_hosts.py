"""Programs in C that reach the driver through the standard loader."""

import re

import pytest

from tests.host.support import CLINFO, PROGRAMS, compile_host, exports, run_host
from tests.support import MULTICORE, ROOT, TINY
from vortex_hdl import Config


@pytest.mark.parametrize(("config", "shape"), [(TINY, "1x2x2"), (MULTICORE, "4x2x2")])
def test_the_example_runs(tmp_path, config, shape):
    program = compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", exports(config))
    result = run_host([program], exports(config))
    assert re.fullmatch(rf"Vortex {shape} \(verilator\): 1000 of 1000 right, in [1-9]\d+ ns\n", result.stdout)
    assert result.returncode == 0


@pytest.mark.parametrize("source", ["opencl_errors.c", "image_errors.c"])
def test_bad_calls_return_the_specified_codes(tmp_path, source):
    program = compile_host(PROGRAMS / source, tmp_path / "errors", "OpenCL", exports(TINY))
    result = run_host([program], exports(TINY))
    assert re.fullmatch(r"(\d+) of \1 as expected\n", result.stdout), result.stdout
    assert "internal" not in result.stderr


def test_clinfo_runs_clean_and_builds_no_simulator():
    config = Config(cores=32, warps=64, threads=32, local_memory_bytes=8192)
    result = run_host([CLINFO.directory() / "clinfo"], exports(config))
    assert result.returncode == 0
    assert "simulator" not in result.stderr and "vortex-hdl:" not in result.stderr
    assert not re.search(r"<.*(error|mismatch).*>", result.stdout)
    facts = dict(re.findall(r"^ +(\S.*?)  +(\S.*)$", result.stdout, re.MULTILINE))
    assert facts["Platform Name"] == "Vortex HDL"
    assert facts["Device Name"] == "Vortex 32x64x32 (verilator)"
    assert facts["Device Version"].startswith("OpenCL 3.0 ")
    assert facts["Max compute units"] == "32"
    assert facts["Preferred work group size multiple (kernel)"] == "32"
    assert facts["Local memory size"].startswith("8192 ")
    assert facts["Image support"] == "Yes"
    assert facts["Double-precision Floating-point support"] == "(cl_khr_fp64)"
    extensions = set(facts["Device Extensions"].split())
    assert {"cl_khr_subgroups", "cl_khr_subgroup_shuffle"} <= extensions
    assert set(facts["Platform Extensions"].split()) == extensions | {"cl_khr_icd"}


def test_threads_may_share_every_object(tmp_path):
    program = compile_host(PROGRAMS / "threads.c", tmp_path / "threads", "OpenCL", exports(TINY))
    assert run_host([program], exports(TINY)).stdout == "120 right, 120 callbacks, 120 destructors\n"
