"""Formatting, the console, and the string functions."""

import ctypes
import random
import re
import struct

import pytest

from tests.firmware.running import INPUT, OUTPUT, loaded, run, run_cleanly
from tests.support import MULTICORE, TINY, VORTEX

THREADS = VORTEX.warps * VORTEX.threads
LENGTHS = {"hh": 8, "h": 16, "": 32, "l": 32, "z": 32, "ll": 64, "j": 64}


def host_format(form, value):
    snprintf = ctypes.CDLL(None).snprintf
    snprintf.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p]
    text = ctypes.create_string_buffer(2048)
    snprintf(text, len(text), form.encode(), value)
    return text.value


def layout(rng, flags):
    chosen = "".join(flag for flag in flags if rng.random() < 0.25)
    width, precision = (
        rng.choice(["", "", "1", "8", "25"]),
        rng.choice(["", "", ".", ".1", ".3", ".12", ".17"]),
    )
    return f"%{chosen}{width}{precision}"


def integer_case(rng):
    letter, length = rng.choice("diuoxX"), rng.choice(list(LENGTHS))
    form = layout(rng, "-0" + ("+ " if letter in "di" else "" if letter == "u" else "#"))
    value = rng.choice([0, 1, -1, 1 << 31, 1 << 63, rng.getrandbits(64), rng.getrandbits(20)]) % (1 << 64)
    # A long and a size_t are wider on the host.
    host_length = "" if LENGTHS[length] == 32 else length
    argument = ctypes.c_uint64(value) if LENGTHS[length] == 64 else ctypes.c_uint32(value)
    return (
        form + length + letter,
        struct.pack("<Q", value),
        host_format(form + host_length + letter, argument),
    )


def float_case(rng, form=None, value=None):
    form = form or layout(rng, "-0+ #") + rng.choice("feEgG")
    if value is None:
        ties = rng.randrange(200) / 16
        value = rng.choice([0.0, ties, 9.9996, 0.0001, 1e6, rng.random() * 10 ** rng.randrange(-12, 22)])
        value *= rng.choice([1, -1])
    return form, struct.pack("<d", value), host_format(form, ctypes.c_double(value))


EXTREMES = [
    ("%f", 1.7976931348623157e308), ("%.17g", 5e-324), ("%.400e", 2.2250738585072009e-308), ("%.0f", 0.5),
    ("%.0f", 1.5), ("%.0f", 2.5), ("%.2f", 0.004), ("%.2f", 0.005), ("%f", 1e-30), ("%g", 999999.5),
    ("%g", 0.00009999999), ("%.30f", 0.1), ("%.0e", 9.5), ("%#.0f", 3.0), ("%.3f", 1e23), ("%G", 1e-100),
]  # fmt: skip


