import numpy as np
import pytest

from tests.runtime.launch.sources import ARGUMENTS
from vortex_hdl import InputError

RECORD = np.dtype(
    {"names": ["tag", "big", "point", "pair"], "formats": ["i1", "i8", "3f4", "2i2"],
     "offsets": [0, 8, 16, 32], "itemsize": 48}
)  # fmt: skip
SCALARS = [-128, 255, -2, 65535, -(2**31), 2**32 - 1, -(2**62), 2**63 - 1, 2.25, 1]


def integers(*values):
    return np.array(values, np.int32)


def test_python_and_numpy_scalars_take_the_type_of_their_parameter(device):
    typed = [np.dtype(code).type(value) for code, value in zip("bBhHiIqQfi", SCALARS, strict=True)]
    widened = [np.array([value])[0] for value in SCALARS]
    for values in SCALARS, typed, widened:
        out = np.zeros(10, np.int64)
        device.launch(ARGUMENTS, "scalars", 1, 1, out, *values)
        assert out.tolist() == [*SCALARS[:8], 9, 1]


def test_vectors_pass_by_value(device):
    out = np.zeros(5, np.float32)
    device.launch(ARGUMENTS, "vectors", 1, 1, out, 2, (1, 2.5, 3), bytes([7, 200]), np.arange(16) ** 2)
    assert out.tolist() == [2, 5, 6, 1400, 225]


def test_each_item_gets_its_own_copy_of_a_structure(device):
    value, out = np.array((3, -(2**40), (1, 2, 3), (10, 20)), RECORD), np.zeros(70, RECORD)
    device.launch(ARGUMENTS, "structure", 70, None, out, 2, value[()], 50)
    assert (out["tag"] == 3).all() and (out["big"] == -(2**40)).all() and (out["point"] == (1, 2, 3)).all()
    assert out["pair"].tolist() == [[10, 120 + i] if i % 2 else [110 + i, 20] for i in range(70)]


def test_constant_memory_holds_tables_and_arguments(device):
    out = np.zeros(4, np.int32)
    device.launch(ARGUMENTS, "constants", 4, None, out, integers(7, 0, 3, 5))
    assert out.tolist() == [49, 0, 9, 25]


def test_private_arrays_belong_to_one_item(any_device):
    rows = np.random.default_rng(3).integers(-99, 99, (40, 12), np.int32)
    expected = np.sort(rows)
    any_device.launch(ARGUMENTS, "private_sort", 40, None, rows)
    np.testing.assert_array_equal(rows, expected)


def test_the_stack_grows_to_suit_the_kernel(device):
    x = integers(0, 19999, *range(30))
    device.launch(ARGUMENTS, "large_private", 32, None, x)
    assert x.tolist() == list(range(32))


def test_code_that_resembles_the_c_library_needs_none(device):
    out = integers(0, 99, 17)
    device.launch(ARGUMENTS, "length_of", 3, None, np.ones(300, np.int32), out)
    assert out.tolist() == [0, 9900, 1700]


