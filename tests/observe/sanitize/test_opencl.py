import re
from pathlib import Path

import numpy as np
import pytest

from tests.runtime.launch import test_byte_offset as byte_offset
from tests.support import DEFAULT, MULTICORE, ROOT, TINY
from vortex_hdl import CheckError, Device, InputError, SanitizerError
from vortex_hdl.bench.apps import App
from vortex_hdl.bench.data import KERNELS
from vortex_hdl.compiler.opencl import build

HERE = Path(__file__).parent
#: A group of 64 fits in the first, and each thread of the others plays many items.
SHAPES = pytest.mark.parametrize("config", [DEFAULT, TINY, MULTICORE], ids=["default", "tiny", "multicore"])
source = byte_offset.source


def kernels_of(path):
    return re.findall(r"kernel void (\w+)", path.read_text())


def launch(device, file, kernel, items, group, options=""):
    x, o = np.arange(1, items + 1, dtype=np.int32), np.zeros(items, np.int32)
    return device.launch(HERE / file, kernel, items, group, x, o.view("V4"), options=options)


def first_finding(config, file, kernel, items, group, backend=None):
    """Its headline, and the lines that it names."""
    with Device(config, backend, sanitize=True) as device, pytest.raises(CheckError) as caught:
        launch(device, file, kernel, items, group)
    assert type(caught.value) is SanitizerError and caught.value.exit_status == 125
    text = re.split(r"\n(?! )", str(caught.value))[0]
    assert "work-item" in text and f"in kernel {kernel}" in text
    return text.partition("\n")[0], {int(line) for line in re.findall(rf"{file}:(\d+)", text)}


STUDENTS_MISTAKES = {
    "race": ("Data race on argument 1 (o)", {2}),
    "no_barrier": ("Data race on the local variable t", {4, 5}),
    "no_barrier_in_loop": ("Data race on the local variable t", {8}),
    "local_into_neighbour": ("Access outside the local variable a, which has 256 bytes", {12}),
    "local_past_end": ("Access outside the local variable a", {16}),
    "uninit_local": ("Use of an uninitialised value from the local variable h", {18, 19}),
    "uninit_private": ("Use of an uninitialised value from the private variable s", {22}),
    "private_oob": ("Access outside the private variable p, which has 16 bytes", {25}),
    "global_off_by_one": ("Access outside argument 0 (x)", {26}),
    "global_far": ("Access outside argument 0 (x)", {27}),
    "barrier_in_branch": ("A barrier that only part of a group reaches", {29}),
    "barrier_half": ("A barrier that only part of a group reaches", {32}),
}
SUBTLER_MISTAKES = {
    "between_groups": ("Data race on argument 1 (o)", {4}),
    "barrier_is_not_global": ("Data race on argument 1 (o)", {8, 10}),
    "histogram_read_early": ("Data race on the local variable counts", {16, 17}),
    "overwritten_while_read": ("Data race on the local variable tile", {23, 25}),
    "left_by_another_group": ("Use of an uninitialised value from the local variable scale", {34}),
    "uninitialised_index": ("Use of an uninitialised value from the private variable order", {39}),
    "uninitialised_bound": ("Use of an uninitialised value from the local variable count", {43}),
    "overrun_in_a_call": ("Access outside the private variable first", {48}),
    "into_the_other_buffer": ("Access outside argument 0 (x)", {57}),
    "past_a_table": ("Access outside the global variable primes", {60}),
    "two_barriers": ("Different barriers", {63, 67}),
    "one_byte_twice": ("Data race on argument 1 (o), at offset 3", {71}),
}


@SHAPES
@pytest.mark.parametrize("kernel", kernels_of(HERE / "student_bugs.cl"))
def test_each_of_a_student_s_mistakes_is_named_with_its_variable_and_lines(config, kernel):
    headline, lines = first_finding(config, "student_bugs.cl", kernel, 64, 64)
    assert headline.startswith(STUDENTS_MISTAKES[kernel][0]) and lines >= STUDENTS_MISTAKES[kernel][1]


@SHAPES
@pytest.mark.parametrize("kernel", kernels_of(HERE / "subtler.cl"))
def test_subtler_mistakes_are_found_however_the_items_are_laid_out(config, kernel):
    headline, lines = first_finding(config, "subtler.cl", kernel, 1024, 256)
    assert headline.startswith(SUBTLER_MISTAKES[kernel][0]) and lines == SUBTLER_MISTAKES[kernel][1]


def test_the_sanitizer_can_follow_the_rtl():
    assert first_finding(TINY, "student_bugs.cl", "no_barrier", 64, 64, "verilator")[1] == {4, 5}


@SHAPES
@pytest.mark.parametrize("kernel", kernels_of(HERE / "idioms.cl"))
def test_right_code_that_looks_suspicious_raises_no_alarm(config, kernel):
    with Device(config, sanitize=True, max_cycles=50_000_000) as device:
        assert launch(device, "idioms.cl", kernel, 1024, 256, "-cl-std=CL3.0 -w").exit_code == 0


@pytest.mark.parametrize("kernel", kernels_of(KERNELS / "apps.cl"))
def test_the_applications_raise_no_alarm_and_are_right(kernel):
    with Device(DEFAULT, sanitize=True) as device:
        assert App(kernel).run(device)[1]


def test_an_example_raises_no_alarm():
    a, c = np.ones((32, 32), np.float32), np.zeros((32, 32), np.float32)
    with Device(DEFAULT, sanitize=True) as device:
        device.launch(ROOT / "examples/matmul.cl", "tiled", (32, 32), (8, 8), a, a, c, 32, options="-DTILE=8")
    assert (c == 32).all()


def test_other_people_s_compression_raises_no_alarm(source):
    with Device(DEFAULT, sanitize=True) as device:
        byte_offset.test_cumsum(device, source, 100)
        byte_offset.test_compression_gives_the_bytes_of_an_independent_encoder(
            lambda _: device, source, "", 48, 32
        )


def test_a_new_buffer_is_uninitialised_until_something_writes_it():
    text = """kernel void copy(global int *from, global int *to) {
        to[get_global_id(0)] = from[get_global_id(0)] + 1;
    }"""
    with Device(TINY, sanitize=True) as device:
        binary, launcher = build(text, hints=device.hints), device.launcher
        first, second, third = (launcher.heap.allocate(16) for _ in range(3))
        device.write(first, bytes(12))
        launcher.start(binary, "copy", 3, None, [first, second]).wait()
        launcher.start(binary, "copy", 3, None, [second, third]).wait()
        with pytest.raises(
            SanitizerError, match=r"(?s)uninitialised value from argument 0 \(from\).*work-item 3 "
        ):
            launcher.start(binary, "copy", 4, None, [second, third]).wait()
        launcher.heap.free(first)
        with pytest.raises(SanitizerError, match="work-item 0 "):
            launcher.start(binary, "copy", 1, None, [launcher.heap.allocate(16), third]).wait()
        with pytest.raises(InputError, match="built without the sanitizer"):
            launcher.start(build(text), "copy", 3, None, [second, third])
