"""`generate`, `cc`, `setup` and `doctor`."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.runtime.samples import PROGRAMS
from tests.support import TINY
from vortex_hdl import Config, ToolError, __version__
from vortex_hdl.cli import COMMANDS, main
from vortex_hdl.tools.toolsets import LLVM, VERILATOR


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capfd, command):
    assert main([command, "--help"]) == 0
    assert capfd.readouterr().out.startswith(f"usage: vortex-hdl {command}")


@pytest.mark.parametrize("words", [[], ["launch"], ["generate"], ["cc", "-o", "a.elf"]])
def test_an_incomplete_command_gives_one_line_and_status_2(capfd, words):
    assert main(words) == 2
    assert capfd.readouterr().err.count("\n") == 1


def test_the_version_is_the_distributions(capfd):
    project = tomllib.loads((PROGRAMS.parents[2] / "pyproject.toml").read_text())["project"]
    assert main(["--version"]) == 0
    assert capfd.readouterr().out == f"vortex-hdl {project['version']}\n" == f"vortex-hdl {__version__}\n"


def test_generated_verilog_passes_lint_and_records_its_configuration(capfd):
    assert main(["generate", "--preset", "tiny", "-o", "gpu.v"]) == 0
    assert capfd.readouterr().out == ""
    assert (
        VERILATOR.run("verilator", ["--lint-only", "--top-module", "vortex", "gpu.v"], check=False).returncode
        == 0
    )
    verilog = Path("gpu.v").read_text()
    assert (
        Config(**tomllib.loads("\n".join(re.findall(r"^//   (\w+ = \w+)$", verilog, re.MULTILINE)))) == TINY
    )
    assert "probes_" not in re.search(r"module vortex\(.*?\);", verilog, re.DOTALL)[0]


@pytest.mark.parametrize("name", ["squares.elf", "SQUARES.VXBIN", "squares.bin", "squares.hex"])
def test_what_cc_writes_runs(name):
    assert main(["cc", str(PROGRAMS / "squares.c"), "-D", "STATUS=9", "-Os", "-o", name]) == 0
    assert Path(name).read_bytes().startswith(b"\x7fELF") == name.endswith(".elf")
    assert main(["run", name, "--preset", "tiny"]) == 9


@pytest.mark.parametrize(
    "words",
    [
        "generate --threads 64 -o kept",
        "cc broken.c -o kept",
        "cc absent.c -o kept",
        "cc broken.c -O9 -o kept",
        "cc broken.c --api 3 -o kept",
        "cc broken.c -o broken.c",
        "cc -o broken.c kept",
        "generate --preset tiny --bus axi4 -o mine.v",
    ],
)
def test_a_failure_leaves_the_output_as_it_was(words):
    files = {"kept": "as it was", "broken.c": "int main(", "mine.h": "#pragma once"}
    for name, text in files.items():
        Path(name).write_text(text)
    assert main(words.split()) == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_build_leaves_a_report_that_is_not_its_own(capfd):
    Path("report.json").write_text('{"mine": true}')
    assert main(["build", "--estimate", "-o", "."]) == 2
    assert "not ours" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("redirection", "message"), [(">&-", "stdout: it is closed"), (">/dev/full", "No space left")]
)
def test_a_stdout_that_takes_nothing_gives_one_line(redirection, message):
    script = f'"$0" -m vortex_hdl run "$1" --preset tiny --backend model {redirection}'
    words = ["sh", "-c", script, sys.executable, PROGRAMS / "squares.c"]
    result = subprocess.run(words, capture_output=True, text=True)
    lines = [line for line in result.stderr.splitlines() if not line.endswith("...")]
    assert (result.returncode, len(lines), message in lines[0]) == (2, 1, True), result.stderr


def test_a_host_without_memory_gives_one_line(capfd, monkeypatch):
    monkeypatch.setattr("vortex_hdl.cli.run.load_program", lambda *_, **__: bytearray(1 << 62))
    assert main(["run", "any.elf"]) == 2
    assert capfd.readouterr().err == "vortex-hdl: The host is out of memory\n"


def test_doctor_says_where_the_tools_are(capfd):
    place = LLVM.directory()
    assert main(["doctor"]) == 0
    assert re.search(rf"llvm +.* in {re.escape(str(place))}", capfd.readouterr().out)


def test_doctor_installs_nothing_and_notices_a_bad_setting(capfd, monkeypatch):
    monkeypatch.setenv("VORTEX_HDL_HOME", "cache")
    monkeypatch.setenv("VORTEX_HDL_VERILATOR", "nowhere")
    monkeypatch.delenv("VORTEX_HDL_LLVM", raising=False)
    assert main(["doctor"]) == 2
    report = capfd.readouterr().out
    assert re.search(r"llvm +missing: `vortex-hdl setup`", report)
    assert re.search(r"verilator +broken: VORTEX_HDL_VERILATOR names nowhere", report)
    assert not Path("cache").exists()


def test_setup_on_arm_leaves_yosys_to_its_first_use(monkeypatch):
    installed = []

    def install(tools):
        installed.append(tools.name)
        if tools.name == "spirv":
            raise ToolError("The libraries would be built next")

    monkeypatch.setenv("VORTEX_HDL_HOME", "cache")
    monkeypatch.delenv("VORTEX_HDL_YOSYS", raising=False)
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    monkeypatch.setattr(type(LLVM), "directory", install)
    main(["setup"])
    assert installed == ["llvm", "verilator", "spirv"]


@pytest.mark.soak
def test_after_setup_a_run_builds_nothing(capfd, monkeypatch):
    monkeypatch.setenv("VORTEX_HDL_HOME", "cache")
    assert main(["setup", "--preset", "tiny"]) == 0
    capfd.readouterr()
    assert main(["run", str(PROGRAMS / "squares.c"), "--preset", "tiny"]) == 0
    assert " ..." not in capfd.readouterr().err
