"""compile_program: its options, its cache and its errors."""

import io
import struct

import pytest
from elftools.elf.elffile import ELFFile

from tests.firmware.running import run
from tests.support import TINY
from vortex_hdl.compiler.cc import APIS, compile_program
from vortex_hdl.compiler.cc.clang import FIRMWARE
from vortex_hdl.compiler.images import elf_to_vxbin
from vortex_hdl.errors import CompileError, InputError
from vortex_hdl.tools import toolsets as tools

EXIT_WITH_6 = "_start:\n li t0, 6\n sw t0, 0x88(zero)\n .word 0x0b\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture
def exit_code(tmp_path):
    def exit_code(*sources, **options):
        (tmp_path / "program.elf").write_bytes(compile_program(sources, **options))
        return run(tmp_path / "program.elf", TINY).exit_code

    return exit_code


def test_c_cpp_and_assembly_link_together(write, exit_code):
    sources = [
        write(
            "main.c",
            '#include "one.h"\nint two(void), three(void);\nint main() { return ONE + two() + three(); }',
        ),
        write("two.cpp", 'extern "C" int two() { return [] { return TWO; }(); }'),
        write("three.S", ".globl three\nthree: li a0, THREE\nret\n"),
    ]
    directory = write("headers/one.h", "#define ONE 100").parent
    assert exit_code(*sources, include_dirs=[directory], defines=["TWO=20", "THREE"]) == 121


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("unix.C", "template <int n> int f() { return n; }\nint main() { return f<6>(); }\n"),
        (
            "names.c",
            "int é = 6;\n__attribute__((noinline)) int ö() { return é; }\nint main() { return ö(); }",
        ),
        ("MAIN.CPP", "int main() { return int{6}; }\n"),
        ("déjà vu, 100%/a b.c", "int main(void) { return 6; }\n"),
        ("-o.c", "int main(void) { return 6; }\n"),
        ("@options.c", "int main(void) { return 6; }\n"),
        ("start.s", f"# if this were a directive, it would be a bad one\n{EXIT_WITH_6}"),
        ("START.S", EXIT_WITH_6),
        ("déjà vu/START.ASM", EXIT_WITH_6),
    ],
)
def test_files_as_windows_saves_them(write, exit_code, name, text, tmp_path, monkeypatch):
    write(name, "\ufeff" + text.replace("\n", "\r\n"))
    monkeypatch.chdir(tmp_path)
    assert exit_code(name) == 6


def test_a_trap_ends_the_program(write, exit_code):
    assert (
        exit_code(write("trap.c", "volatile int bad = 1;\nint main(void) { if (bad) __builtin_trap(); }"))
        == 134
    )


@pytest.mark.parametrize("api", APIS)
def test_a_void_main_warns_and_exits_with_zero(write, exit_code, api, capsys):
    source = write("void.c", 'void main() { __asm__ volatile("li a0, 9" ::: "a0"); }')
    for _ in ("built", "cached"):
        assert exit_code(source, api=api) == 0
        assert "void.c:1:1: warning" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["c", "cpp"])
@pytest.mark.parametrize("api", APIS)
def test_all_headers_compile_together_without_warnings(write, api, suffix, capsys):
    names = [
        path.name for path in (FIRMWARE / "include" / "standard").iterdir() if path.suffix or suffix == "cpp"
    ]
    names += [path.name for path in (FIRMWARE / "include" / api).rglob("*.h")] + ["math.h", "VX_config.h"]
    source = write(f"all.{suffix}", "".join(f"#include <{name}>\n" for name in names) + "int main() {}")
    assert compile_program([source], api=api).startswith(b"\x7fELF")
    assert "warning" not in capsys.readouterr().err


