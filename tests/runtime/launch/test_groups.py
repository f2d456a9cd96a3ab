import numpy as np
import pytest

from tests.runtime.launch.sources import GROUPS
from vortex_hdl import InputError


def reverse(device, groups, size):
    x = np.arange(groups * size, dtype=np.int32).reshape(groups, size)
    expected = x[:, ::-1].copy()
    result = device.launch(GROUPS, "reverse", x.size, size, x, 4 * size)
    np.testing.assert_array_equal(x, expected)
    return result


def test_barriers_hold_for_groups_of_any_size(any_device):
    threads, core = any_device.config.threads, any_device.config.warps * any_device.config.threads
    for size in sorted({1, 3, threads, threads + 1, core, core + 1, 2 * core + threads}):
        reverse(any_device, 5, size)


def test_a_group_may_have_1024_items(any_device):
    reverse(any_device, 1, 1024)


def test_small_groups_share_warps(device):
    assert reverse(device, 128, 2).lane_occupancy > 0.9


def test_groups_that_fill_local_memory_take_turns(device):
    x = np.arange(24, dtype=np.int32)
    device.launch(GROUPS, "reverse", 24, 4, x, device.config.local_memory_bytes)
    assert x.tolist() == [i ^ 3 for i in range(24)]
    with pytest.raises(InputError, match="needs 32,769 bytes of local memory, and a core has 32,768"):
        device.launch(GROUPS, "reverse", 24, 4, x, device.config.local_memory_bytes + 1)


def test_each_group_sees_only_its_own_tile(any_device):
    image = np.arange(8 * 12, dtype=np.int32).reshape(8, 12)
    out = np.zeros_like(image)
    any_device.launch(GROUPS, "transpose_tiles", (12, 8), (2, 2), image, out)
    np.testing.assert_array_equal(out, image.reshape(4, 2, 6, 2).transpose(0, 3, 2, 1).reshape(8, 12))


def test_a_local_scalar_is_shared(device):
    x = np.arange(60, dtype=np.int32)
    device.launch(GROUPS, "share_scalar", 60, 20, x)
    assert x.tolist() == [0] * 20 + [20] * 20 + [40] * 20


def test_restrict_carries_no_value_across_a_barrier(device):
    out = np.zeros(16, np.int32)
    device.launch(GROUPS, "restricted", 16, 16, np.array([2], np.int32), out)
    assert (out == 5).all()


@pytest.mark.parametrize("size", [2, 7, 70])
def test_private_state_survives_barriers_in_a_called_function(any_device, size):
    x = np.arange(4 * size, dtype=np.float32).reshape(4, size)
    expected = np.array([np.roll(row, -group) for group, row in enumerate(x)]) + 1000 * x
    any_device.launch(GROUPS, "rotate_by_group", x.size, size, x, 4 * size)
    np.testing.assert_array_equal(x, expected)


def test_local_variables_and_arguments_lie_apart_and_aligned(device):
    out = np.zeros(15, np.int64)
    device.launch(GROUPS, "mixed_locals", 15, 3, out, 3, 24)
    assert out.tolist() == [(n << 40) + 2 * n + 300 + group for group in range(5) for n in (3, 2, 1)]


def test_local_and_global_atomics_count_a_histogram(any_device):
    values = np.random.default_rng(2).integers(0, 256, 240, np.uint8)
    totals = np.zeros(16, np.uint32)
    any_device.launch(GROUPS, "histogram", 240, 24, values, totals)
    np.testing.assert_array_equal(totals, np.bincount(values % 16))


def test_atomics_on_two_cache_lines_lose_nothing(any_device):
    counters = np.zeros(64, np.int32)
    any_device.launch(GROUPS, "two_counters", 64, None, counters)
    assert counters.tolist() == 2 * ([32] + [0] * 31)


def test_the_last_group_sees_what_other_cores_stored(devices):
    total = np.zeros(1, np.int32)
    arrays = np.zeros(90, np.int32), np.zeros(1, np.uint32), total
    devices("multicore").launch(GROUPS, "last_group_sums", 90, 6, *arrays)
    assert total[0] == sum(range(90))


@pytest.mark.parametrize("size", [2, 12, 80])
def test_async_copies_gather_and_scatter(device, size):
    source = np.arange(3 * 15 * 4, dtype=np.int16).reshape(3, 15, 4)
    out, plain = np.zeros((3, 10, 4), np.int16), np.zeros((3, 5, 4), np.int16)
    device.launch(GROUPS, "copy", 3 * size, size, source, out, plain)
    np.testing.assert_array_equal(plain[..., :3], source[:, ::3, :3])
    np.testing.assert_array_equal(out[:, ::2, :3], source[:, 12::-3, :3])
    assert not out[:, 1::2].any()


@pytest.mark.parametrize(("size", "count"), [(4, 3), (16, 11), (16, 5), (200, 70), (200, 5)])
def test_items_and_whole_warps_may_return_before_a_barrier(device, size, count):
    x = np.arange(20 * size, dtype=np.int32).reshape(20, size)
    expected = np.hstack([x[:, count - 1 :: -1], x[:, count:]])
    device.launch(GROUPS, "return_early", x.size, size, x, 4 * size, count)
    np.testing.assert_array_equal(x, expected)


def test_large_frames_limit_the_group_on_a_small_core(devices):
    x = np.zeros(1024, np.int32)
    with pytest.raises(InputError, match=r"has 1 to 4\d\d work-items, since each needs 2,\d+ bytes of stack"):
        devices("1x1").launch(GROUPS, "big_frames", 1024, 1024, x)
    devices("default").launch(GROUPS, "big_frames", 1024, 1024, x)
    assert x.tolist() == list(range(1024))
