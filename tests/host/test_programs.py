"""Building programs and asking about kernels, through pyopencl."""

import os

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

from tests.host.support import hosted

TWO_KERNELS = """
kernel void twice(global int *x) { *x *= 2; }
kernel void add(global int *x) { *x += AMOUNT; }
"""


def result_of(queue, kernel, start=3):
    x = cl.array.to_device(queue, np.array([start], np.int32))
    kernel(queue, (1,), None, x.data)
    return x.get()[0]


@hosted
def test_a_binary_runs_in_another_context(queue):
    built = cl.Program(queue.context, TWO_KERNELS).build("-D AMOUNT=5 -cl-std=CL3.0")
    other = cl.CommandQueue(cl.Context([queue.device]))
    program = cl.Program(other.context, [queue.device], built.binaries).build()
    assert program.kernel_names == "twice;add"
    assert [result_of(other, kernel) for kernel in program.all_kernels()] == [6, 8]


@hosted
def test_a_damaged_binary_is_refused(queue):
    (binary,) = cl.Program(queue.context, TWO_KERNELS).build("-D AMOUNT=5 -cl-std=CL3.0").binaries
    for damaged in binary[:-1], binary[:40], b"\x7fELF" + bytes(100):
        with pytest.raises(cl.Error, match="INVALID_BINARY"):
            cl.Program(queue.context, [queue.device], [damaged])


@hosted
def test_objects_link_through_a_library_with_embedded_headers(queue):
    context = queue.context
    header = [("maths/square.h", cl.Program(context, "int square(int x);"))]
    square = cl.Program(context, "int square(int x) { return x * x; }").compile()
    user = cl.Program(context, '#include "maths/square.h"\nkernel void f(global int *x) { *x = square(*x); }')
    user.compile(headers=header)
    library = cl.link_program(context, [square], "-create-library")
    kind = library.get_build_info(queue.device, cl.program_build_info.BINARY_TYPE)
    assert kind == cl.program_binary_type.LIBRARY
    assert result_of(queue, cl.link_program(context, [user, library]).f, 7) == 49
    with pytest.raises(cl.Error, match="LINK_PROGRAM_FAILURE"):
        cl.link_program(context, [user])


@hosted
def test_a_relative_include_path_follows_the_hosts_directory(queue, tmp_path):
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers" / "amount.h").write_text("#define AMOUNT 40\n")
    before = os.getcwd()
    os.chdir(tmp_path)
    try:
        program = cl.Program(queue.context, '#include "amount.h"' + TWO_KERNELS).build("-I headers")
    finally:
        os.chdir(before)
    assert result_of(queue, program.add) == 43


@hosted
def test_the_log_names_the_line_of_an_error(queue):
    with pytest.raises(cl.RuntimeError, match=r"(?s)BUILD_PROGRAM_FAILURE.*:3:\d+.*AMOUNT"):
        cl.Program(queue.context, TWO_KERNELS).build()


@hosted
def test_a_kernel_describes_its_arguments_and_its_groups(queue):
    source = """
    __attribute__((reqd_work_group_size(10, 2, 1)))
    kernel void f(global const float *restrict in, local int *scratch, constant char *table, ulong2 pair) {
        volatile local int own[25];
        own[get_local_id(0)] = scratch[0];
    }"""
    kernel = cl.Program(queue.context, source).build("-cl-kernel-arg-info").f
    info, space = cl.kernel_arg_info, cl.kernel_arg_address_qualifier
    fields = info.NAME, info.TYPE_NAME, info.ADDRESS_QUALIFIER
    assert [[kernel.get_arg_info(index, field) for field in fields] for index in range(kernel.num_args)] == [
        ["in", "float*", space.GLOBAL], ["scratch", "int*", space.LOCAL], ["table", "char*", space.CONSTANT],
        ["pair", "ulong2", space.PRIVATE],
    ]  # fmt: skip
    qualifier = cl.kernel_arg_type_qualifier
    assert kernel.get_arg_info(0, info.TYPE_QUALIFIER) == qualifier.CONST | qualifier.RESTRICT
    assert "reqd_work_group_size(10,2,1)" in kernel.attributes

    def group_info(name):
        # pyopencl remembers a kernel's answers.
        return kernel.clone().get_work_group_info(getattr(cl.kernel_work_group_info, name), queue.device)

    assert group_info("COMPILE_WORK_GROUP_SIZE") == [10, 2, 1]
    assert 100 <= group_info("LOCAL_MEM_SIZE") <= 128
    kernel.set_arg(1, cl.LocalMemory(1024))
    assert 1124 <= group_info("LOCAL_MEM_SIZE") <= 1152


@pytest.mark.parametrize("group", [(3, 1), (10, 2)])
@hosted
def test_the_host_and_the_kernel_agree_on_sub_groups(queue, group):
    source = "kernel void f(global uint *x) { x[0] = get_max_sub_group_size(); x[1] = get_num_sub_groups(); }"
    kernel = cl.Program(queue.context, source).build("-cl-std=CL3.0").f
    out = cl.array.empty(queue, 2, np.uint32)
    kernel(queue, group, group, out.data)
    names = (
        cl.kernel_sub_group_info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
        cl.kernel_sub_group_info.SUB_GROUP_COUNT_FOR_NDRANGE,
    )
    assert [kernel.get_sub_group_info(queue.device, name, group) for name in names] == list(out.get())


@hosted
def test_a_kernel_can_use_the_limits_that_the_device_reports(queue):
    source = """
    kernel void f(global uint *out, local uint *all, uint words, global int *absent) {
        uint id = get_local_id(0), size = get_local_size(0);
        for (uint i = id; i < words; i += size) all[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!absent) out[id] = all[words - 1 - id] + get_global_id(0);
    }"""
    size, local_bytes = queue.device.max_work_group_size, queue.device.local_mem_size
    out = cl.array.empty(queue, size, np.uint32)
    arguments = out.data, cl.LocalMemory(local_bytes), np.uint32(local_bytes // 4), None
    cl.Program(queue.context, source).build().f(queue, (size,), (size,), *arguments, global_offset=(1,))
    assert size == 1024
    assert list(out.get()) == [local_bytes // 4] * size
