import csv
from contextlib import nullcontext
from xml.etree import ElementTree

import pytest

from vortex_hdl import Config, InputError
from vortex_hdl.sweep.extras import Extras
from vortex_hdl.sweep.grid import Point, key_prefix
from vortex_hdl.sweep.plot import plot
from vortex_hdl.sweep.results import Results


def results_of(path, *rows, rank="time"):
    points = [Point(values, Config(), {}, f"p{index}") for index, (values, _) in enumerate(rows)]
    results = Results(path, points, extras=Extras(fpga_area=True), rank=rank)
    results.figures = {point.key: figures for point, (_, figures) in zip(points, rows, strict=True)}
    return results


def test_the_best_designs_are_those_that_none_beats_on_the_same_memory(tmp_path):
    scores = [(20, 900, 10), (20, 500, 20), (20, 600, 30), (20, 500, 40), (20, 100, 50), (99, 2000, 60)]
    results = results_of(tmp_path / "t.csv", *(
        ({"barriers": index, "memory_latency": latency}, {"cycles": cycles, "luts": luts})
        for index, (latency, cycles, luts) in enumerate(scores)
    ))  # fmt: skip
    assert results.ranking().best == {"p0", "p1", "p4", "p5"}
    picture = ElementTree.fromstring(plot(results, "<a> & \x01"))
    circles = picture.findall("{*}circle")
    assert sorted(circle[0].text[9] for circle in circles if circle.get("fill") != "white") == list("0145")
    assert len(circles) == 6 and picture.find("{*}text").text.startswith("<a> & ")


@pytest.mark.parametrize(("rank", "places"), [("time", "4 1 3 1"), ("area", "1 3 2 3")])
def test_designs_are_ranked_by_the_chosen_measure_and_equals_share_a_place(tmp_path, rank, places):
    scores = [(900, 10), (500, 30), (600, 20), (500, 30)]
    results_of(tmp_path / "t.csv", *(
        ({"barriers": index}, {"cycles": cycles, "luts": luts}) for index, (cycles, luts) in enumerate(scores)
    ), rank=rank).write()  # fmt: skip
    with (tmp_path / "t.csv").open(newline="") as file:
        assert [row["rank"] for row in csv.DictReader(file)] == places.split()


def test_a_chips_area_includes_its_rams_and_survives_resuming(tmp_path):
    extras, path = Extras(digests={"library": "l1", "energy_table": "e1"}), tmp_path / "t.csv"
    points = [Point({"barriers": index}, Config(), {}, f"{key_prefix()}{index}") for index in range(3)]
    figures = [(900, 7000, 0.75, 0.5), (500, 8000, 0.5, 2.0), (600, 9000, 1.0, 1.25)]
    names, written = ("cycles", "energy_pj", "area_mm2", "ram_area_mm2"), Results(path, points, extras=extras)
    for point, row in zip(points, figures, strict=True):
        written.add(point, dict(zip(names, row, strict=True)) | extras.digests)
    written.write()
    for rank, places in {"time": [3, 1, 2], "energy": [1, 2, 3], "area": [1, 3, 2]}.items():
        results = Results(path, points, extras=extras, rank=rank)
        results.resume()
        assert results.figures == written.figures and not results.missing()
        assert [results.ranking().places[point.key] for point in points] == places
        assert len(results.ranking().best) == (1 if rank == "energy" else 3)
        assert (b"energy in nJ" in plot(results, "")) == (rank == "energy")
    with pytest.raises(InputError, match="from another cell library"):
        Results(path, points, extras=Extras(digests={"library": "l2"})).resume()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1"])
def test_no_cell_is_a_formula(tmp_path, text):
    results_of(tmp_path / "t.csv", ({"scheduler": text}, {"error": text})).write()
    with (tmp_path / "t.csv").open(newline="") as file:
        [row] = csv.DictReader(file)
    for cell in row["scheduler"], row["error"]:
        assert cell.replace("'", "").strip() == text.strip()
        assert not any(part.lstrip().startswith(tuple("=+-@")) for part in cell.split(";"))


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda text: (text.replace(",", ", ") + ",,,\r\n").encode("utf-8-sig"), None),
        (lambda text: text.replace(",", ";").encode(), "with commas between"),
        (lambda text: text.encode("utf-16"), "not UTF-8"),
        (lambda text: text.replace("1234567", "1.23E+06").encode(), "line 2, cycles is '1.23E"),
    ],
)
def test_a_table_that_a_spreadsheet_saved_resumes_or_is_refused_with_the_cause(tmp_path, save, cause):
    point, path = Point({"warps": 2}, Config(), {}, key_prefix()), tmp_path / "t.csv"
    path.write_bytes(save(f"warps,status,cycles,key\r\n2,ok,1234567,{point.key}\r\n"))
    results = Results(path, [point], extras=Extras())
    with pytest.raises(InputError, match=cause) if cause else nullcontext():
        results.resume()
    assert results.figures == ({} if cause else {point.key: {"cycles": 1234567}})
