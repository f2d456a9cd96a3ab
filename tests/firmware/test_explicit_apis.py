"""The 2019 and 2020 APIs, in which programs split and join by themselves."""

import numpy as np
import pytest

from tests.firmware.running import INPUT, loaded, read_array, run_cleanly, words
from tests.support import MULTICORE, WIDE
from vortex_hdl import Cause, HardwareFault, RunError


def nested_if(thread):
    if thread & 2:
        return 1 if thread % 3 == 0 else (1 << 3 * thread) // 1000
    return 4 if thread > 8 else 3


@pytest.mark.parametrize("optimization", ["0", "2", "z"])
@pytest.mark.parametrize(("warps", "threads"), [(4, 4), (99, 99), (3, 3), (0, 4)])
def test_nested_if_diverges_on_the_threads_that_were_asked_for(warps, threads, optimization):
    expected = [
        nested_if(t) + 100 & 0xFFFF_FFFF if t // 4 < warps and t % 4 < threads else 0 for t in range(17)
    ]
    expected[16] = 0
    with loaded("nested_if.c", api="2020", optimization=optimization) as device:
        device.write(INPUT, words(warps, threads))
        result = run_cleanly(device)
        assert read_array(device, 17).tolist() == expected
    assert result.console == f"sum {expected[0] + expected[15]:x}\nwarps 4\n"


@pytest.mark.parametrize("optimization", ["1", "2"])
def test_stacks_do_not_drift_when_lanes_wake_inside_a_frame(optimization):
    with loaded("widening.c", WIDE, api="2019", optimization=optimization) as device:
        assert run_cleanly(device).console == "1 1 52\n"
        assert read_array(device, 64).tolist() == [50] * 32 + [*range(16)] * 2


def test_operators_match_the_host_on_several_cores():
    random = np.random.default_rng(1)
    i, j = random.integers(-(1 << 31), 1 << 31, (2, 16), np.int32)
    j >>= np.arange(16, dtype=np.int32)
    x, y = random.normal(0, 1000, (2, 16)).astype(np.float32)
    with loaded("operators.c", MULTICORE, api="2020") as device:
        device.write(INPUT, np.stack([i, j, x.view(np.int32), y.view(np.int32)], axis=1))
        run_cleanly(device)
        results = read_array(device, 16 * 11, np.int32).reshape(16, 11).T
    integers = [i * j + i, np.trunc(i / j), np.trunc(x), np.trunc(abs(y))]
    floats = [x + y, x * y, x / y, 0.5 - x.astype(float) * y, np.sqrt(abs(x)), i, j.view(np.uint32)]
    np.testing.assert_array_equal(results[:4], integers)
    np.testing.assert_array_equal(results[4:].view(np.float32), np.array(floats).astype(np.float32))


def test_a_frame_that_overruns_its_stack_is_a_fault():
    with loaded("deep_frame.c", api="2020", defines=["FRAME_WORDS=2000"]) as device:
        run_cleanly(device)
        assert read_array(device, 4).tolist() == [0, 2, 4, 6]
    with loaded("deep_frame.c", api="2020", defines=["FRAME_WORDS=3000"]) as device:
        with pytest.raises(HardwareFault) as caught:
            device.run()
    assert (caught.value.cause, caught.value.function) == (Cause.STACK_OVERRUN, "kernel")


EXPLICIT = """
#include <math.h>
#include <stdio.h>
#include <vx_intrinsics.h>
#include <vx_spawn.h>
float x[4] = {{1.5f, -2.5f, 3e9f, -4.5f}}, y[4];
unsigned n[4] = {{0, 1, 8, 0}};
unsigned char bytes[4];
static void kernel(void *_) {{ int i = vx_thread_id(); {body} }}
int main(void) {{ vx_spawn_warps(1, 4, kernel, 0); printf("%g %g %g %g", y[0], y[1], y[2], y[3]); return 0; }}
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y[i] = floorf(x[i]);", "1 -3 3e+09 -5"),
        ("y[i] = roundf(x[i]) + __builtin_elementwise_maximum(x[i], 0.0f);", "3.5 -3 6e+09 -5"),
        ("y[i] = x[i] > 0 ? x[i] : 0.5f;", "1.5 0.5 3e+09 0.5"),
        ("y[i] = __builtin_clzg(n[i], 32);", "32 31 28 32"),
        ("__atomic_fetch_add(&bytes[0], 1, __ATOMIC_RELAXED); y[i] = bytes[0];", "4 4 4 4"),
        ("y[i] = (long long)x[i] / 2;", "0 -1 1.5e+09 -2"),
    ],
)
def test_branches_that_the_program_did_not_write_are_right(body, expected, tmp_path):
    (tmp_path / "main.c").write_text(EXPLICIT.format(body=body))
    with loaded(tmp_path / "main.c", api="2020") as device:
        assert run_cleanly(device).console == expected


def test_a_branch_without_its_split_is_refused(tmp_path):
    (tmp_path / "main.c").write_text(EXPLICIT.format(body="if (n[i]) y[i] = 1;"))
    refusal = pytest.raises(RunError, match=r"Lanes disagreed on the branch .* at main\.c:9")
    with loaded(tmp_path / "main.c", api="2020") as device, refusal:
        device.run()
