import numpy as np
import pytest

from tests.runtime.launch.sources import RANGES
from vortex_hdl import InputError
from vortex_hdl.compiler.lowering import descriptor

OPTIONS = "-cl-std=CL3.0"


def launch(device, kernel, global_size, local_size, *arguments, **keywords):
    return device.launch(RANGES, kernel, global_size, local_size, *arguments, options=OPTIONS, **keywords)


@pytest.mark.parametrize("kernel", ["add_five", "count_in_groups"])
def test_every_item_runs_once_and_guard_words_stay(any_device, kernel):
    for items in 0, 1, 63, 66, 67:
        x = np.zeros(items + 70, np.int32)
        launch(any_device, kernel, items, None, x)
        assert x.tolist() == [5 if kernel == "add_five" else 1] * items + [0] * 70


@pytest.mark.parametrize("kernel", ["count", "count_in_groups"])
def test_the_spare_lanes_of_a_small_group_store_nothing(device, kernel):
    x = np.zeros(64, np.int32)
    launch(device, kernel, 3, 3, x)
    assert x.tolist() == [1] * 3 + [0] * 61


def test_the_named_kernel_of_a_program_runs(device):
    x = np.array([3], np.int32)
    launch(device, "add_five", 1, 1, x)
    assert x[0] == 8


def expected_ids(offset, global_size, local_size):
    dimensions = len(global_size)
    offset, size, step = (*offset, 0, 0, 0)[:4], (*global_size, 1, 1, 1)[:4], (*local_size, 1, 1, 1)[:4]
    rows = []
    for position in np.ndindex(size[::-1]):
        row, within = [], []
        for at, start, whole, part in zip(position[::-1], offset, size, step, strict=True):
            row += [start + at, at % part, at // part, whole, part, whole // part, start]
            within.append(at % part)
        rows.append([*row, dimensions, int(np.ravel_multi_index(within, step, order="F")), 0, 0])
    return rows


@pytest.mark.parametrize("kernel", ["ids", "ids_in_groups"])
@pytest.mark.parametrize(
    ("offset", "global_size", "local_size"),
    [((2**32 - 21,), (21,), (7,)), ((5, 1000), (6, 10), (3, 2)), ((1, 2, 3), (4, 3, 10), (2, 3, 5))],
)
def test_work_item_functions_describe_the_range(any_device, kernel, offset, global_size, local_size):
    out = np.zeros((np.prod(global_size), 32), np.uint32)
    launch(any_device, kernel, global_size, local_size, out, offset=offset)
    assert out.tolist() == expected_ids(offset, global_size, local_size)


def test_ids_may_reach_the_top_of_32_bits(device):
    x = np.zeros(100, np.int32)
    launch(device, "count", 100, None, x, offset=2**32 - 100)
    assert (x == 1).all()


def test_dimensions_that_a_kernel_ignores_still_run(device):
    x = np.zeros(70, np.int32)
    launch(device, "count", (70, 2, 3), None, x)
    assert (x == 6).all()
    launch(device, "count_rows", (35, 2, 4), None, x)
    assert (x == 10).all()
    launch(device, "count", (70, 0), None, x)
    assert (x == 10).all()


def test_a_required_group_size_is_the_default_and_the_only_one(device):
    x = np.zeros(6, np.int32)
    launch(device, "fixed", (6, 2), None, x)
    assert (x == 32).all()
    with pytest.raises(InputError, match="requires groups of 3 x 2 x 1, not 6 x 1"):
        launch(device, "fixed", (6, 2), (6, 1), x)


@pytest.mark.parametrize(
    ("global_size", "local_size", "offset", "code", "message"),
    [
        ((), None, None, "WORK_DIMENSION", "1 to 3 dimensions, not 0"),
        ((1, 1, 1, 1), None, None, "WORK_DIMENSION", "not 4"),
        (-1, None, None, "GLOBAL_WORK_SIZE", "whole number"),
        (2.0, None, None, "GLOBAL_WORK_SIZE", "not 2.0"),
        ((1 << 16, 1 << 16), None, None, "GLOBAL_WORK_SIZE", "at most 2,147,483,648"),
        (10, 4, None, "WORK_GROUP_SIZE", "Groups of 4 do not divide a range of 10"),
        (10, 0, None, "WORK_GROUP_SIZE", "1 to 1,024"),
        ((64, 32), (64, 32), None, "WORK_GROUP_SIZE", "1 to 1,024"),
        (2048, 2048, None, "WORK_ITEM_SIZE", "1 to 1,024"),
        ((4, 4), 4, None, "WORK_GROUP_SIZE", "2 dimensions"),
        (2, None, 2**32 - 1, "GLOBAL_OFFSET", "exceed 32 bits"),
    ],
)
def test_a_bad_range_is_refused_with_its_opencl_error(device, global_size, local_size, offset, code, message):
    with pytest.raises(InputError, match=message) as caught:
        launch(device, "twice", global_size, local_size, np.zeros(1, np.int32), offset=offset)
    assert caught.value.code == f"CL_INVALID_{code}"


def test_division_by_multiplication_is_exact_up_to_its_limit():
    top = descriptor.DIVIDEND_LIMIT
    divisors = [*range(1, 1100), top - 1, top, *np.random.default_rng(1).integers(1, top, 1000).tolist()]
    for value in divisors:
        _, multiplier, shift = descriptor.divisor(value)
        assert multiplier < 1 << 32 and shift < 32
        last = (top - 1) // value * value
        for dividend in 0, value - 1, max(last - 1, 0), last, top - 1:
            assert 2 * dividend * multiplier >> 32 >> shift == dividend // value
