"""What SYCL needs of the driver. Clang makes the modules, so that these tests need no SYCL compiler."""

import re

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

from tests.host.support import PROGRAMS, compile_host, exports, run_host
from tests.support import TINY
from vortex_hdl.tools.toolsets import LLVM


def module_of(source, bits, directory):
    output = directory / "module.spv"
    LLVM.run("clang", [f"--target=spirv{bits}v1.4", "-cl-std=CL2.0", "-O0", "-c", source, "-o", output])
    return output


def module_of_text(text, bits, directory):
    (directory / "kernel.cl").write_text(text)
    return module_of(directory / "kernel.cl", bits, directory).read_bytes()


def run_module(queue, module):
    x = cl.array.to_device(queue, np.arange(20, dtype=np.int32))
    cl.Program(queue.context, module).build().square(queue, x.shape, None, x.data)
    return x.get().tolist()


@pytest.mark.parametrize("bits", [32, 64])
def test_a_module_runs(host, tmp_path, bits):
    source = "kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }"
    assert host.call(run_module, module_of_text(source, bits, tmp_path)) == [n * n for n in range(20)]


def test_the_log_names_a_capability_that_the_device_lacks(host, tmp_path):
    module = module_of_text("kernel void square(global double *x) { *x *= *x; }", 64, tmp_path)
    with pytest.raises(AssertionError, match=r"(?s)BUILD_PROGRAM_FAILURE.*needs Float64"):
        host.call(run_module, module)


def test_unified_memory_specialization_and_damaged_modules(tmp_path):
    program = compile_host(PROGRAMS / "unified_memory.c", tmp_path / "unified", "OpenCL", exports(TINY))
    result = run_host([program, module_of(PROGRAMS / "unified_memory.cl", 64, tmp_path)], exports(TINY))
    assert re.fullmatch(r"(\d+) of \1 as expected\n", result.stdout), result.stdout + result.stderr
    assert "internal" not in result.stderr
