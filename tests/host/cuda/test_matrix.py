import json

import pytest

from tests.host.cuda.building import MODEL, assert_all_as_expected, nvcc, run
from tests.support import MATRIX, TINY


def test_tiles_and_dot_products_run_on_the_unit(built, tmp_path):
    stats = tmp_path / "stats.json"
    assert_all_as_expected(run(built("matrix.cu"), config=MATRIX, flags=[f"--stats={stats}"]))
    launches = json.loads(stats.read_text())["launches"]
    assert all(each["stall_matrix"] for each in launches if each["kernel"] != "bfloats")


def test_they_run_without_it(built):
    assert_all_as_expected(run(built("matrix.cu"), config=TINY, flags=[MODEL]))


@pytest.mark.soak
@pytest.mark.parametrize("threads", [4, 16, 32])
@pytest.mark.parametrize("flag", [MODEL, "--sanitize"])
def test_they_run_on_any_shape_and_raise_no_alarm(built, threads, flag):
    assert_all_as_expected(
        run(built("matrix.cu"), config=MATRIX.replace(warps=2, threads=threads), flags=[flag])
    )


def test_another_type_or_tile_is_a_build_error_that_lists_those_there_are(tmp_path):
    (tmp_path / "k.cu").write_text("""#include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void k() {
            fragment<matrix_a, 32, 8, 16, half, row_major> tall;
            fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> tf32;
            fragment<accumulator, 16, 16, 16, double> wide;
            fragment<matrix_a, 16, 16, 16, half, row_major> a;
            fragment<matrix_b, 16, 16, 16, half, row_major> b;
            fragment<accumulator, 16, 16, 16, int> c;
            mma_sync(c, a, b, c);
        }""")
    done = nvcc("-c", tmp_path / "k.cu", "-o", tmp_path / "k.o")
    errors = [line for line in done.stderr.splitlines() if "error: static assertion" in line]
    assert done.returncode and len(errors) == 4, done.stderr
    assert all("16 x 16 x 16 only: half into float or half, __nv_bfloat16" in line for line in errors)
