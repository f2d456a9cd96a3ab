"""Follows docs/tutorial.md, in a copy of the package."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import ROOT

STEPS = re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL | re.M)


def patch(path, difference):
    lines = difference.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    text = path.read_text()
    assert text.count(old) == 1, f"{path.name} no longer has {old!r} once"
    path.write_text(text.replace(old, new))


def passes_on_line(page, line):
    run = json.loads(re.search(r'class="run">(.*)</script>', page.read_text())[1])
    rows = [row for row in run["instructions"] if (run["files"][row[3]], row[4]) == ("blend.c", line)]
    counts = [dict(zip(run["columns"], row[5:], strict=True)) for row in rows]
    return {each["passes"] / each["accesses"] for each in counts if each["accesses"]}, run["findings"][0]


@pytest.mark.skipif(not shutil.which("gdb-multiarch"), reason="gdb-multiarch is not installed")
def test_the_tutorial_does_what_it_says(tmp_path):
    for name in "vortex_hdl", "sim":
        shutil.copytree(ROOT / name, tmp_path / name)
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": programs, "PYTHONPATH": str(tmp_path)}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, shown = str(free.getsockname()[1]), []
    for kind, name, text in STEPS:
        text = text.replace("3333", port)
        if not kind:
            shown.append(text)
        elif kind == "sh":
            subprocess.run(["sh", "-ec", text], cwd=tmp_path, env=environment, check=True)
        elif kind == "diff":
            patch(tmp_path / name, text)
        else:
            (tmp_path / name).write_text(text)

    lucky, unlucky, mended, finding, steps = (
        (tmp_path / f"{name}.txt").read_text() for name in ("lucky", "unlucky", "mended", "finding", "steps")
    )
    assert lucky == mended == "136\n" != unlucky
    assert shown[0] in finding and set(shown[1].splitlines()) <= set(steps.splitlines())
    images = np.fromfile(tmp_path / "images.bin", np.uint32).reshape(2, -1).astype(np.int64)
    assert np.array_equal(np.fromfile(tmp_path / "addsat.bin", np.uint32), images.sum(0).clip(0, 2**32 - 1))
    passes, (headline, _) = passes_on_line(tmp_path / "rows.html", 18)
    assert passes == {4} and "uncoalesced" in headline and "blend.c:18" in headline
    assert passes_on_line(tmp_path / "columns.html", 18)[0] == {1}
    rows, columns = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("rows", "columns"))
    assert columns["cycles"] < rows["cycles"]
    assert (tmp_path / "addsat.txt").read_text().count(" addsat ") == 64 * 64 // 2
    assert {name for _, name, _ in STEPS if name.startswith("vortex_hdl")} == {
        f"vortex_hdl/{name}" for name in ("isa/instructions.py", "rtl/lanes/alu.py", "model/native/integer.h")
    }
