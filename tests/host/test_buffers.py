"""Buffers through pyopencl, against the same operations in numpy."""

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

from tests.host.support import hosted

FLAGS = cl.mem_flags
INCREMENT = "kernel void increment(global uint *x) { x[get_global_id(0)] += 1; }"


def noise(*shape, seed=1):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def holding(queue, array):
    return cl.Buffer(queue.context, FLAGS.COPY_HOST_PTR, hostbuf=array)


def contents(queue, buffer, dtype=np.uint8):
    array = np.empty(buffer.size, np.uint8)
    cl.enqueue_copy(queue, array, buffer)
    return array.view(dtype)


def increment(queue, buffer):
    cl.Program(queue.context, INCREMENT).build().increment(queue, (buffer.size // 4,), None, buffer)


@hosted
def test_a_buffer_larger_than_one_message_makes_the_round_trip(queue):
    data = noise((17 << 20) + 3)
    assert_array_equal(contents(queue, holding(queue, data)), data)


@hosted
def test_writes_copies_and_reads_keep_to_their_offsets(queue):
    data, patch = noise(300), noise(41, seed=2)
    buffer = holding(queue, data)
    cl.enqueue_copy(queue, buffer, patch, dst_offset=7)
    cl.enqueue_copy(queue, buffer, buffer, src_offset=1, dst_offset=101, byte_count=100)
    data[7:48] = patch
    data[101:201] = data[1:101]
    part = np.empty(290, np.uint8)
    cl.enqueue_copy(queue, part, buffer, src_offset=5)
    assert_array_equal(part, data[5:295])


@pytest.mark.parametrize(("width", "repeats"), [(1, 5), (4, 3), (128, 9000)])
@hosted
def test_a_fill_repeats_its_pattern(queue, width, repeats):
    data, pattern = noise(width * (repeats + 2)), noise(width, seed=2)
    buffer = holding(queue, data)
    cl.enqueue_fill_buffer(queue, buffer, pattern, width, width * repeats)
    data[width:-width] = np.tile(pattern, repeats)
    assert_array_equal(contents(queue, buffer), data)


@hosted
def test_rectangles_move_between_different_pitches(queue):
    big, small, back = noise(5, 7, 16), noise(4, 5, 9, seed=2), np.zeros((3, 6, 11), np.uint8)
    first, second = holding(queue, big), holding(queue, small)
    region = (6, 3, 2)

    def pitches(array):
        return array.strides[1::-1]

    cl.enqueue_copy(
        queue, first, small, buffer_origin=(3, 2, 1), host_origin=(1, 0, 2), region=region,
        buffer_pitches=pitches(big), host_pitches=pitches(small),
    )  # fmt: skip
    big[1:3, 2:5, 3:9] = small[2:4, 0:3, 1:7]
    cl.enqueue_copy(
        queue, second, first, src_origin=(5, 3, 2), dst_origin=(2, 1, 0), region=region,
        src_pitches=pitches(big), dst_pitches=pitches(small),
    )  # fmt: skip
    small[0:2, 1:4, 2:8] = big[2:4, 3:6, 5:11]
    cl.enqueue_copy(
        queue, back, second, buffer_origin=(0, 2, 1), host_origin=(4, 1, 1), region=region,
        buffer_pitches=pitches(small), host_pitches=pitches(back),
    )  # fmt: skip
    expected = np.zeros_like(back)
    expected[1:3, 1:4, 4:10] = small[1:3, 2:5, 0:6]
    assert_array_equal(contents(queue, first), big.ravel())
    assert_array_equal(contents(queue, second), small.ravel())
    assert_array_equal(back, expected)


@hosted
def test_interleaved_columns_of_one_buffer_do_not_count_as_overlapping(queue):
    data = noise(4, 8)
    buffer = holding(queue, data)
    cl.enqueue_copy(
        queue,
        buffer,
        buffer,
        src_origin=(0, 0),
        dst_origin=(4, 0),
        region=(4, 4),
        src_pitches=(8,),
        dst_pitches=(8,),
    )
    assert_array_equal(contents(queue, buffer), np.tile(data[:, :4], 2).ravel())


@hosted
def test_a_kernel_on_a_sub_buffer_changes_that_part_of_its_parent(queue):
    data = np.arange(100, dtype=np.uint32)
    buffer = holding(queue, data)
    origin = queue.device.mem_base_addr_align // 8
    increment(queue, buffer.get_sub_region(origin, 40))
    data[origin // 4 :][:10] += 1
    assert_array_equal(contents(queue, buffer, np.uint32), data)


@hosted
def test_a_sub_buffer_keeps_its_parents_memory_alive(queue):
    data = noise(256)
    parent = holding(queue, data)
    part = parent.get_sub_region(128, 128)
    parent.release()
    other = holding(queue, np.zeros_like(data))
    assert_array_equal(contents(queue, part), data[128:])
    assert not contents(queue, other).any()


@pytest.mark.parametrize("flags", ["WRITE", "WRITE_INVALIDATE_REGION"])
@hosted
def test_what_is_written_to_a_mapping_reaches_kernels(queue, flags):
    buffer = holding(queue, np.arange(16, dtype=np.uint32))
    mapped, _ = cl.enqueue_map_buffer(queue, buffer, getattr(cl.map_flags, flags), 8, (4,), np.uint32)
    assert buffer.map_count == 1
    mapped[:] = 100
    mapped.base.release()
    increment(queue, buffer)
    mapped, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 4, (6,), np.uint32)
    assert list(mapped) == [2, 101, 101, 101, 101, 7]


@hosted
def test_mapping_a_host_pointer_buffer_updates_the_hosts_own_array(queue):
    data = np.arange(64, dtype=np.uint32)
    buffer = cl.Buffer(queue.context, FLAGS.USE_HOST_PTR, hostbuf=data)
    increment(queue, buffer)
    mapped, _ = cl.enqueue_map_buffer(
        queue, buffer.get_sub_region(128, 128), cl.map_flags.READ, 0, (32,), np.uint32
    )
    assert mapped.ctypes.data == data.ctypes.data + 128
    assert list(data[32:]) == list(range(33, 65))


@hosted
def test_memory_runs_out_and_comes_back(queue):
    size = queue.device.max_mem_alloc_size
    for _ in range(2):
        buffers = []
        with pytest.raises(cl.MemoryError, match="MEM_OBJECT_ALLOCATION_FAILURE"):
            while len(buffers) * size <= queue.device.global_mem_size:
                buffers.append(cl.Buffer(queue.context, 0, size))
        assert buffers
        for buffer in buffers:
            buffer.release()
