"""Every format against LLVM's own conversions, and then damaged on purpose and at random."""

import struct
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.runtime.samples import PROGRAMS, elf_of, program_of
from vortex_hdl import InputError
from vortex_hdl.compiler.images import elf_to_vxbin
from vortex_hdl.runtime.loaders import load_program, parse_elf, parse_intel_hex, parse_vxbin
from vortex_hdl.tools.toolsets import LLVM

BASE = 0x8000_0000
#: Offsets of fields in an ELF's header, and in a program header.
TYPE, MACHINE, ENTRY, FLAGS = 16, 18, 24, 36
ADDRESS, FILE_SIZE, MEMORY_SIZE = 12, 16, 20


def contents(program):
    """The bytes that are not zero, by address."""
    return {at + index: byte for at, data, _ in program.segments for index, byte in enumerate(data) if byte}


def record(kind, offset=0, payload=b""):
    body = bytes([len(payload), offset >> 8, offset & 0xFF, kind]) + payload
    return f":{body.hex()}{-sum(body) % 256:02x}\n".upper()


HIGH, CODE, END = record(4, payload=b"\x80\0"), record(0, payload=b"\x0b\0\0\0"), record(1)


def patched(offset, value, size=4, *, segment=None):
    data = bytearray(elf_of("squares.c"))
    if segment is not None:
        table, count = struct.unpack_from("<I", data, 28)[0], struct.unpack_from("<H", data, 44)[0]
        offset += [at for at in range(table, table + 32 * count, 32) if data[at : at + 4] == b"\1\0\0\0"][
            segment
        ]
    data[offset : offset + size] = value.to_bytes(size, "little")
    return bytes(data)


def refusal(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError) as caught:
        load_program(tmp_path / name)
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    directory = tmp_path_factory.mktemp("formats") / "d\xe9j\xe0 vu"
    directory.mkdir()
    (directory / "a.out").write_bytes(elf_of("squares.c"))
    (directory / "A.VXBIN").write_bytes(elf_to_vxbin(elf_of("squares.c")))
    for form, name in ("ihex", "A.HEX"), ("binary", "A.BIN"):
        LLVM.run("llvm-objcopy", ["-O", form, "a.out", name], cwd=directory)
    return directory


@pytest.mark.parametrize("name", ["a.out", "A.VXBIN", "A.HEX", "A.BIN"])
def test_every_format_loads_the_same_program(converted, name):
    program = load_program(converted / name)
    assert (program.entry, program.stack_check) == (BASE, True)
    assert contents(program) == contents(program_of("squares.c"))


def test_only_a_marked_program_has_its_stacks_checked():
    assert not program_of("endings.S", "ENDING=halt").stack_check


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n" + text.lower().replace("\n", " \t\n\n") + "\x1a").encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_hex_loads_as_editors_save_it(converted, save):
    text = (converted / "A.HEX").read_text()
    assert parse_intel_hex(save(text), "a").segments == parse_intel_hex(text.encode(), "a").segments


def test_hex_in_another_encoding_is_refused_with_the_cause():
    with pytest.raises(InputError, match=r"UTF-16.*save it again as UTF-8"):
        parse_intel_hex(END.encode("utf-16"), "a")


