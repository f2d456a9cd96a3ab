"""`vortex-hdl run`, as a shell sees it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tests.runtime.samples import PROGRAMS, SQUARES_LINES, elf_of
from vortex_hdl.cli import main

COMMAND = [sys.executable, "-m", "vortex_hdl", "run", "--preset", "tiny"]


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    (tmp_path / "mes donn\xe9es").mkdir()
    monkeypatch.chdir(tmp_path / "mes donn\xe9es")


def run(*words):
    return main(["run", "--preset", "tiny", *map(str, words)])


def ending(label):
    Path("ending.elf").write_bytes(elf_of("endings.S", f"ENDING={label}"))
    return "ending.elf"


def test_a_run_loads_dumps_and_records(capfd):
    shutil.copy(PROGRAMS / "squares.c", "SQUARES.C")
    Path("in=1.bin").write_bytes(np.arange(32, dtype=np.uint32).tobytes())
    status = run(
        "SQUARES.C", "-DSTATUS=256", "-O1", "--load", "0x10000=in=1.bin", "--load", "65664=in=1.bin",
        "--dump", "0x10000:256=all.bin", "--dump", "0x1000C:0x4=one.bin", "--stats", "stats.json",
    )  # fmt: skip
    output = capfd.readouterr()
    stats = json.loads(Path("stats.json").read_text())
    assert (status, stats["exit_code"], sorted(output.out.splitlines())) == (1, 256, SQUARES_LINES)
    assert np.fromfile("all.bin", np.uint32).tolist() == [n * n for n in range(32)] * 2
    assert Path("one.bin").read_bytes() == b"\x09\0\0\0"
    assert f"{stats['cycles']:,} cycles" in output.err
    assert 0 < stats["warp_instructions"] < stats["thread_instructions"] and stats["seconds"] > 0
    assert (stats["config"]["warps"], stats["backend"], stats["memory_latency"]) == (2, "verilator", 20)
    assert {"verilator", "llvm", "amaranth"} <= stats["versions"].keys()
    stalls = sum(count for name, count in stats.items() if name.startswith("stall_"))
    assert stalls + stats["warp_instructions"] == stats["cycles"]


@pytest.mark.parametrize(
    ("label", "status", "printed", "words"),
    [
        ("load_in_one_lane", 125, "", "null access to address 0x00000000"),
        ("crossed_barriers", 124, "", "missing: warp 0"),
        ("print_then_spin", 124, "a\na", "cycle limit of 2000"),
    ],
)
def test_a_run_that_fails_says_why_and_still_writes_its_files(capfd, label, status, printed, words):
    assert run(ending(label), "--max-cycles", 2000, "--stats", "s.json", "--dump", "0x100:3=d.bin") == status
    output = capfd.readouterr()
    assert (output.out, words in output.err) == (printed, True)
    assert (json.loads(Path("s.json").read_text())["exit_code"], Path("d.bin").read_bytes()) == (
        status,
        bytes(3),
    )


@pytest.mark.parametrize(
    ("ending", "status", "after"), [("0", 0, b"#2"), ("3", 3, b"12"), ("*(volatile int *)4", 125, b"12")]
)
def test_only_a_run_that_succeeds_replaces_its_input(ending, status, after):
    Path("mark.c").write_text(f"int main(void) {{ *(volatile char *)0x10000 = '#'; return {ending}; }}")
    Path("data.bin").write_bytes(b"12")
    dumps = "--dump=0x10000:2=./data.bin", "--dump=0x10000:2=copy.bin"
    assert run("mark.c", "--load=0x10000=data.bin", *dumps) == status
    assert (Path("data.bin").read_bytes(), Path("copy.bin").read_bytes()) == (after, b"#2")


def test_stats_on_stdout_keep_the_log_that_it_is_appended_to():
    Path("log.txt").write_text("earlier\n")
    with open("log.txt", "a") as log:
        subprocess.run([*COMMAND, ending("halt"), "--stats=/dev/stdout"], stdout=log, check=True)
    first, rest = Path("log.txt").read_text().split("\n", 1)
    assert (first, json.loads(rest)["exit_code"]) == ("earlier", 0)


def test_waves_are_fst_and_cover_a_run_that_faults():
    assert run(ending("culprit_illegal"), "--waves", "w.fst", "--stats", "s.json") == 125
    header = Path("w.fst").read_bytes()[:330]
    # The header block: its type and length, the first and last times, and later the number of signals.
    length, start, end, signals = (int.from_bytes(header[at : at + 8]) for at in (1, 9, 17, 49))
    assert (header[0], length, start) == (0, 329, 0)
    assert end >= 10 * json.loads(Path("s.json").read_text())["cycles"] and signals > 500
    assert sorted(os.listdir()) == ["ending.elf", "s.json", "w.fst"]


def test_flags_override_the_file_and_the_file_the_preset():
    Path("gpu.toml").write_text("warps = 4\nthreads = 4\nbarriers = 16\n")
    flags = "--config", "gpu.toml", "--threads", "8", "--set", "forwarding=False", "--set", "barriers=0x20"
    assert run(ending("halt"), *flags, "--backend", "model", "--stats", "s.json") == 0
    config = json.loads(Path("s.json").read_text())["config"]
    assert [config[key] for key in ("line_bytes", "warps", "threads", "forwarding", "barriers")] == [
        16,
        4,
        8,
        False,
        32,
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--warps 3", "warps must be a power of two from 1 to 64, not 3"),
        ("--warps four", "expected a whole number"),
        ("--warps 2 --set warps=4", "--warps 2 contradicts --set warps=4"),
        ("--set wraps=2", "did you mean 'warps'?"),
        ("--set forwarding=maybe", "forwarding must be true or false, not 'maybe'"),
        ("--set warps", "expected KEY=VALUE"),
        ("--preset huge", "Unknown preset 'huge'"),
        ("--config absent.toml", "Cannot read absent.toml"),
        ("--backend icarus", "invalid choice"),
        ("--memory-latency -1", "from 1 to"),
        ("--memory-bandwidth 0", "from 1 to"),
        ("--max-cycles 0", "from 1 to"),
        ("--max-cycles 1e6", "expected a whole number"),
        ("--max-cycle 5", "unrecognized arguments"),
        ("--load ending.elf", "expected ADDRESS=FILE"),
        ("--load 0x100=absent.bin", "Cannot read absent.bin"),
        ("--load 0xfffffffc=ending.elf", "ending.elf: "),
        ("--load 0x100000000=ending.elf", "an address must be"),
        ("--dump 0x100=d.bin", "expected ADDRESS:BYTES=FILE"),
        ("--dump 0x100:-4=d.bin", "A size must be"),
        ("--dump 0xfffffffc:8=d.bin", "past the end of memory"),
        ("--dump 0x100:4=absent/d.bin", "Cannot write absent/d.bin"),
        ("--dump 0x100:4=ending.elf", "it is also an input"),
        ("--dump 0x100:4=./kept.json", "it is also another output"),
        ("--load 0x10000=kept.json", "it is also an input"),
        ("--load 0xffff0000=ending.elf", "local memory"),
        ("--dump 0xffff0000:4=d.bin", "local memory"),
        ("--waves .", "it is a directory"),
        ("--waves w.fst --backend model", "Waves need"),
    ],
)
def test_a_bad_option_gives_one_line_and_status_2_and_writes_nothing(capfd, words, message):
    Path("kept.json").write_text("as it was")
    assert run(ending("halt"), "--stats", "kept.json", *words.split()) == 2
    output = capfd.readouterr()
    assert (output.out, output.err.count("\n"), message in output.err) == ("", 1, True), output.err
    assert (sorted(os.listdir()), Path("kept.json").read_text()) == (["ending.elf", "kept.json"], "as it was")


def test_a_compile_error_is_shown_with_status_2(capfd):
    Path("broken.c").write_text("int main(void) { return undeclared; }\n")
    assert run("broken.c") == 2
    assert "broken.c:1:" in capfd.readouterr().err


def started(label, *words):
    """A run that has printed its first line."""
    process = subprocess.Popen(
        [*COMMAND, ending(label), *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        start_new_session=True,
    )  # fmt: skip
    assert process.stdout.readline().endswith("\n")
    return process


def living_processes():
    """The parent of each process that has not ended."""
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True)
    rows = map(str.split, table.stdout.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def test_ctrl_c_says_where_the_warps_were_and_writes_nothing():
    with started("print_then_spin", "--stats", "s.json") as process:
        os.killpg(process.pid, signal.SIGINT)
        errors = process.stderr.read()
    assert (process.returncode, os.listdir()) == (130, ["ending.elf"])
    assert "Interrupted" in errors and "in culprit_spin" in errors and "Traceback" not in errors


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_simulator_ends_with_a_run_that_is_killed(number):
    with started("print_then_spin") as process:
        [simulator] = [pid for pid, parent in living_processes().items() if parent == process.pid]
        process.send_signal(number)
    for _ in range(100):
        if simulator not in living_processes():
            return
        time.sleep(0.05)
    pytest.fail("The simulator is still running")


def test_a_reader_that_leaves_ends_the_run_quietly():
    with started("print_for_ever") as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert (process.returncode, "Traceback" in errors, "Broken" in errors) == (141, False, False)
