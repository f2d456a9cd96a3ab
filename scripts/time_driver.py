"""Times the OpenCL driver's own work. Run it after `eval "$(vortex-hdl env)"`."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl

ROWS, WIDTH = 10_000, 16


def report(name: str, action: Callable[[], Any], repeats: int = 1) -> None:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    print(f"{name:50}{np.median(times) * 1000:10.1f} ms")


def time_buffers(queue: cl.CommandQueue, kernel: cl.Kernel, count: int) -> None:
    live: list[cl.Buffer] = []

    def release() -> None:
        live.clear()
        # Releases get no reply, so this waits for them.
        cl.Buffer(queue.context, 0, 4)

    report(
        f"create {count:,} buffers",
        lambda: live.extend(cl.Buffer(queue.context, 0, 64) for _ in range(count)),
    )
    report("    a launch of one item", lambda: kernel(queue, (1,), None, live[0]).wait(), 21)
    report("    release them", release)


def time_copies(queue: cl.CommandQueue, pitch: int) -> None:
    source, target = (cl.Buffer(queue.context, 0, ROWS * pitch) for _ in range(2))
    shape: dict[str, Any] = {"src_origin": (0, 0), "dst_origin": (0, 0), "region": (WIDTH, ROWS)}
    shape |= {"src_pitches": (pitch,), "dst_pitches": (pitch,)}
    name = f"copy {ROWS:,} rows of {WIDTH} bytes, {pitch:,} apart"
    report(name, lambda: cl.enqueue_copy(queue, target, source, **shape).wait(), 5)
    report(
        "    as many bytes in one row",
        lambda: cl.enqueue_copy(queue, target, source, byte_count=ROWS * WIDTH).wait(),
        5,
    )


def main() -> None:
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
    kernel = cl.Program(queue.context, "kernel void one(global int *x) { *x = 1; }").build().one
    kernel(queue, (1,), None, cl.Buffer(queue.context, 0, 4)).wait()
    for count in 1, 2_500, 10_000:
        time_buffers(queue, kernel, count)
    for pitch in WIDTH, 32, 4096:
        time_copies(queue, pitch)


if __name__ == "__main__":
    main()
