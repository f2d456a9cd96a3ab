"""`vortex-hdl cc` on OpenCL C. tests/host/soc runs what it writes."""

import re
from pathlib import Path

import pytest

from tests.host.soc.cpu import compiled
from tests.support import ROOT
from vortex_hdl.cli import main

SOURCE = (ROOT / "examples/soc/kernels.cl").read_text()


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.cl").write_text(SOURCE)
    Path("main.c").write_text("int main(void) { return 0; }\n")


def test_a_file_and_both_arrays_hold_the_same_bytes():
    for output in "k.vxk", "2d-filters.h", "kernels.c":
        assert main(["cc", "k.cl", "-o", output]) == 0
    data, header, source = (
        Path("k.vxk").read_bytes(),
        Path("2d-filters.h").read_text(),
        Path("kernels.c").read_text(),
    )
    assert data == compiled(SOURCE)
    for text in header, source:
        assert bytes(map(int, re.findall(r"\d+", text.partition("{")[2]))) == data
    assert "static const unsigned char _2d_filters[]" in header
    assert f"const unsigned kernels_bytes = {len(data)};\nconst unsigned char kernels[]" in source


def test_one_source_needs_no_name_for_its_output_and_replaces_no_strangers_file(capsys):
    for _ in range(2):
        assert main(["cc", "k.cl"]) == 0
        assert Path("k.vxk").read_bytes() == compiled(SOURCE)
    Path("k.vxk").write_text("notes")
    assert main(["cc", "k.cl"]) == 2
    assert "is not ours" in capsys.readouterr().err and Path("k.vxk").read_text() == "notes"


def test_sources_are_linked_with_the_options_given():
    Path("my headers").mkdir()
    Path("my headers/by.h").write_text("#define BY (A + B)\n")
    Path("a.cl").write_text("float by(void);\nkernel void scale(global float *x) { *x *= by(); }\n")
    Path("b.cl").write_text('#include "by.h"\nfloat by(void) { return BY; }\n')
    assert main(["cc", "a.cl", "b.cl", "-Imy headers", "-DA=1 + 1", "--cl-options=-DB=2", "-o", "k.vxk"]) == 0
    assert b"scale\0" in Path("k.vxk").read_bytes()


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        ("main.c", SOURCE, "Name the output with -o"),
        ("k.cl -o double.h", SOURCE, "it cannot be 'double'"),
        ("k.cl -o k.elf", SOURCE, "kernels go in a .vxk file"),
        ("k.cl -o main.c", SOURCE, "would replace source code"),
        ("k.cl main.c -o k.vxk", SOURCE, "main.c cannot be linked with OpenCL C"),
        ("main.c -o k.vxk", SOURCE, "is for OpenCL C"),
        ("k.cl -o k.vxk --sanitize", SOURCE, "do not apply"),
        ("k.cl -o k.vxk -Os", SOURCE, "not -Os"),
        ("k.cl -o k.vxk", "kernel void k(void) {\n oops }", "k.cl:2:"),
        ("k.cl -o k.vxk", "", "no `kernel` function"),
        ("k.cl -o k.vxk", "kernel void k(sampler_t nearest) {}", "takes sampler_t nearest"),
    ],
)
def test_what_the_library_could_not_use_is_refused(words, text, message, capsys):
    Path("k.cl").write_text(text)
    assert main(["cc", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path.name for path in Path().iterdir()} == {"k.cl", "main.c"}
