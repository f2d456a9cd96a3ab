"""What the device says of itself."""

import numpy as np
import pyopencl as cl
import pyopencl.array

from tests.host.support import PythonHost, exports, hosted
from tests.support import TINY

PROFILE = """kernel void profile(global int *x) {
#ifdef __EMBEDDED_PROFILE__
    *x = cles_khr_int64;
#endif
}"""


def profile(queue):
    device, x = queue.device, cl.array.zeros(queue, 1, np.int32)
    cl.Program(queue.context, PROFILE).build().profile(queue, (1,), None, x.data)
    return device.profile, device.local_mem_size, "cles_khr_int64" in device.extensions.split(), x.get()[0]


def test_the_default_shape_has_the_full_profile(host):
    assert host.call(profile) == ("FULL_PROFILE", 32768, False, 0)


def test_less_local_memory_makes_the_profile_embedded(tmp_path):
    with PythonHost(exports(TINY), tmp_path) as host:
        assert host.call(profile) == ("EMBEDDED_PROFILE", 4096, True, 1)


@hosted
def test_sub_groups_make_progress_independently(queue):
    assert queue.device.sub_group_independent_forward_progress
