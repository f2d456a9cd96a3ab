"""OpenCL C as people write it for other drivers."""

import numpy as np
import pytest

from vortex_hdl.compiler import opencl

OWN_MEMCPY = """
typedef struct { uint w[40]; } Block;
__attribute__((noinline)) void memcpy(uint *to, const uint *from, uint words) {
    while (words--) *to++ = 1 + *from++;
}
kernel void memset(global uint *x) {
    Block a = {{0}}, b;
    a.w[x[1]] = 7;
    b = a;
    b.w[x[2]] = 5;
    a.w[x[3]] = 9;
    memcpy(a.w, b.w, x[3]);
    x[get_global_id(0)] = a.w[get_global_id(0)];
}"""


def launched(device, source, name="k", options=""):
    x = np.arange(4, dtype=np.uint32)
    device.launch(source, name, 4, 4, x, options=options)
    return x.tolist()


def test_a_program_s_names_capture_no_call_of_the_compiler_s(device):
    assert launched(device, OWN_MEMCPY, "memset") == [1, 8, 6, 9]


@pytest.mark.parametrize(
    ("body", "options", "expected"),
    [
        (
            "local int größe[4]; größe[i] = i; barrier(CLK_LOCAL_MEM_FENCE); x[i] = größe[3 - i];",
            "",
            [3, 2, 1, 0],
        ),
        ("global uint4 *v = x; x[i] = v->w;", "", [3] * 4),
        ('float f; __asm__("fadd.s %0, %1, %1" : "=f"(f) : "f"((float)i)); x[i] = f;', "", [0, 2, 4, 6]),
        ("x[i] = V + W;", "-DV='1' -D \"W=1 + 2\"", [52] * 4),
        ("x[i] = V;", "-DV='\\n'", [10] * 4),
        ("x[i] = get_enqueued_num_sub_groups();", "-Werror", [1] * 4),
        (
            "\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\nx[i] = sub_group_reduce_add(i);",
            "-Werror",
            [6] * 4,
        ),
    ],
)
def test_ordinary_source_builds_and_runs(device, body, options, expected):
    source = f"kernel void k(global uint *x) {{ int i = get_global_id(0); {body} }}"
    assert launched(device, source, options=options) == expected


def test_incompatible_pointers_are_a_warning():
    assert (
        "warning: incompatible pointer"
        in opencl.build("kernel void k(global float *p) { global float4 *v = p; }").log
    )


@pytest.mark.parametrize("options", ["-g", "-cl-opt-disable", "-g -cl-opt-disable"])
@pytest.mark.parametrize("size", [4, 100])
def test_options_for_debugging_change_no_result(device, options, size):
    source = """
        inline int other(local int *t) {
            barrier(CLK_LOCAL_MEM_FENCE);
            return t[get_local_size(0) - 1 - get_local_id(0)];
        }
        kernel void k(global int *x) {
            local int t[100];
            int i = get_local_id(0);
            t[i] = x[i];
            x[i] = other(t) + i;
        }
    """
    x = np.arange(size, dtype=np.int32) * 2
    device.launch(source, "k", size, size, x, options=options)
    assert x.tolist() == [2 * (size - 1 - i) + i for i in range(size)]
