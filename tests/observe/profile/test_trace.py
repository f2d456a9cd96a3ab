import json

import pytest

from tests.host.support import compile_host, exports, run_host
from tests.observe.profile.subjects import PATTERNS, ROUNDS, record
from tests.support import ROOT, TINY
from vortex_hdl import HardwareFault
from vortex_hdl.cli import main
from vortex_hdl.observe import recorder


def lines_of(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


def traced(path, *words):
    assert main(["run", "--preset=vortex", str(PATTERNS), "--trace", str(path), *words]) == 0
    return lines_of(path)


def test_every_instruction_has_a_line_with_its_own_results(tmp_path):
    result, labels = record(trace=tmp_path / "t.txt")
    rows = [line.split() for line in lines_of(tmp_path / "t.txt")]
    assert len(rows) == result.warp_instructions
    assert sum(row[3].count("1") for row in rows) == result.thread_instructions

    def at(label):
        return [row[3:] for row in rows if row[1:3] == ["0.1", f"{labels[label]:08x}"]]

    assert at("odd") == [
        ["0101", "add", "s3,", "s3,", "t1", f"s3=-,{n:08x},-,{3 * n:08x}"] for n in range(1, ROUNDS // 2 + 1)
    ]
    addresses = "address=00100000,00100004,00100008,0010000c"
    assert at("stored")[0][-2:] == [addresses, "data=00000000,00000001,00000002,00000003"]
    assert at("together")[0][-2:] == ["t1=00000000,00000001,00000002,00000003", addresses]


@pytest.mark.parametrize("start", range(100, 260, 23))
def test_a_window_is_a_part_of_the_whole_trace(tmp_path, monkeypatch, start):
    whole = traced(tmp_path / "whole.txt")
    monkeypatch.setattr(recorder, "_BATCH_BYTES", 1)
    part = traced(tmp_path / "part.txt", f"--trace-cycles={start}:300", "--trace-warps=1-2")
    assert part == [line for line in whole if start <= int(line.split()[0]) < 300 and " 0.1 " in line] != []


def test_the_chrome_trace_has_the_same_instructions(tmp_path):
    rows = [line.split() for line in traced(tmp_path / "t.txt")]
    traced(tmp_path / "t.json")
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert [
        [str(event["ts"]), f"{event['pid']}.{event['tid']}", event["args"]["pc"][2:], event["args"]["mask"]]
        for event in events
        if event["ph"] == "X"
    ] == [row[:4] for row in rows]


def test_the_trace_of_a_fault_has_the_instruction_at_fault(tmp_path):
    with pytest.raises(HardwareFault) as fault:
        record("FAULT", trace=tmp_path / "t.txt")
    assert any(f"{fault.value.pc:08x} 1111 lw" in line for line in lines_of(tmp_path / "t.txt"))


@pytest.mark.parametrize(
    "word", ["--trace-cycles=5", "--trace-cycles=9:9", "--trace-warps=2-1", "--trace-warps=x"]
)
def test_a_bad_window_is_refused(word, tmp_path, capfd):
    assert main(["run", str(PATTERNS), "--trace", str(tmp_path / "t.txt"), word]) == 2
    assert word.partition("=")[0] in capfd.readouterr().err


def test_a_host_programs_launches_are_recorded_through_env(tmp_path):
    flags = [f"--{name}={tmp_path / file}" for name, file in (("trace", "t.json"), ("profile", "p.html"))]
    variables = exports(TINY, *flags, f"--stats={tmp_path}/s%p.json")
    program = compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", variables)
    assert run_host([program], variables, cwd="/").returncode == 0
    [stats] = [json.loads(path.read_text()) for path in tmp_path.glob("s[0-9]*.json")]
    assert [(launch["kernel"], launch["cycles"]) for launch in stats["launches"]] == [
        ("saxpy", stats["cycles"])
    ]
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert sum(event["ph"] == "X" for event in events) == stats["warp_instructions"]
    assert "get_global_id" in (tmp_path / "p.html").read_text()
