"""What SYCL needs of the driver. Clang makes the modules, so that these tests need no SYCL compiler."""

import re
import struct

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

from tests.host.support import PROGRAMS, compile_host, exports, module_of, module_of_text, run_host
from tests.support import TINY


def run_module(queue, module):
    x = cl.array.to_device(queue, np.arange(20, dtype=np.int32))
    cl.Program(queue.context, module).build().square(queue, x.shape, None, x.data)
    return x.get().tolist()


@pytest.mark.parametrize("bits", [32, 64])
def test_a_module_runs(host, tmp_path, bits):
    source = "kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }"
    assert host.call(run_module, module_of_text(source, bits, tmp_path)) == [n * n for n in range(20)]


def test_the_log_names_a_capability_that_the_device_lacks(host, tmp_path):
    module = module_of_text("kernel void square(global int *x) { *x *= *x; }", 64, tmp_path)
    # OpCapability Pipes, after the header.
    module = module[:20] + struct.pack("<HHI", 17, 2, 17) + module[20:]
    with pytest.raises(AssertionError, match=r"(?s)BUILD_PROGRAM_FAILURE.*needs Pipes"):
        host.call(run_module, module)


@pytest.mark.parametrize("name", ["unified_memory", "linked_list"])
def test_a_host_uses_unified_memory_as_a_sycl_runtime_does(tmp_path, name):
    program = compile_host(PROGRAMS / f"{name}.c", tmp_path / name, "OpenCL", exports(TINY))
    result = run_host([program, module_of(PROGRAMS / f"{name}.cl", 64, tmp_path)], exports(TINY))
    assert re.fullmatch(r"(\d+) of \1 as expected\n", result.stdout), result.stdout + result.stderr
    assert "internal" not in result.stderr
