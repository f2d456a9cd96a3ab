import runpy
import struct
import sys
import zlib

import numpy as np
import pytest

from tests.support import ROOT


@pytest.mark.parametrize(("name", "lines"), [("matmul", 2), ("reduction", 1)])
def test_an_example_finds_its_results_right(name, lines, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert capsys.readouterr().out.count(": right, in ") == lines


def test_mandelbrot_writes_the_set_and_shows_it(tmp_path, monkeypatch, capsys):
    path = tmp_path / "picture.png"
    monkeypatch.setattr(sys, "argv", ["mandelbrot.py", "--width", "48", "-o", str(path)])
    assert runpy.run_path(str(ROOT / "examples" / "mandelbrot.py"))["main"]() == 0
    *shown, summary = capsys.readouterr().out.splitlines()
    assert len(shown) == 18 and "cycles" in summary

    data = path.read_bytes()
    assert struct.unpack(">2I", data[16:24]) == (48, 36)
    rows = np.frombuffer(zlib.decompress(data[data.index(b"IDAT") + 4 : -16]), np.uint8).reshape(36, -1)
    black = ~rows[:, 1:].reshape(36, 48, 4)[..., :3].any(axis=2)
    row, column = np.mgrid[:36, :48]
    c = (-2.25 + column / 16) + 1j * (1.125 - row / 16)
    z, inside = np.zeros_like(c), np.ones(c.shape, bool)
    for _ in range(47):
        z = np.where(inside, z * z + c, z)
        inside &= abs(z) <= 2
    # Single precision may decide a point on the edge the other way.
    assert (black != inside).sum() <= 4
