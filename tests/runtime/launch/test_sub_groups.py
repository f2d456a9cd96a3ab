import numpy as np
import pytest

from tests.runtime.launch.sources import SUB_GROUPS
from vortex_hdl import InputError

TYPES = {"char": "i1", "ushort": "u2", "int": "i4", "uint": "u4", "long": "i8", "ulong": "u8", "float": "f4"}
# Several to a warp; a partial last sub-group; and one in the last context.
SIZES = [3, 13, 70]
GROUPS = 3


def sub_groups(device, size):
    """The global ids in each sub-group."""
    starts = range(device.config.threads, size, device.config.threads)
    return [part for ids in np.arange(GROUPS * size).reshape(GROUPS, size) for part in np.split(ids, starts)]


def samples(name, size):
    random, dtype = np.random.default_rng(size), np.dtype(TYPES[name])
    if name == "float":
        return random.integers(-1000, 1000, GROUPS * size).astype(dtype) / 8
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, GROUPS * size, dtype)


@pytest.mark.parametrize("size", SIZES)
def test_sub_groups_are_warps_and_vote_apart(any_device, size):
    out, threads = np.zeros((GROUPS * size, 7), np.uint32), any_device.config.threads
    any_device.launch(SUB_GROUPS, "shape", len(out), size, out)
    for ids in sub_groups(any_device, size):
        shared = [len(ids), min(threads, size), -(-size // threads), any(ids % 5 == 0), all(ids % 5)]
        assert out[ids].tolist() == [[ids[0] % size // threads, lane, *shared] for lane in range(len(ids))]


@pytest.mark.parametrize("name", ["char", "ushort", "float", "long"])
@pytest.mark.parametrize("shape", ["default", "wide", "1x1"])
def test_shuffles(devices, shape, name):
    for size in SIZES:
        x = samples(name, size)
        out = np.zeros((len(x), 4), x.dtype)
        devices(shape).launch(SUB_GROUPS, f"shuffle_{name}", len(x), size, x, out)
        for ids in sub_groups(devices(shape), size):
            lane = np.arange(len(ids))
            sources = np.array([lane[::-1], lane - 1, lane + 2, lane ^ 1])
            sources = np.where((sources >= 0) & (sources < len(ids)), sources, lane)
            np.testing.assert_array_equal(out[ids].T, x[ids][sources])


@pytest.mark.parametrize("name", ["int", "uint", "long", "ulong", "float"])
@pytest.mark.parametrize("shape", ["default", "1x32"])
def test_reductions_scans_and_broadcasts(devices, shape, name):
    for size in SIZES:
        x = samples(name, size)
        out = np.zeros((len(x), 10), x.dtype)
        devices(shape).launch(SUB_GROUPS, f"collect_{name}", len(x), size, x, out)
        lowest, highest = (
            (-np.inf, np.inf) if name == "float" else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
        )
        for ids in sub_groups(devices(shape), size):
            expected = []
            for operation, identity in (np.add, 0), (np.minimum, highest), (np.maximum, lowest):
                scan = operation.accumulate(x[ids], dtype=x.dtype).tolist()
                expected += [scan[-1:] * len(ids), scan, [identity, *scan[:-1]]]
            assert out[ids].T.tolist() == [*expected, [x[ids[len(ids) // 2]]] * len(ids)]


@pytest.mark.parametrize("size", SIZES)
def test_a_sub_group_barrier_waits_for_slow_lanes(device, size):
    x = np.zeros(GROUPS * size, np.int32)
    device.launch(SUB_GROUPS, "exchange", len(x), size, x, 4 * size)
    assert x.tolist() == [len(ids) - 1 for ids in sub_groups(device, size) for _ in ids]


def test_a_required_sub_group_size_must_be_the_warp_s(devices):
    out = np.zeros(1, np.uint32)
    devices("default").launch(SUB_GROUPS, "of_eight", 8, 8, out)
    assert out[0] == 8
    with pytest.raises(InputError, match="requires sub-groups of 8, and a warp of this device has 32"):
        devices("1x32").launch(SUB_GROUPS, "of_eight", 8, 8, out)
