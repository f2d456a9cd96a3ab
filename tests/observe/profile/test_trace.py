import json

import numpy as np
import pytest

from tests.host.support import compile_host, exports, run_host
from tests.observe.profile.subjects import PATTERNS, ROUNDS, record
from tests.support import ROOT, TINY
from vortex_hdl import Device, HardwareFault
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
        return [row[3:-1] for row in rows if row[1:3] == ["0.1", f"{labels[label]:08x}"]]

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


SOURCE = """kernel void other(global int *x) { x[0] = 1; }
kernel void label(global int *x) {
    int row = get_global_id(1), column = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    x[8 * row + column] = 16 * column + row;
}"""


def fields_of(line):
    return dict(word.split("=") for word in line.split() if "=" in word)


def test_a_kernel_s_own_code_is_traced_with_its_lines_and_work_items(tmp_path):
    def trace(**options):
        with Device(TINY, trace=tmp_path / "t.txt", trace_items=True, **options) as device:
            for kernel in "other", "label", "other":
                device.launch(SOURCE, kernel, (8, 4), (4, 2), np.zeros(32, np.int32))
        return lines_of(tmp_path / "t.txt")

    lines = trace(trace_kernel="label")
    rows = list(map(fields_of, lines))
    assert {row["line"] for row in rows} <= {f"program.cl:{line}" for line in range(2, 7)}
    stores = [row for row in rows if row["line"] == "program.cl:5" and "data" in row]
    stored = {
        pair for row in stores for pair in zip(row["item"].split(","), row["data"].split(","), strict=True)
    }
    assert stored == {(f"{x}:{y}", f"{16 * x + y:08x}") for x in range(8) for y in range(4)}
    late = [line for line in lines if int(line.split()[0]) >= 600]
    assert trace(trace_kernel="label", trace_cycles=range(600, 1 << 30)) == late != []
    assert {"start.S", "program.cl"} <= {fields_of(line)["line"].partition(":")[0] for line in trace()}


def test_in_c_a_kernel_is_a_function_and_a_name_that_never_ran_is_pointed_out(tmp_path, caplog):
    words = [
        "run",
        "--preset=tiny",
        str(ROOT / "tests/runtime/programs/squares.c"),
        "-DSTATUS=0",
        "--trace-items",
    ]
    assert main([*words, f"--trace={tmp_path}/t.json", "--trace-kernel=square"]) == 0
    events = [
        each["args"]
        for each in json.loads((tmp_path / "t.json").read_text())["traceEvents"]
        if each["ph"] == "X"
    ]
    assert {each["line"].partition(":")[0] for each in events} == {"squares.c"}
    assert "5.0" in {item for each in events for item in each["item"].split(",")}
    assert main([*words, f"--trace={tmp_path}/t.txt", "--trace-kernel=cube"]) == 0
    assert "no code of 'cube' ran" in caplog.text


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
