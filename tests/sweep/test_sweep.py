"""`vortex-hdl sweep`. Only the memory varies on the RTL, since each design would cost a build."""

import csv
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from tests.host.support import compile_host, exports, survivors
from tests.support import ROOT, TINY, VORTEX
from vortex_hdl import Device
from vortex_hdl.bench import suite
from vortex_hdl.cli import main

PROGRAM = Path(__file__).with_name("count.S")


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sweep(*words, work=PROGRAM):
    return main(["sweep", str(work), "--preset=tiny", "-o", "out.csv", *words])


def rows():
    with open("out.csv", newline="") as file:
        return list(csv.DictReader(file))


def cycles_at(latency=None, **options):
    with Device(TINY, memory_latency=latency, **options) as device:
        device.load(PROGRAM)
        return str(device.run().cycles)


def test_a_failed_point_costs_no_other_and_only_it_runs_again(capfd):
    grid = "--vary=memory_latency=5,50,5000"
    assert sweep(grid, "--max-cycles=4000") == 1
    assert [(row["status"], row["best"], row["cycles"]) for row in rows()] == [
        ("ok", "true", cycles_at(5)), ("ok", "false", cycles_at(50)), ("failed", "false", ""),
    ]  # fmt: skip
    assert "cycle limit" in rows()[2]["error"]
    assert "memory_latency=50" in "".join(ElementTree.parse("out.svg").getroot().itertext())
    capfd.readouterr()

    assert sweep(grid) == 0
    assert [line[:5] for line in capfd.readouterr().err.splitlines() if line.startswith("[")] == ["[3/3]"]
    assert rows()[2]["cycles"] == cycles_at(5000)

    table = Path("out.csv").read_text()
    assert sweep(grid, "-DSTATUS=3") == 2
    assert Path("out.csv").read_text() == table
    assert sweep("-DSTATUS=3", "--restart") == 1
    assert [row["error"] for row in rows()] == ["The program exited with code 3"]


def test_memories_are_compared_and_an_edit_to_one_is_noticed(capfd):
    timings = (ROOT / "vortex_hdl/backends/dram/sdram.toml").read_text()
    Path("mine.toml").write_text(timings)
    grid = "--one-at-a-time", "--vary=memory=ddr4-2400,mine.toml", "--vary=warm_caches=true"
    assert sweep(*grid) == 0
    assert [(row["memory"], row["warm_caches"], row["cycles"]) for row in rows()] == [
        ("fixed", "false", cycles_at()), ("ddr4-2400", "false", cycles_at(memory="ddr4-2400")),
        ("mine.toml", "false", cycles_at(memory="sdram")), ("fixed", "true", cycles_at()),
    ]  # fmt: skip
    Path("mine.toml").write_text(re.sub(r"(?m)^cl = \d+", "cl = 9", timings))
    assert sweep(*grid) == 2 and "1 results for points outside this grid" in capfd.readouterr().err
    assert sweep("--restart", "--memory=sdram", "--vary=memory_latency=50") == 1
    assert "has a timing of its own" in rows()[0]["error"]
    assert sweep("--restart", "--memory=ddr4-2400", "--warm-caches", work="--bench=idiv") == 0
    assert "idiv; memory=ddr4-2400; warm caches" in Path("out.svg").read_text()
    assert int(rows()[0]["dram_row_hits"]) > 0


def test_energy_is_added_to_a_table_and_can_rank_otherwise_than_time(capfd):
    grid = "--vary=memory_latency=5,50"
    assert sweep(grid) == 0 and [row["rank"] for row in rows()] == ["1", "2"]
    assert sweep(grid, "--rank=energy") == 0
    with Device(TINY, memory_latency=50, energy=True) as device:
        device.load(PROGRAM)
        assert int(rows()[1]["energy_pj"]) == round(device.run().energy.picojoules)

    Path("costs.toml").write_text("[dram]\nevent_pj.load_instructions = 1000")
    assert sweep(grid, "--energy-table=costs.toml") == 2
    assert "from another table of energy costs" in capfd.readouterr().err
    assert sweep(grid, "--energy-table=costs.toml", "--rank=energy", "--restart") == 0
    assert [(row["rank"], row["energy_dram_pj"]) for row in rows()] == [("1", "8000")] * 2
    assert sweep("--rank=energy", "--backend=model") == 2
    assert sweep("--restart", "--energy", work="--bench=idiv") == 0
    assert rows()[0]["geomean_energy_pj"] == rows()[0]["energy_pj_idiv"] == rows()[0]["energy_pj"]
    assert f"{int(rows()[0]['geomean_cycles']):,} cycles (geometric mean), " in capfd.readouterr().err


def test_one_factor_at_a_time_changes_from_the_baseline():
    grid = "--vary=memory_latency=5,20,50", "--vary=memory_bandwidth=1"
    assert sweep(*grid, "--one-at-a-time") == 0
    assert [(row["memory_latency"], row["memory_bandwidth"], row["rank"] == "1") for row in rows()] == [
        ("20", "64", False), ("5", "64", True), ("50", "64", False), ("20", "1", False),
    ]  # fmt: skip
    ratio = int(cycles_at(50)) / int(cycles_at(20))
    assert [rows()[0]["vs_baseline"], rows()[2]["vs_baseline"]] == ["1.0000", f"{ratio:.4f}"]
    texts = list(ElementTree.parse("out.svg").getroot().itertext())
    assert "memory_latency=50" in texts and any(f"({ratio - 1:+.1%})" in text for text in texts)
    table = Path("out.csv").read_text()
    assert sweep(*grid, "--one-at-a-time") == 0
    assert Path("out.csv").read_text() == table


