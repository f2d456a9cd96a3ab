"""The page, in headless Chromium."""

import json
import re
import resource
import subprocess
import sys

import pytest

from tests.observe.profile.subjects import PATTERNS, ROUNDS, browse, record
from tests.support import VORTEX
from vortex_hdl import Device
from vortex_hdl.observe.profile import page


def test_a_reader_sees_causes_lines_and_lanes_and_the_programs_text_stays_text(tmp_path):
    with Device(VORTEX, profile=tmp_path / "profile.html") as device:
        device.load(PATTERNS)
        result = device.run()
        device.load(PATTERNS, defines=["ROUNDS=1"])
        short = device.run()
    seen = browse(tmp_path / "profile.html", tmp_path)

    assert seen["headline"] == result.profile.headline
    slots = [int(row[1].replace(",", "")) for row in seen["slots"]]
    assert sum(slots[:-1]) == slots[-1] == result.cycles * VORTEX.issue_width
    verdict, roofs, points = seen["roofline"]
    assert (verdict, points) == (result.profile.roofline.verdict, 1)
    assert [row[0] for row in roofs] == [roof.name for roof in result.profile.roofline.roofs]
    assert "lw t2" in seen["accesses"][0][1]
    assert seen["accesses"][0][3:7] == [str(ROUNDS), "4.00", str(3 * ROUNDS), "0"]

    lines = PATTERNS.read_text().splitlines()
    assert all(row[6] == lines[int(row[5]) - 1] for row in seen["source"])
    assert any("</script><img" in row[6] for row in seen["source"])
    assert [row[4] for row in seen["source"] if row[6].startswith("odd:")] == ["50.0%"]
    assert any(name.startswith("<i>end</i>") for name in seen["functions"])
    assert seen["disassembly"] and not seen["injected"]

    assert len(set(seen["spans"])) == 3
    # Green for whole warps and amber for parts of them, as alpha, blue, green and red.
    assert {"ff6e9e2f", "ff1b9be3"} <= set(seen["colours"])
    assert any(re.search(r"issued on lanes 0101 \w+  add s3, s3, t1", text) for text in seen["pointed"])
    assert len(seen["runs"]) == 2 and f"{short.cycles} cycles" in seen["lastTitle"]


def test_many_runs_lose_detail_and_then_their_place_but_never_overfill_the_page(tmp_path, monkeypatch):
    profile = record(profile=True)[0].profile
    monkeypatch.setattr(page, "_DETAILED_BYTES", 60_000)
    monkeypatch.setattr(page, "LARGEST_PAGE", 80_000)
    output = page.Page(tmp_path / "p.html")
    for _ in range(100):
        output.add(profile)
    output.file.close()
    text = (tmp_path / "p.html").read_text()
    runs = [json.loads(data) for data in re.findall(r'class="run">(.*)</script>', text)]
    assert "timeline" in runs[0] and "instructions" not in runs[-1]
    assert re.findall(r'class="left-out">(\d+)', text) == [str(100 - len(runs))]
    assert len(text) < 80_100


@pytest.mark.soak
def test_ten_million_cycles_take_little_memory_and_space(tmp_path):
    command = [sys.executable, "-m", "vortex_hdl", "run", "--preset=vortex", PATTERNS, "-DROUNDS=9999999"]
    record()  # Builds the simulator.
    status = subprocess.run([*command, "--max-cycles=10000000", "--profile", tmp_path / "p.html"]).returncode
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    assert status == 124 and peak < 1e9 and (tmp_path / "p.html").stat().st_size < 1e7
