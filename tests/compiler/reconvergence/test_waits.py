"""Lanes meet after uneven loops, and loops that wait on memory end."""

from pathlib import Path

import numpy as np
import pytest

from tests.firmware.running import loaded, run, run_cleanly
from tests.support import MULTICORE, VORTEX
from vortex_hdl import Device
from vortex_hdl.compiler import opencl
from vortex_hdl.compiler.cc import compile_program

HERE = Path(__file__).parent
SUMS = {
    "uneven_atomics": 171, "long_loop": 4, "after_a_lock": 4, "within_a_lock": 41,
    "one_lane_locks_for_all": 4, "work_queue": 9, "flag_within_a_warp": 4, "taking_turns": 4,
    "mail_from_another_warp": 28, "flag_in_a_structure": 4,
}  # fmt: skip


@pytest.mark.parametrize("level", "012z")
def test_every_lane_takes_part_in_the_sum_after_a_wait(level):
    with loaded(HERE / "waits.c", optimization=level) as device:
        lines = run_cleanly(device).console.splitlines()
    assert {name: int(value) for name, value in map(str.split, lines)} == SUMS


def test_a_lock_in_assembly_ends_and_its_lanes_meet_again(tmp_path):
    (tmp_path / "lock.S").write_text(
        ".globl take\ntake: li t0, 1\namoswap.w t0, t0, (a0)\nbnez t0, take\nret\n"
    )
    (tmp_path / "main.c").write_text("""
        #include <vx_spawn.h>
        void take(volatile int *);
        volatile int lock, count, lanes = 15;
        void kernel(void *_) { take(&lock); count++; lock = 0; lanes &= vx_vote_ballot(1); }
        int main(void) { uint32_t n = 4; vx_spawn_threads(1, 0, &n, kernel, 0); return count * 16 + lanes; }
    """)
    (tmp_path / "program.elf").write_bytes(compile_program([tmp_path / "main.c", tmp_path / "lock.S"]))
    assert run(tmp_path / "program.elf").exit_code == 4 * 16 + 15


@pytest.mark.parametrize(
    ("api", "read"), [("2.x", "flag"), ("2020", "__atomic_load_n(&flag, __ATOMIC_RELAXED)")]
)
def test_a_core_sees_the_flag_that_another_sets(api, read, tmp_path):
    (tmp_path / "poll.c").write_text(f"""
        #include <vx_intrinsics.h>
        volatile int flag;
        int main(void) {{
            if (vx_core_id() == 1) {{ for (volatile int i = 0; i < 300; i++) {{}} flag = 5; }}
            if (vx_core_id() == 0) while (!{read}) {{}}
            return vx_core_id() ? 0 : flag;
        }}
    """)
    assert run(tmp_path / "poll.c", MULTICORE, api=api).exit_code == 5


CHAIN = """
kernel void chain(volatile global int *turn, global int *order) {
    int place = get_global_size(0) - 1 - get_global_id(0);
    while (*turn != place) {}
    order[get_global_id(0)] = place;
    *turn = place + 1;
}"""


@pytest.mark.parametrize(
    ("config", "items", "group"), [(VORTEX, 12, 12), (VORTEX, 70, 70), (MULTICORE, 8, 2)]
)
def test_an_item_may_wait_for_a_later_one(config, items, group):
    turn, order = np.zeros(1, np.int32), np.zeros(items, np.int32)
    with Device(config, max_cycles=2_000_000) as device:
        device.launch(CHAIN, "chain", items, group, turn, order)
    assert order.tolist() == list(range(items))[::-1]


@pytest.mark.parametrize(
    ("body", "waits"),
    [
        ("while (atomic_cmpxchg(p, 0, 1)) {}", True),
        ("while (!*p) mem_fence(CLK_GLOBAL_MEM_FENCE);", True),
        ("int done = 0; while (!done) if (!atomic_xchg(p, 1)) { p[1]++; done = 1; }", True),
        ("while (atomic_dec(p) < 1) atomic_inc(p);", True),
        ("int old; do old = *p; while (atomic_cmpxchg(p, old, old * 3) != old);", False),
        ("for (int i; (i = atomic_inc(p)) < 99;) q[i] = i;", False),
        ("for (int i = 0; i < q[0]; i++) if (atomic_inc(p) < 9) q[i] = 1;", False),
        ("for (int i = 0; q[i]; i = q[i]) atomic_inc(p);", False),
    ],
)
def test_only_loops_that_need_another_thread_count_as_waiting(body, waits):
    kernel = opencl.build(f"kernel void k(global int *p, global int *q) {{ {body} }}").kernels["k"]
    assert kernel.cooperative == waits