def test_fields_that_do_not_go_together_fail_as_one_point():
    assert (
        sweep("--backend=model", "--set=line_bytes=64", "--set=dcache_bytes=512", "--vary=dcache_ways=2,8")
        == 1
    )
    assert [row["status"] for row in rows()] == ["ok", "failed"]
    assert "dcache_bytes must be at least" in rows()[1]["error"]


def test_an_interrupted_sweep_keeps_its_points_and_leaves_no_process():
    words = ["sweep", PROGRAM, "--preset=tiny", "-o", "out.csv", "-j2", "--vary=memory_latency=5,1000000"]
    with subprocess.Popen([sys.executable, "-m", "vortex_hdl", *words], stderr=subprocess.PIPE) as process:
        assert any(line.startswith(b"[1/2]") for line in process.stderr)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert b"resumes" in process.stderr.read()
    assert process.returncode == 130
    assert children and not survivors(children, 10)
    assert [row["cycles"] for row in rows()] == [cycles_at(5)]


def test_the_benchmark_has_a_column_for_each_kernel():
    [kernel, *_] = suite.select_kernels(["vecadd*"])
    assert main(["sweep", "--bench", kernel, "-o", "out.csv"]) == 0
    expected = suite.measure(suite.Row(kernel, VORTEX, suite.MemoryTiming(20))).result.cycles
    assert [row[f"cycles_{kernel}"] for row in rows()] == [str(expected)]


def test_a_host_command_gets_each_points_gpu(tmp_path):
    compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", exports(TINY))
    assert sweep("--vary=memory_latency=5,200", work="--host=./saxpy") == 0
    quick, slow = rows()
    assert 0 < int(quick["cycles"]) < int(slow["cycles"]) and quick["launches"] == "1"

    assert sweep("--restart", work="--host=" + shlex.join(["sh", "-c", "echo no luck; exit 3"])) == 1
    assert rows()[0]["error"].endswith("status 3 no luck")


def test_a_dask_cluster_gives_the_same_table():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
        assert sweep("--vary=memory_latency=5,50", "--scheduler", cluster.scheduler_address) == 0
        assert any(key.startswith("_measure") for key, *_ in cluster.scheduler.transition_log)
    assert [row["cycles"] for row in rows()] == [cycles_at(5), cycles_at(50)]


@pytest.mark.fpga
def test_areas_come_from_synthesis():
    assert sweep("--area", "--vary=threads=1,2", "--backend=model") == 0
    narrow, wide = rows()
    assert 1000 < int(narrow["luts"]) < int(wide["luts"])
    assert "LUTs" in Path("out.svg").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--vary warps=2,3", "power of two"),
        ("--vary wraps=2", "did you mean 'warps'"),
        ("--vary warps", "KEY=VALUE"),
        ("--vary warps=2 --vary warps=4", "twice"),
        ("--vary memory_latency=0", "memory_latency"),
        ("--plot out.png", ".svg"),
        ("--jobs 0", "--jobs"),
        ("--host true", "not allowed"),
    ],
)
def test_a_bad_request_is_refused_before_any_point(words, cause, capfd):
    assert sweep(*words.split()) == 2
    assert cause in capfd.readouterr().err
    assert not list(Path().iterdir())


def test_someone_elses_table_is_left_alone():
    Path("out.csv").write_text("name,status\nmine,precious\n")
    assert sweep() == 2
    assert "precious" in Path("out.csv").read_text()


def test_someone_elses_picture_is_left_alone_unless_it_is_named():
    Path("out.svg").write_text("<svg>mine</svg>")
    assert sweep("--backend=model") == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.svg", "<svg>mine</svg>")]
    assert sweep("--backend=model", "--plot=out.svg") == 0
    Path("out.csv").unlink()
    assert sweep("--backend=model") == 0


def test_a_python_host_resumes_until_a_kernel_that_it_reads_is_edited(capfd):
    host = "--host=" + shlex.join([sys.executable, str(PROGRAM.with_name("host.py"))])
    Path("kernel.cl").write_text("kernel void fill(global int *x) { x[get_global_id(0)] = 1; }")
    assert sweep("--vary=memory_latency=5", work=host) == 0
    assert sweep("--vary=memory_latency=5,200", work=host) == 0
    assert "of which 1 are done" in capfd.readouterr().err
    quick, slow = rows()
    assert 0 < int(quick["cycles"]) < int(slow["cycles"])

    Path("kernel.cl").write_text(Path("kernel.cl").read_text().replace("= 1", "= 2"))
    assert sweep("--vary=memory_latency=5,50,200", work=host) == 2
    assert "before a change to what the command reads" in capfd.readouterr().err
    assert rows() == [quick, slow]


def test_a_row_shows_the_warnings_of_its_run_and_keeps_them(capfd):
    for _ in range(2):
        assert sweep("--backend=model", "--vary=threads=1,2", work=PROGRAM.with_name("disagree.S")) == 0
        assert [row["warnings"][:15] for row in rows()] == ["", "Lanes disagreed"]
    assert "Warning: Lanes disagreed" in capfd.readouterr().err