def test_a_second_compilation_only_preprocesses(write, monkeypatch):
    source = write("main.c", "int main(void) { return 1; }")
    first = compile_program([source])
    commands, original = [], tools.Toolset.run

    def record(toolset, program, arguments, **options):
        commands.append((program, "-E" in arguments))
        return original(toolset, program, arguments, **options)

    monkeypatch.setattr(tools.Toolset, "run", record)
    assert compile_program([source]) == first
    assert commands == [("clang", True)]


@pytest.mark.parametrize(
    ("name", "text", "part"),
    [
        ("main.c", '#include "part.h"\nint main(void) { return VALUE; }', "#define VALUE {}"),
        ("main.s", '.globl main\nmain:\n.include "part.h"\nret\n', "li a0, {}\n"),
    ],
)
def test_a_change_in_an_included_file_is_seen(write, exit_code, name, text, part):
    source = write(name, text)
    for value in (1, 2):
        write("part.h", part.format(value))
        assert exit_code(source) == value


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("bad.c", "int main(void) {\n return x;\n}", r"bad\.c:2:9: error: use of undeclared identifier 'x'"),
        ("bad.c", '#include "absent.h"', r"bad\.c:1:10: fatal error: 'absent.h' file not found"),
        (
            "bad.c",
            'int main(void) {\n __asm__("nonsense");\n}',
            r"bad\.c:2:\d+: error: unrecognized instruction",
        ),
        ("bad.s", "nop\nnonsense\n", r"bad\.s:2:1: error: unrecognized instruction"),
        ("bad.S", "nop\nc.nop\n", r"bad\.S:2:1: error: instruction requires"),
        (
            "bad.c",
            "int absent(void);\nint main(void) { return absent(); }",
            r"(?s)undefined symbol: absent.*bad\.c:2",
        ),
        ("bad.c", "#include <stdlib.h>\nint main(void) { return !malloc(1); }", "there is no heap"),
        ("bad.cpp", "int *volatile p;\nint main() { p = new int; }", "undefined symbol: operator new"),
        ("empty.c", "", "undefined symbol: main"),
    ],
)
def test_errors_carry_the_diagnostics(write, name, text, message):
    with pytest.raises(CompileError, match=message):
        compile_program([write(name, text)])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("absent.c", {}, "Cannot read .*absent.c"),
        ("notes.txt", {}, "notes.txt is not C, C.. or assembly"),
        ("wide.c", {}, "wide.c is UTF-16"),
        ("main.c", {"api": "1.x"}, "the APIs are 2019, 2020, 2.x"),
        ("main.c", {"optimization": "9"}, "Unknown optimization level '9'"),
        ("main.c", {"defines": ["=1"]}, "Cannot define '=1'"),
        ("main.c", {"include_dirs": ["no such place"]}, "no such place for headers"),
    ],
)
def test_bad_input_is_named(write, tmp_path, name, options, message):
    write("main.c", "int main(void) {}")
    write("notes.txt", "")
    (tmp_path / "wide.c").write_text("int main(void) {}", encoding="utf-16")
    with pytest.raises(InputError, match=message):
        compile_program([tmp_path / name], **options)


def test_a_vxbin_spans_the_program_and_stores_no_zeros(write):
    elf = compile_program([write("main.c", 'char text[] = "marker", zeros[100000];\nint main(void) {}')])
    symbols = {
        each.name: each["st_value"]
        for each in ELFFile(io.BytesIO(elf)).get_section_by_name(".symtab").iter_symbols()
    }
    image = elf_to_vxbin(elf)
    assert struct.unpack_from("<QQ", image) == (0x8000_0000, symbols["_end"])
    assert image[16 + symbols["text"] - 0x8000_0000 :].startswith(b"marker\0")
    assert symbols["_end"] - symbols["zeros"] >= 100000 > 10 * len(image)


def test_a_vxbin_must_begin_with_its_entry(write):
    with pytest.raises(InputError, match="_start is at 0x80000004"):
        elf_to_vxbin(compile_program([write("late.s", f"nop\n{EXIT_WITH_6}")]))