@pytest.mark.parametrize(
    ("api", "rounds"), [("2.x", 12), ("2020", 2), pytest.param("2.x", 200, marks=pytest.mark.soak)]
)
def test_numbers_format_as_in_the_host_c_library(api, rounds):
    rng = random.Random(rounds)
    cases = [float_case(rng, *extreme) for extreme in EXTREMES] if api == "2.x" else []
    cases += [rng.choice([integer_case, float_case])(rng) for _ in range(rounds * THREADS)]
    table = b"".join(struct.pack("<24s8s", f"%.0s{form}".encode(), value) for form, value, _ in cases)
    with loaded("formats.c", api=api) as device:
        device.write(INPUT, struct.pack("<I4x", len(cases) // THREADS) + table)
        run_cleanly(device)
        results = struct.iter_unpack("<i508s", device.read(OUTPUT, 512 * len(cases)))
    for (form, _, expected), (length, text) in zip(cases, results, strict=True):
        assert (form, text.rstrip(b"\0"), length) == (form, expected, len(expected))


def test_text_pointers_binary_and_special_values():
    assert run("printing.c").console.splitlines() == [
        "a|  b|c  |text|  text|text  |te|%",
        "34|   1|2   |3.14|0",
        "1010|0b101|00000011|0x1234|(null)|%y|%",
        "0x1p+0|-0X1.999999999999AP-4|0x2.0p+0|0x1.p+1|0x0p+0|0x00001.8p+0",
        "inf|  INF|nan  | -inf|-0.000000",
        "1 2 3 4 5 6 7 8 10000000000 2.5 4",
        "becomes puts",
        "5 340",
        "-42 ffffffff 2.500",
    ]


@pytest.mark.parametrize("api", ["2.x", "2020"])
@pytest.mark.parametrize("config", [VORTEX, MULTICORE], ids=["one core", "four cores"])
def test_every_thread_prints_a_whole_line_and_lanes_keep_their_order(api, config):
    with loaded("lines.c", config, api=api) as device:
        lines = run_cleanly(device).console.splitlines()
    by_warp = sorted(lines, key=lambda line: int(re.findall(r"\d+", line)[0]) // config.threads)
    assert by_warp == [f"thread {n}: {'has':>{9 - n % 7}} {n / 4:.2f}" for n in range(16)]


STRINGS = [
    (b"", b""), (b"", b"a"), (b"a", b""), (b"banana", b"nan"), (b"banana", b"banana"), (b"ban", b"banana"),
    (b"abc", b"abd"), (b"\xe9a", b"za"), (b" -120 apples", b" -12"), (b"+7", b"x"), (b"aaab", b"aab"),
    (b"a rather long piece of text", b"text"), (b"sixteen letters.", b"s"), (b"xyz", b"zyx"), (b"0042", b"0"),
    (b"mississippi", b"issip"),
]  # fmt: skip


@pytest.mark.parametrize("api", ["2.x", "2020"])
def test_string_functions_on_different_data_in_each_lane(api):
    result_layout = struct.Struct("<10i64s16s32s32s")
    with loaded("strings.c", api=api) as device:
        device.write(INPUT, b"".join(struct.pack("32s32s", *pair) for pair in STRINGS))
        run_cleanly(device)
        results = result_layout.iter_unpack(device.read(OUTPUT, result_layout.size * THREADS))

    def order(a, b):
        return (a > b) - (a < b)

    for thread, ((left, right), result) in enumerate(zip(STRINGS, results, strict=True)):
        length, shift, padded = len(left), thread % 5, left.ljust(32, b"\0")
        places = left.find(b"a"), left.rfind(b"a"), left.find(right)
        number = re.match(rb"\s*[-+]?\d+", left)
        expected = result_layout.pack(
            length, order(left, right), order(left[:2], right[:2]),
            order(left, right.ljust(32, b"\0")[:length]),
            *(INPUT + 64 * thread + place if place >= 0 else 0 for place in places),
            length - len(left.lstrip(right) if right else left),
            next((index for index, byte in enumerate(left) if byte in right), length),
            int(number[0]) if number else 0,
            left + right + left[:3], left, padded[:shift] + padded[2 : 2 + length] + padded[shift + length :],
            b"\0" * shift + b"#" * length,
        )  # fmt: skip
        assert result == result_layout.unpack(expected)


def test_percent_n_stores_the_length_so_far(tmp_path):
    source = tmp_path / "count.c"
    source.write_text(
        '#include <stdio.h>\nint main(void) { int n = -1; printf("%5d%n %d\\n", 1, &n, 2); return n; }\n'
    )
    result = run(source, TINY)
    assert (result.console, result.exit_code) == ("    1 2\n", 5)


def test_wide_characters_print_as_utf_8(tmp_path):
    source = tmp_path / "wide.c"
    source.write_text(
        '#include <stdio.h>\nint main(void) { return printf("%ls|%6ls|%-4lc|%.4ls|%lc|%ls\\n", '
        'L"aé€😀", L"né", 0x20ac, L"a€€", 0xd800, (int *)0); }\n',
        encoding="utf-8",
    )
    result, expected = run(source, TINY), "aé€😀|   né|€ |a€|\ufffd|(null)\n"
    assert (result.console, result.exit_code) == (expected, len(expected.encode()))
