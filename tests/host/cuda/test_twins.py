"""A CUDA kernel costs about what its OpenCL twin does. With -s, this prints the cycles of both."""

import numpy as np
import pytest

from tests.host.cuda.building import PROGRAMS, nvcc
from tests.support import DEFAULT
from vortex_hdl import Device
from vortex_hdl.bench.apps import _cases
from vortex_hdl.bench.data import KERNELS
from vortex_hdl.compiler import cuda, opencl


def cycles_of(device, binary, kernel, case):
    output = np.zeros(case.expected.shape, np.float32 if case.expected.dtype.kind == "f" else np.int32)
    addresses = [device.launcher.heap.allocate(each.nbytes) for each in (*case.inputs, output)]
    for address, array in zip(addresses, (*case.inputs, output), strict=True):
        device.write(address, array)
    arguments = [*addresses, *(np.int32(each).tobytes() for each in case.scalars)]
    cycles = device.launcher.start(binary, kernel, case.global_size, case.local_size, arguments).wait().cycles
    result = np.frombuffer(device.read(addresses[-1], output.nbytes), output.dtype)
    np.testing.assert_allclose(result, case.expected.ravel(), rtol=1e-4, atol=1e-3, err_msg=kernel)
    for address in addresses:
        device.launcher.heap.free(address)
    return cycles


@pytest.mark.soak
def test_each_takes_at_most_a_tenth_more(tmp_path):
    assert nvcc("-c", PROGRAMS / "apps.cu", "-o", tmp_path / "apps.o").returncode == 0
    ours = cuda.link(cuda.Unit.all_in((tmp_path / "apps.o").read_bytes())).binary
    twins, ratios = opencl.build((KERNELS / "apps.cl").read_text()), {}
    with Device(DEFAULT) as device:
        for kernel, case in _cases(1).items():
            cycles = [cycles_of(device, binary, kernel, case) for binary in (ours, twins)]
            ratios[kernel] = cycles[0] / cycles[1]
            print(f"{kernel:10} {cycles[0]:9,} {cycles[1]:9,} {ratios[kernel]:.2f}")
    assert max(ratios.values()) <= 1.1, ratios