def test_64_bit_integers(device):
    random = np.random.default_rng(4)
    a = random.integers(-(2**62), 2**62, 40)
    b = random.integers(-(2**62), 2**62, 40) >> random.integers(0, 60, 40) | 1
    out = np.zeros((40, 4), np.int64)
    device.launch(ARGUMENTS, "longs", 40, None, a, b, out)
    remainder = np.fmod(a, b)
    expected = [a * b, (a - remainder) // b, remainder, a.astype(np.float32).astype(np.int64) >> (b & 63)]
    np.testing.assert_array_equal(out.T, expected)


def test_none_is_a_null_pointer(device):
    out = np.zeros(2, np.int32)
    device.launch(ARGUMENTS, "add", 2, None, integers(5, 6), None, out)
    assert out.tolist() == [4, 5]


@pytest.mark.parametrize("dtype", [np.uint32, np.uint8, [("low", "u2"), ("high", "u2")], "V4"])
def test_bytes_records_and_another_sign_pass_for_any_pointer(device, dtype):
    out = np.zeros(2, np.int32)
    device.launch(ARGUMENTS, "add", 2, None, integers(5, 6).view(dtype), integers(1, 2), out.view(dtype))
    assert out.tolist() == [6, 8]


def test_complex_numbers_pass_for_pairs_of_floats_of_their_size(device):
    source = "kernel void swap(global float2 *z) { *z = z->yx; }"
    z = np.array([1 + 2j], np.complex64)
    device.launch(source, "swap", 1, None, z)
    assert z[0] == 2 + 1j
    with pytest.raises(InputError, match="not of complex128"):
        device.launch(source, "swap", 1, None, z.astype(complex))


def test_views_are_updated_in_place(device):
    whole = np.arange(12, dtype=np.int32).reshape(3, 4)
    device.launch(ARGUMENTS, "add", 3, None, whole[:, 0], whole[::-1, 1], whole[:, 3])
    assert whole.tolist() == [[0, 1, 2, 9], [4, 5, 6, 9], [8, 9, 10, 9]]


def test_arrays_that_overlap_keep_every_change(device):
    x, y = np.zeros(4, np.int32), np.zeros(4, np.int32)
    device.launch(ARGUMENTS, "two_outputs", 1, None, x, x)
    device.launch(ARGUMENTS, "two_outputs", 1, None, y[2:], y)
    assert (x.tolist(), y.tolist()) == ([1, 2, 0, 0], [0, 2, 1, 0])


def test_a_read_only_array_may_only_be_read(device):
    frozen, out = np.frombuffer(bytes(8), np.int32), np.ones(2, np.int32)
    device.launch(ARGUMENTS, "add", 1, None, frozen, frozen, out)
    with pytest.raises(InputError, match=r"changed argument 1 \(b\), a read-only array"):
        device.launch(ARGUMENTS, "two_outputs", 1, None, out, frozen)
    assert out.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        ("ad", [], "no kernel named 'ad'; did you mean 'add'"),
        ("add", [None], r"add\(int\* a, int\* b, int\* sum\) takes 3 arguments, not 1"),
        ("add", [[1], None, None], r"argument 0 \(a\) has type global int\* and needs a numpy array"),
        ("add", [np.arange(3), None, None], "an array of int32, not of int64"),
        ("add", [np.zeros(1, np.float32), None, None], "an array of int32, not of float32"),
        ("add", [np.zeros(2, np.int16), None, None], "an array of int32, not of int16"),
        ("longs", [np.zeros(1), None, None], "an array of int64, not of float64"),
        ("vectors", [np.zeros(5, np.int32), 0, (0, 0, 0), (0, 0), [0] * 16], r"view\(numpy.float32\)"),
        ("add", [np.zeros(1, ">i4"), None, None], "little-endian"),
        ("add", [np.zeros(1, object), None, None], "plain"),
        ("vectors", [np.zeros(5), 0, (0, 0, 0), (0, 0), [0] * 16], "an array of float32, not of float64"),
        ("vectors", [None, 0, (0, 0), (0, 0), [0] * 16], "3 numbers"),
        ("scalars", [None, 128, *SCALARS[1:]], "fits in int8, not 128"),
        ("scalars", [None, 1.0, *SCALARS[1:]], "one integer, not 1.0"),
        ("scalars", [None, "1", *SCALARS[1:]], "one integer"),
        ("scalars", [None, *SCALARS[:8], 1e300, 0], "fits in float32"),
        ("structure", [None, 0, bytes(36), 0], "48 bytes, padding included, not 36"),
        ("structure", [None, 0, 5, 0], "48 bytes or a numpy record"),
    ],
)
def test_a_bad_argument_is_named_and_leaks_nothing(device, kernel, arguments, message):
    with pytest.raises(InputError, match=message):
        device.launch(ARGUMENTS, kernel, 1, None, *arguments)
    assert device.launcher.heap.used == 0


@pytest.mark.parametrize("parameter", ["image2d_t image", "sampler_t sampler"])
def test_images_and_samplers_are_left_to_the_driver(device, parameter):
    with pytest.raises(InputError, match="needs the OpenCL driver"):
        device.launch(f"kernel void k({parameter}) {{}}", "k", 1, None, np.zeros(4, np.uint8))