def test_hex_takes_segment_addresses_and_records_out_of_order():
    text = record(2, payload=b"\x10\0") + record(0, 8, b"late") + record(0, 4, b"soon")
    program = parse_intel_hex((text + record(3, payload=b"\x10\0\0\4") + END).encode(), "a")
    assert (program.entry, sorted(program.segments)) == (
        0x1_0004,
        [(0x1_0004, b"soon", 4), (0x1_0008, b"late", 4)],
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (HIGH + CODE.replace("F1", "F2") + END, "line 2: the checksum is F2, and should be F1"),
        (HIGH + CODE, "truncated"),
        (HIGH + CODE[:-5] + "\n" + END, "line 2: the record is truncated"),
        (HIGH + ":04zz\n", "line 2: a record must consist of pairs of hex digits"),
        ("@80000000\n0b 00 00 00\n", "line 1: not Intel hex"),
        (HIGH + record(6) + END, "unknown record type 06"),
        (record(4, payload=b"\x80") + END, "type 04 holds 2 bytes, not 1"),
        (HIGH + CODE + record(0, 2, b"xx") + END, "the segments at 0x80000000 and 0x80000002 overlap"),
        (HIGH + CODE + END + CODE, "line 4: text follows the end-of-file record"),
        (CODE + END, "no code at the entry point 0x80000000"),
        (END, "nothing to load"),
        (record(4, payload=b"\xff\xff") + record(0, 0xFFFE, b"abcd") + END, "past the end of memory"),
    ],
)
def test_bad_hex_is_refused(tmp_path, text, words):
    assert words in refusal(tmp_path, "bad.hex", text.encode())


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda: b"", "empty"),
        (lambda: b"#!/bin/sh\n", "not an ELF file"),
        (lambda: elf_of("squares.c")[:30], "truncated"),
        (lambda: elf_of("squares.c")[:5000], "truncated"),
        (lambda: elf_of("squares.c")[:-1], "truncated"),
        (lambda: patched(MACHINE, 40, 2), "for 32-bit ARM"),
        (lambda: patched(TYPE, 3, 2), "position-independent"),
        (lambda: patched(ENTRY, 0x1000), "no code at the entry point 0x00001000"),
        (lambda: patched(ENTRY, BASE + 2), "must be a multiple of 4"),
        (lambda: patched(ADDRESS, BASE + 4, segment=-1), "overlap"),
        (lambda: patched(MEMORY_SIZE, 0x7000_0000, segment=-1), "the limit is 1,073,741,824"),
        (lambda: patched(MEMORY_SIZE, 0xF000_0000, segment=-1), "past the end of memory"),
        (lambda: patched(MEMORY_SIZE, 4, segment=0), "more bytes than its size"),
        (lambda: patched(FILE_SIZE, 1 << 28, segment=0), "truncated"),
    ],
)
def test_a_damaged_elf_is_refused(tmp_path, damage, words):
    assert words in refusal(tmp_path, "bad.elf", damage())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--target=riscv64", "-march=rv64g"], "a 64-bit ELF file"),
        (["--target=riscv32", "-march=rv32imc"], "compressed instructions"),
        (["--target=riscv32", "-march=rv32im", "-c"], "an object file"),
    ],
)
def test_an_elf_for_another_risc_v_is_refused(tmp_path, flags, words):
    command = [
        *flags,
        "-nostdlib",
        "-fuse-ld=lld",
        "-Wl,-emain",
        PROGRAMS / "recursion.c",
        "-o",
        tmp_path / "out",
    ]
    LLVM.run("clang", command)
    assert words in refusal(tmp_path, "other.elf", (tmp_path / "out").read_bytes())


def test_a_program_for_the_host_is_refused():
    with pytest.raises(InputError, match=r"the GPU runs 32-bit RISC-V|not an ELF file"):
        load_program(sys.executable)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (struct.pack("<QQ", BASE, BASE + 4), "truncated"),
        (struct.pack("<QQ", BASE, BASE - 4) + bytes(4), "not a 32-bit .vxbin"),
        (struct.pack("<QQ", 1 << 32, (1 << 32) + 4) + bytes(4), "not a 32-bit .vxbin"),
        (struct.pack("<QQ", BASE, BASE + 4) + bytes(8), "its header allows 4"),
        (struct.pack("<QQ", 0x100, 1 << 32) + bytes(8), "the limit is"),
    ],
)
def test_a_bad_vxbin_is_refused(tmp_path, data, words):
    assert words in refusal(tmp_path, "bad.vxbin", data)


def test_a_file_of_another_kind_says_what_would_do(tmp_path):
    assert "Device.launch" in refusal(tmp_path, "kernel.cl", b"kernel void k() {}")
    assert ".elf, .vxbin, .bin, .hex" in refusal(tmp_path, "notes.txt", b"text")


def loads_or_is_refused(parse, data):
    try:
        program = parse(data, "fuzzed")
    except InputError as error:
        assert str(error).startswith("fuzzed")
        return
    assert all(len(data) <= size and 0 <= at <= (1 << 32) - size for at, data, size in program.segments)
    assert any(at <= program.entry < at + size for at, _, size in program.segments)
    assert isinstance(str(program.locate(program.entry)), str)


# Most of the changes fall in the headers at the start and the section table at the end.
CHANGES = st.lists(
    st.tuples(st.integers(-700, 150) | st.integers(0, 1 << 16), st.integers(0, 255)), max_size=6
)


@settings(max_examples=400)
@given(CHANGES, st.none() | st.integers(0, 6000))
def test_no_damage_to_an_elf_escapes_as_another_exception(changes, length):
    data = bytearray(elf_of("endings.S", "ENDING=halt"))
    for offset, value in changes:
        data[offset % len(data)] = value
    loads_or_is_refused(parse_elf, bytes(data[:length]))


RECORDS = st.builds(record, st.integers(0, 6), st.integers(0, 0xFFFF), st.binary(max_size=5))


@settings(max_examples=200)
@given(
    st.lists(RECORDS | st.sampled_from([HIGH, CODE, END]) | st.text(max_size=12), max_size=6),
    st.binary(max_size=3),
)
def test_no_hex_escapes_as_another_exception(lines, noise):
    loads_or_is_refused(parse_intel_hex, noise + "".join([HIGH, CODE, *lines, END]).encode())


@given(st.integers(0, 1 << 33), st.integers(-8, 1 << 33), st.binary(max_size=20), st.integers(0, 40))
def test_no_vxbin_escapes_as_another_exception(start, size, image, length):
    loads_or_is_refused(parse_vxbin, (struct.pack("<QQ", start, max(start + size, 0)) + image)[:length])
