"""Programs that unmodified DPC++ builds. `make test-sycl` runs these, and installs it."""

import functools
import re

import pytest

from tests.host.support import PROGRAMS, exports, run_host
from tests.support import DEFAULT, MULTICORE, ROOT, VORTEX, WIDE, shared_program
from vortex_hdl.tools import sycl

pytestmark = pytest.mark.sycl


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    sycl.install()
    exports.cache_clear()

    @functools.cache
    def build(source):
        directory = tmp_path_factory.mktemp(source.stem)
        result = run_host(["icpx", "-fsycl", source], exports(DEFAULT), cwd=directory)
        assert result.returncode == 0, result.stderr
        return directory / "a.out"

    return build


@pytest.mark.parametrize("config", [VORTEX, DEFAULT, WIDE], ids=["4x4", "8x8", "2x16"])
def test_the_shuffles_of_dpcpps_own_test_pass(built, config):
    result = run_host([built(shared_program("sycl/main.cpp"))], exports(config))
    assert result.stdout == f"Vortex 1x{config.warps}x{config.threads} (verilator)\nTest passed.\n", (
        result.stderr
    )


@pytest.mark.parametrize("config", [DEFAULT, MULTICORE], ids=["one core", "four cores"])
def test_accessors_groups_atomics_math_and_unified_memory(built, config):
    result = run_host([built(PROGRAMS / "sycl_features.cpp")], exports(config))
    assert re.fullmatch(r"(\d+) of \1 as expected\n", result.stdout), result.stdout + result.stderr


def test_the_example_runs(built):
    result = run_host([built(ROOT / "examples/sycl/matmul.cpp")], exports(DEFAULT))
    assert result.stdout == "Vortex 1x8x8 (verilator): 576 of 576 right\n", result.stderr
