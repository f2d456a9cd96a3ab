"""Ordering, callbacks, profiling and threads, through pyopencl."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

from tests.host.support import hosted
from tests.support import DEFAULT
from vortex_hdl import Device

STATUS = cl.command_execution_status
SOURCE = """
kernel void append(global uint *x, uint digit) { x[get_global_id(0)] = x[get_global_id(0)] * 10 + digit; }
kernel void spin(volatile global uint *x, uint turns) { for (uint i = 0; i < turns; i++) x[0] += i; }
"""


def appender(queue):
    """A number on the device, and a function that enqueues a kernel that adds a digit to it."""
    number = cl.array.to_device(queue, np.zeros(1, np.uint32))
    kernel = cl.Program(queue.context, SOURCE).build().append

    def append(queue, digit, *wait_for):
        return kernel(queue, (1,), None, number.data, np.uint32(digit), wait_for=wait_for)

    return number, append


@hosted
def test_a_user_event_holds_back_its_own_queue_alone(queue):
    number, append = appender(queue)
    gate = cl.UserEvent(queue.context)
    held = [append(queue, 2, gate), append(queue, 3)]
    append(cl.CommandQueue(queue.context), 1).wait()
    assert [event.command_execution_status for event in held] == [STATUS.QUEUED] * 2
    gate.set_status(STATUS.COMPLETE)
    assert number.get()[0] == 123


@hosted
def test_an_out_of_order_queue_follows_wait_lists_and_barriers(queue):
    number, append = appender(queue)
    loose = cl.CommandQueue(
        queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    )
    gate = cl.UserEvent(queue.context)
    append(loose, 4, append(loose, 3, gate))
    append(loose, 1).wait()
    marker = cl.enqueue_marker(loose)
    append(loose, 2).wait()
    cl.enqueue_barrier(loose)
    append(loose, 5)
    assert marker.command_execution_status == STATUS.QUEUED
    gate.set_status(STATUS.COMPLETE)
    loose.finish()
    assert number.get()[0] == 12345


@hosted
def test_a_failed_user_event_cancels_only_what_waits_for_it(queue):
    number, append = appender(queue)
    gate = cl.UserEvent(queue.context)
    cancelled = append(queue, 8, append(queue, 9, gate))
    append(queue, 1)
    gate.set_status(-1)
    queue.finish()
    assert cancelled.command_execution_status < 0
    assert number.get()[0] == 1


@hosted
def test_a_callback_comes_when_its_event_ends_or_at_once_if_it_has(queue):
    _, append = appender(queue)
    gate = cl.UserEvent(queue.context)
    event = append(queue, 1, gate)
    calls = threading.Semaphore(0)
    event.set_callback(STATUS.COMPLETE, lambda _: calls.release())
    assert not calls.acquire(timeout=0.05)
    gate.set_status(STATUS.COMPLETE)
    assert calls.acquire(timeout=100)
    event.set_callback(STATUS.COMPLETE, lambda _: calls.release())
    assert calls.acquire(timeout=100)


@hosted
def test_a_launch_keeps_the_arguments_and_objects_that_it_was_given(queue):
    number, _ = appender(queue)
    gate = cl.UserEvent(queue.context)
    kernel = cl.Program(queue.context, SOURCE).build().append
    for digit in 4, 2:
        kernel(queue, (1,), None, number.data, np.uint32(digit), wait_for=[gate])
    del kernel
    gate.set_status(STATUS.COMPLETE)
    assert number.get()[0] == 42


def profile_of_spinning(queue, turns):
    word = cl.array.to_device(queue, np.zeros(1, np.uint32))
    event = cl.Program(queue.context, SOURCE).build().spin(queue, (1,), (1,), word.data, np.uint32(turns))
    event.wait()
    times = [getattr(event.profile, name) for name in ("queued", "submit", "start", "end")]
    return times, queue.device.max_clock_frequency


def test_profiling_times_are_the_cycles_of_the_launch(host):
    times, megahertz = host.call(profile_of_spinning, 300)
    with Device(DEFAULT) as device:
        cycles = device.launch(SOURCE, "spin", 1, 1, np.zeros(1, np.uint32), np.uint32(300)).cycles
    assert times == sorted(times)
    # The two launches' buffers need not share cache sets in the same way.
    assert (times[3] - times[2]) * megahertz / 1000 == pytest.approx(cycles, rel=0.05)


@hosted
def test_threads_share_a_context_and_also_open_their_own(queue):
    def work(index):
        own = cl.CommandQueue(queue.context if index % 2 else cl.Context([queue.device]))
        number, append = appender(own)
        for digit in range(1, 8):
            append(own, (digit + index) % 10)
        return number.get()[0]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(6))) == [1234567, 2345678, 3456789, 4567890, 5678901, 6789012]
