import pytest

from tests.support import MATRIX, TINY
from vortex_hdl import Device
from vortex_hdl.bench import suite
from vortex_hdl.bench.matrix import Product
from vortex_hdl.cli import bench, parse


@pytest.mark.parametrize(("kernel", "most"), [("hgemm128", 112_000), ("igemm128", 62_000)])
def test_a_product_is_right_and_quick_on_one_core(kernel, most):
    measurement = suite.measure(suite.Row(kernel, MATRIX, suite.MemoryTiming(20)))
    assert measurement.failure is None
    assert measurement.result.cycles <= most


@pytest.mark.parametrize("floats", [True, False])
def test_the_same_kernel_runs_on_the_smallest_preset(floats):
    with Device(TINY, "model") as device:
        assert Product(floats, size=64).run(device)[1]


@pytest.mark.parametrize(
    ("words", "units"),
    [
        ("vecadd hgemm128", [False, False, True, True]), ("hgemm128 --set matrix_unit=false", [False, False]),
        ("hgemm128 --preset default", [False]), ("matrix --threads 8 --set matrix_unit=true", [True, True]),
    ],
)  # fmt: skip
def test_the_group_has_the_unit_unless_hardware_is_named(words, units):
    rows = bench._rows(parse(["bench", *words.split(), "--memory-latency", "20"]))
    assert [row.config.matrix_unit for row in rows] == units
