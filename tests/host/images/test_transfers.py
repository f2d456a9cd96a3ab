"""The host's calls on images, against the same operations in numpy."""

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

from tests.host.images.pictures import CALLS, FLAGS, KINDS, image_of, noise, pitches, pixels_of
from tests.host.support import hosted

every_kind = pytest.mark.parametrize("name", KINDS)


def inner(kind):
    """The origin, region and numpy index of a part that touches no near edge."""
    origin = (2, 1, 1)[: len(kind.shape)]
    region = (4, 2, 2)[: len(kind.shape)]
    return origin, region, tuple(slice(at, at + size) for at, size in zip(origin, region, strict=True))[::-1]


def padded(pixels):
    """The same pixels, with room after each row and each slice."""
    room = [(0, 0), *[(0, 2)] * (pixels.ndim - 2), (0, 0)]
    return np.pad(pixels, room)[tuple(map(slice, pixels.shape))]


@every_kind
@hosted
def test_a_write_and_a_read_keep_to_their_region_and_pitches(queue, name):
    kind = KINDS[name]
    origin, region, index = inner(kind)
    pixels, patch = noise(kind), padded(noise(kind, seed=2)[index].copy())
    image = image_of(queue, kind, padded(pixels))
    CALLS._enqueue_write_image(queue, image, origin, region, patch.base, *pitches(kind, patch))
    pixels[index] = patch
    assert_array_equal(pixels_of(queue, image, pixels), pixels)
    back = np.zeros_like(patch.base)
    CALLS._enqueue_read_image(queue, image, origin, region, back, *pitches(kind, patch))
    assert_array_equal(back, patch.base)


@every_kind
@hosted
def test_copies_pass_between_images_and_buffers(queue, name):
    kind = KINDS[name]
    origin, region, index = inner(kind)
    zero, corner = (0,) * len(origin), tuple(map(slice, region[::-1]))
    first, second = noise(kind), noise(kind, seed=2)
    source, target = image_of(queue, kind, first), image_of(queue, kind, second)
    CALLS._enqueue_copy_image(queue, source, target, origin, zero, region)
    second[corner] = first[index]
    assert_array_equal(pixels_of(queue, target, second), second)

    buffer, packed = cl.Buffer(queue.context, 0, 3 + second[index].size), np.empty_like(second[index])
    CALLS._enqueue_copy_image_to_buffer(queue, target, buffer, origin, region, 3)
    cl.enqueue_copy(queue, packed, buffer, src_offset=3)
    assert_array_equal(packed, second[index])
    CALLS._enqueue_copy_buffer_to_image(queue, buffer, source, 3, zero, region)
    first[corner] = packed
    assert_array_equal(pixels_of(queue, source, first), first)


@hosted
def test_a_slice_passes_between_kinds(queue):
    flat, solid = KINDS["image2d_t"], KINDS["image3d_t"]
    picture, volume = noise(flat), noise(solid, seed=2)
    source, target = image_of(queue, flat, picture), image_of(queue, solid, volume)
    cl.enqueue_copy(queue, target, source, src_origin=(0, 0), dest_origin=(0, 0, 2), region=flat.shape)
    volume[2] = picture
    assert_array_equal(pixels_of(queue, target, volume), volume)


@every_kind
@hosted
def test_a_fill_keeps_to_its_region(queue, name):
    kind = KINDS[name]
    origin, region, index = inner(kind)
    pixels = noise(kind)
    image = image_of(queue, kind, pixels)
    cl.enqueue_fill_image(queue, image, np.array([1, 2, 300, 4], np.uint32), origin, region)
    pixels[index] = 1, 2, 255, 4
    assert_array_equal(pixels_of(queue, image, pixels), pixels)


@every_kind
@pytest.mark.parametrize("placement", ["COPY_HOST_PTR", "USE_HOST_PTR"])
@hosted
def test_a_mapped_region_can_be_read_and_changed(queue, name, placement):
    kind = KINDS[name]
    origin, region, index = inner(kind)
    pixels, host = noise(kind), padded(noise(kind))
    image = image_of(queue, kind, host, flags=getattr(FLAGS, placement))
    cl.enqueue_fill_image(queue, image, np.full(4, 9, np.uint32), origin, region)
    both, shape = cl.map_flags.READ | cl.map_flags.WRITE, pixels[index].shape
    view, _, *reported = cl.enqueue_map_image(
        queue, image, both, origin, region, shape, np.uint8, strides=host.strides
    )
    assert (view == 9).all() and reported == [image.row_pitch, image.slice_pitch]
    assert np.shares_memory(view, host) == (placement == "USE_HOST_PTR")
    view[:] = pixels[index] = noise(kind, seed=2)[index]
    view.base.release(queue)
    assert_array_equal(pixels_of(queue, image, pixels), pixels)
