"""pyopencl's own kernels, against numpy."""

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.clmath
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl.algorithm import RadixSort
from pyopencl.scan import ExclusiveScanKernel

from tests.host.support import hosted


def integers(count, dtype=np.int32, seed=1):
    return np.random.default_rng(seed).integers(-1000, 1000, count).astype(dtype)


@hosted
def test_array_arithmetic(queue):
    a, b = integers(1001, np.float32) / 64, integers(1001, np.float32, seed=2) + 0.5
    x, y = cl.array.to_device(queue, a), cl.array.to_device(queue, b)
    assert_array_equal(((2 * x + y) / y).get(), (2 * a + b) / b)
    assert_allclose(cl.clmath.exp(x).get(), np.exp(a), rtol=1e-6)
    assert_array_equal((x.astype(np.int64) * (1 << 40)).get(), a.astype(np.int64) << 40)


@hosted
def test_reductions(queue):
    a = integers(3001)
    x = cl.array.to_device(queue, a)
    assert cl.array.sum(x).get() == a.sum()
    assert cl.array.max(x).get() == a.max()
    assert cl.array.dot(x, x).get() == a @ a


@hosted
def test_scan(queue):
    a = integers(3001)
    x = cl.array.to_device(queue, a)
    ExclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")(x)
    assert_array_equal(x.get(), np.cumsum(a) - a)


@hosted
def test_radix_sort(queue):
    keys, values = integers(500) & 63, integers(500, seed=2)
    sort = RadixSort(
        queue.context, "int *keys, int *values", key_expr="keys[i]", sort_arg_names=["keys", "values"]
    )
    (sorted_keys, sorted_values), _ = sort(
        *(cl.array.to_device(queue, each) for each in (keys, values)), key_bits=6
    )
    order = np.argsort(keys, kind="stable")
    assert_array_equal(sorted_keys.get(), keys[order])
    assert_array_equal(sorted_values.get(), values[order])
