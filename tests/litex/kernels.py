"""What the tests run on a simulated SoC's GPU."""

import numpy as np

COUNT = "kernel void count(global int *x) { x[get_global_id(0)] += 1; }"


def counts_once(device, words=700):
    """A second start would add 2, and stale data nothing. The words have every byte that a link escapes."""
    x = np.random.default_rng(words).integers(0, 1 << 30, words, dtype=np.int32)
    expected = (x + 1).tolist()
    device.launch(COUNT, "count", words, None, x)
    return x.tolist() == expected
