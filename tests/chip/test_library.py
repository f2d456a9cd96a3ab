"""Reading Liberty files."""

import gzip

import pytest

from tests.chip.cells import SKY130, library_text
from vortex_hdl import InputError
from vortex_hdl.chip.liberty import evaluate
from vortex_hdl.chip.library import Library

TEXT = library_text()


def load(tmp_path, data):
    (tmp_path / "cells.lib").write_bytes(data)
    return Library.load(tmp_path / "cells.lib")


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        gzip.compress(TEXT.encode()),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("For tests", "\N{COPYRIGHT SIGN} 2001").encode("latin-1"),
        library_text(ns=0.001, pf=0.001).encode(),
    ],
    ids=["plain", "gzip", "windows", "latin-1", "ps and fF"],
)
def test_a_library_reads_the_same_however_it_is_saved(tmp_path, data):
    library = load(tmp_path, data)
    assert "BANNED" not in library.cells
    assert [cell.name for cell in library.sizes[library.inverter]] == ["INV", "INV4"]
    assert library.cells["NAND"].outputs == {"Y": 0b0111} and library.flip_flop.clock == "C"
    assert library.cells["INV4"].inputs == {"A": pytest.approx(0.008)}
    assert library.cells["INV4"].delay(0.8, 0.5) == pytest.approx(0.02 + 0.8 / 8 + 0.5 * 8 / 4)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "must hold one group"),
        (b"module cells;", "line 1 has 'module cells;'"),
        (TEXT[: TEXT.index("cell (DFF)")].encode(), "ends inside the library of line 2"),
        (gzip.compress(TEXT.encode())[:-20], "ended before"),
        (TEXT.encode("utf-16"), "line 1 has"),
        (TEXT.replace("area : 2;", "area : two;").encode(), "in the cell BUF, could not convert"),
        (TEXT.replace("area : 2;", "area : nan;").encode(), "in the cell BUF, nan is no finite number"),
        (TEXT.replace("A^B", "A^Z").encode(), "in the cell XOR, the function"),
        (TEXT.replace('index_1 ("0, 1")', 'index_1 ("0, 1, 2")').encode(), "do not match its indices"),
        (TEXT.replace("1ns", "1 parsec").encode(), "no unit"),
        (TEXT.replace('clocked_on : "C"', 'clocked_on : "!C"').encode(), "has no flip-flop"),
        (TEXT.replace("capacitance : 0.002", "capacitance : 0").encode(), "INV has no capacitance"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_library_is_refused_with_the_cause(tmp_path, data, cause):
    with pytest.raises(InputError, match=f"cells.lib is not a usable Liberty library: .*{cause}"):
        load(tmp_path, data)


@pytest.mark.parametrize(
    ("function", "truth"),
    [("A B + C", 0xF8), ("A | B & C", 0xEA), ("!A B", 0x44), ("(A+B)' C", 0x10), ("A ^ B * C", 0x60)],
)
def test_functions_have_libertys_precedence(function, truth):
    assert evaluate(function, {"A": 0xAA, "B": 0xCC, "C": 0xF0}) & 0xFF == truth


@pytest.mark.skipif(not SKY130.exists(), reason="sky130 is not beside this checkout")
def test_sky130_gives_its_ordinary_cells():
    library = Library.load(SKY130)
    assert library.flip_flop.name == "sky130_fd_sc_hd__dfxtp_1" and library.flip_flop.area == 20.0192
    assert not [name for name in library.cells if "lpflow" in name or "sdf" in name or "dlx" in name]
    assert library.wire_load(2) == pytest.approx(32.1136 * 1.42e-5)
