"""OpenCL's interfaces to the matrix unit, which must give the same bits with it and without."""

import numpy as np
import pytest

from tests.matrix_reference import KINDS, SIGNS, aimed_quads
from tests.runtime.launch.sources import KERNELS
from tests.support import DEFAULT, MATRIX, TINY
from vortex_hdl import CompileError, Config, Device, HardwareFault, SanitizerError
from vortex_hdl.compiler.opencl import build

SOURCE = KERNELS / "matrix.cl"
TYPES = {"f16": "half float", "bf16": "vx_bf16 float", "i8": "char int", "u8": "uchar int"}
SHAPES = {
    "the unit": (MATRIX, "verilator"), "software": (DEFAULT, "model"),
    "too narrow for the unit": (TINY.replace(matrix_unit=True), "model"),
    "1x4": (Config(warps=1, threads=4, matrix_unit=True), "model"),
    "2x2x32": (Config(cores=2, warps=2, threads=32, matrix_unit=True), "model"),
}  # fmt: skip


@pytest.fixture(scope="module", params=SHAPES)
def gpu(request):
    config, backend = SHAPES[request.param]
    with Device(config, backend, check=backend == "verilator", max_cycles=50_000_000) as device:
        yield device


def options_for(kind):
    return "-DT={} -DSUM={}".format(*TYPES[kind].split())


def check_tiles(device, kind, quads, group=4):
    a, b, c, expected = np.array(quads, np.uint32).transpose(1, 0, 2)
    # From the lanes' order to that of memory.
    a, b, c = a[:, [0, 1, 3, 2]].ravel(), b[:, [0, 2, 3, 1]].ravel(), c.flatten()
    result = device.launch(SOURCE, "tiles", c.size, group, a, b, c, options=options_for(kind))
    assert c.tolist() == expected.ravel().tolist()
    return result


@pytest.mark.parametrize("kind", KINDS)
def test_a_sum_is_what_exact_arithmetic_gives(gpu, kind):
    check_tiles(gpu, kind, aimed_quads(kind, 100 if kind in SIGNS else 1500), group=100)


@pytest.mark.soak
@pytest.mark.parametrize("kind", ["f16", "bf16"])
def test_software_gives_many_more_sums_exactly(devices, kind):
    check_tiles(devices("32x2"), kind, aimed_quads(kind, 25_000, 1))


def test_one_binary_uses_the_unit_where_there_is_one():
    counts = []
    for config in MATRIX, DEFAULT:
        with Device(config, "model") as device:
            counts.append(check_tiles(device, "f16", aimed_quads("f16", 1500), group=120).thread_instructions)
    assert counts[1] - counts[0] > 100 * 4 * 1500


@pytest.mark.parametrize("group", [(8, 8), (2, 32), (16, 16)], ids=str)
def test_gathered_tiles_cross_barriers_calls_and_divergence(gpu, group):
    side = int(np.sqrt(np.prod(group)))
    a, b = np.random.default_rng(1).integers(-128, 128, (2, 3, side, side), np.int8)
    c, options = np.zeros(a.shape, np.int32), options_for("i8") + " -DSQUARES"
    gpu.launch(SOURCE, "squares", (3 * group[0], group[1]), group, a, b, c, side**2, side, options=options)
    a = a.transpose(0, 2, 1).astype(int)
    assert np.array_equal(c, a[..., :8] @ b[:, :8] + a @ b)


def test_lanes_that_run_ahead_of_a_waiting_loop_multiply_rightly(gpu):
    c = np.zeros(8, np.int32)
    a, turn = np.arange(8, dtype=np.int8), np.zeros(1, np.int32)
    gpu.launch(SOURCE, "waits", 8, 8, a, c, turn, options=options_for("i8") + " -DWAITS")
    assert c.tolist() == [140] * 8


SQUARE = """#include <vortex_matrix.h>
kernel void k(global const half *a, global float *c) {
    local uint unset[4];
    if (WHEN) c[get_global_id(0)] = vx_mma(vx_load_a(a, 4), vx_load_b(B, 4), 0.0f);
}"""


def square(device, items, when="1", b="a", elements=8):
    a, c = np.arange(elements, dtype=np.float16), np.zeros(items, np.float32)
    device.launch(SQUARE.replace("WHEN", when).replace("(B", f"({b}"), "k", items, items, a, c)
    return c.tolist()


def test_a_group_may_end_in_part_of_a_quad(gpu):
    assert square(gpu, 6) == [14, 38, 38, 126, 14, 38]


def test_a_quad_that_the_kernel_divides_is_a_fault_with_its_line():
    with Device(MATRIX, "model") as device, pytest.raises(HardwareFault, match=r"(?s)all or none.*:4"):
        square(device, 4, when="get_local_id(0)")


def test_the_profile_charges_the_wait_to_the_store_that_needs_the_sum():
    with Device(MATRIX, profile=True) as device:
        result = check_tiles(device, "i8", aimed_quads("i8", 100), group=100)
    waiting = [each for each in result.profile.instructions if each.counts["stall_matrix"]]
    assert waiting and all(each.text.startswith(("fsw", "fmv")) and each.line == 9 for each in waiting)
    assert sum(each.counts["stall_matrix"] for each in waiting) == result.counters["stall_matrix"]


def test_the_sanitizer_follows_tiles():
    with Device(MATRIX, sanitize=True) as device:
        assert square(device, 8) == [14, 38, 38, 126] * 2
        with pytest.raises(SanitizerError, match=r"Access outside argument 0 \(a\)"):
            square(device, 4, elements=6)
        with pytest.raises(SanitizerError, match="uninitialised value from the local variable unset"):
            square(device, 4, b="(local half *)unset")


@pytest.mark.parametrize(
    "call",
    [
        "vx_load_a((global float *)p, 4)", "vx_gather_b((global short *)p, 4, 1)",
        "vx_mma(vx_load_a(p, 8), vx_load_b((global uchar *)p, 8), 0)",
        "vx_mma(vx_load_a(p, 8), vx_load_b(p, 8), 0.0f)",
    ],
)  # fmt: skip
def test_another_type_is_a_build_error_that_lists_those_there_are(call):
    with pytest.raises(CompileError, match="half or bf16 into float, and of char or uchar into int"):
        build(f"#include <vortex_matrix.h>\nkernel void k(global char *p) {{ {call}; }}")


@pytest.mark.parametrize("version", ["CL1.2", "CL3.0"])
def test_the_integer_dot_products(gpu, version):
    words = (
        np.array([each[:3] for each in aimed_quads("i8", 100)], np.uint32).transpose(0, 2, 1).reshape(-1, 3)
    )
    words[::2, 2] = np.resize([0xFFFF_F000, 0x7FFF_F000, 0x8000_1000], 200)
    found = np.zeros((len(words), 4, 4), np.uint32)
    result = gpu.launch(
        KERNELS / "dot_products.cl",
        "dots",
        len(words),
        None,
        words.copy(),
        found,
        options=f"-cl-std={version}",
    )
    for index, (first, second) in enumerate(("BB", "bb", "Bb", "bB")):
        a, b, c = (column.copy() for column in words.T)
        sums = (a.view(first).astype(int) * b.view(second)).reshape(-1, 4).sum(1)
        kind = np.iinfo(np.int32 if index else np.uint32)
        saturated = np.clip(sums + c.view(kind.dtype), kind.min, kind.max)
        assert np.array_equal(found[:, index].T, np.array([sums, sums, saturated, saturated]) % 2**32)
    assert gpu.config != MATRIX or result.counters["stall_matrix"]
