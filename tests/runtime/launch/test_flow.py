import numpy as np

from tests.runtime.launch.sources import FLOW


def test_lanes_call_different_functions(any_device):
    out = np.zeros(4, np.int32)
    any_device.launch(FLOW, "calls", 4, 4, out, 10, 3)
    assert out.tolist() == [13, 13, 7, 7]


def test_a_spin_lock_within_a_warp_ends(any_device):
    counter = np.zeros(1, np.int32)
    any_device.launch(FLOW, "spin_lock", 8, 8, np.zeros(1, np.int32), counter)
    assert counter[0] == 8


def test_lanes_recurse_to_different_depths(device):
    x = np.arange(10, dtype=np.int32)
    device.launch(FLOW, "recursion", 10, None, x)
    assert x.tolist() == [0, 1, 1, 2, 3, 5, 8, 13, 21, 34]


def test_lanes_rejoin_after_a_loop(device):
    assert device.launch(FLOW, "rejoin", 128, None, np.zeros(128, np.uint32)).lane_occupancy > 0.95
