"""The flow on a small design. Yosys checks the netlist's logic and area, and OpenSTA the constraints."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.chip.cells import SKY130, Design, library_text
from vortex_hdl.chip import timing
from vortex_hdl.chip.estimate import report_on, synthesize
from vortex_hdl.chip.library import Library
from vortex_hdl.chip.mapping import map_to_cells
from vortex_hdl.chip.netlist import Netlist
from vortex_hdl.chip.summary import summary
from vortex_hdl.cli import main
from vortex_hdl.hierarchy import instances
from vortex_hdl.rtl.verilog import to_verilog
from vortex_hdl.tools.toolsets import YOSYS

needs_opensta = pytest.mark.skipif(not timing.find_opensta(), reason="OpenSTA is not installed")


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toy.lib").write_text(library_text())


@pytest.fixture(scope="module")
def verilog():
    return to_verilog(Design(), "vortex")


def report_of(verilog, **units):
    return report_on(
        synthesize(verilog, Library(library_text(**units))), instances(verilog, "vortex"), Path()
    )


@needs_opensta
def test_the_area_is_what_yosys_counts_and_the_units_add_up(verilog):
    report = report_of(verilog)
    log = YOSYS.run(
        "yosys", ["-p", "read_liberty -lib cells.lib; read_verilog netlist.v; stat -liberty cells.lib"]
    )
    assert report["area_mm2"] * 1e6 == pytest.approx(float(re.search(r"Chip area.*: (\S+)", log.stdout)[1]))
    units = {unit["unit"]: unit for unit in report["units"]}
    # Only the last lane's `spare` is used.
    assert (units["vortex.lane"]["copies"], units["vortex.lane"]["flip_flops"]) == (8, 9 * 32)
    assert (units["vortex.small"]["flip_flops"], units["vortex.small"]["ram_bits"]) == (8, 0)
    assert (units["vortex.large"]["flip_flops"], units["vortex.large"]["ram_bits"]) == (0, 512)
    assert report["flip_flops"] == 9 * 32 + 8 + 1
    assert sum(part.flip_flops for part in instances(verilog, "vortex")) == 16 * 32 + 8 + 1
    assert report["rams"] == [{
        "module": "vortex_ram_16x32_by8", "words": 16, "width": 32, "write_words": 1, "bits_per_enable": 8,
        "bits": 512, "instances": ["large"],
    }]  # fmt: skip
    assert "before layout" in summary(report) and "lane x8" in summary(report)


@pytest.mark.parametrize(("xor", "verdict"), [("XOR", "are equivalent"), ("NOR", "are not equivalent")])
def test_the_netlist_does_what_the_verilog_does_unless_a_gate_is_changed(verilog, xor, verdict):
    netlist = synthesize(verilog, Library(library_text())).verilog()
    Path("netlist.v").write_text(netlist.replace(" XOR vortex_", f" {xor} vortex_", 1))
    Path("design.v").write_text(verilog)
    Path("ram.v").write_text(re.search(r"(?ms)^module vortex_ram_16x32_by8\(.*?^endmodule", verilog)[0])
    ready = "hierarchy -top vortex; proc; flatten; memory -nordff; opt_clean"
    script = f"""read_verilog design.v; {ready}; rename vortex gold; design -stash gold
        read_liberty toy.lib; read_verilog ram.v netlist.v; {ready}; design -copy-from gold gold
        miter -equiv -flatten -make_assert gold vortex both; hierarchy -top both; opt_clean
        setundef -zero -init; techmap; opt -fast -nodffe -nosdff; dffunmap
        aigmap; write_aiger -zinit both.aig"""
    YOSYS.run("yosys", ["-q", "-p", script.replace("\n", ";")])
    assert verdict in YOSYS.run("yosys-abc", ["-c", "read both.aig; fold; dprove"]).stdout.lower()


@needs_opensta
def test_buffers_mend_a_net_that_drives_hundreds_of_gates(verilog):
    library, parts = Library(library_text()), instances(verilog, "vortex")
    bare = report_on(Netlist(map_to_cells(verilog, "vortex", library, None), "vortex", library), parts, None)
    assert bare["critical_path"][0]["arrival_ns"] > 4 and bare["critical_path"][0]["unit"] == "vortex"
    report = report_of(verilog)
    assert report["period_ns"] < bare["period_ns"] / 2 and report["area_mm2"] < 1.2 * bare["area_mm2"]
    assert report["period_ns"] == pytest.approx(report["critical_path"][-1]["arrival_ns"] + 0.1, abs=0.002)
    assert report["fmax_mhz"] == pytest.approx(1000 / report["period_ns"], rel=0.001)


@needs_opensta
def test_the_librarys_units_change_no_figure(verilog):
    usual, other = report_of(verilog), report_of(verilog, ns=0.001, pf=0.001)
    assert other["area_mm2"] == pytest.approx(usual["area_mm2"], rel=0.02)
    assert other["fmax_mhz"] == pytest.approx(usual["fmax_mhz"], rel=0.05)


@needs_opensta
def test_generate_constrains_every_port_and_lists_the_rams_of_its_verilog():
    words = (
        "--preset=tiny --name=gpu --bus=wishbone -o gpu.v --constraints=gpu.sdc --clock=50 --macros=gpu.json"
    )
    assert main(["generate", *words.split()]) == 0
    verilog, macros = Path("gpu.v").read_text(), json.loads(Path("gpu.json").read_text())
    [local] = (ram for ram in macros if "core0.load_store.cache.local.bank0" in str(ram["instances"]))
    assert local["bits"] == 8 * 4096
    assert all(f"module {ram['module']}(" in verilog for ram in macros)

    # The ports alone, each on a flip-flop: one that lacked a constraint would have no path.
    top = re.search(r"(?ms)^module gpu\(.*?^endmodule", verilog)[0]
    ports = re.findall(r"^  (input|output) (\[\d+:0\] )?(\w+);", top, re.MULTILINE)
    lines = [f"module gpu({', '.join(name for *_, name in ports)});"]
    for direction, bits, name in ports:
        pin = f".{'D' if direction == 'input' else 'Q'}({name}{'[0]' * bool(bits)})"
        lines += [f"{direction} {bits}{name};", f"DFF {name}_ff (.C(clk), {pin});" * (name != "clk")]
    Path("ports.v").write_text("\n".join([*lines, "endmodule\n"]))
    commands = "read_liberty toy.lib; read_verilog ports.v; link_design gpu; read_sdc gpu.sdc"
    Path("run.tcl").write_text(f"{commands}; report_checks -format end -group_count 999\n")
    log = subprocess.run([timing.find_opensta(), "-exit", "run.tcl"], capture_output=True, text=True).stdout
    slacks = [float(slack) for slack in re.findall(r"(\S+) \(MET\)", log)]
    assert len(slacks) == len(ports) - 1 and all(15.8 < slack < 16 for slack in slacks), log


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("build --liberty toy.lib -o out", "needs --estimate"),
        ("build ulx3s --estimate --liberty toy.lib", "does not go with the board"),
        ("build --estimate --liberty toy.lib --clock 50", "the fastest clock is a result"),
        ("build --estimate --liberty absent.lib", "Cannot read absent.lib"),
        ("build --estimate --liberty netlist.v", "not a usable Liberty library"),
        ("build --estimate --liberty toy.lib -o .", "netlist.v: a file of that name is there"),
        ("build --estimate --liberty toy.lib -o out", "lacks OpenSTA's program"),
        ("generate -o gpu.v --clock 50", "needs --constraints"),
        ("generate -o gpu.v --constraints gpu.sdc --clock nan", "--clock must be from"),
        ("generate -o gpu.v --macros gpu.v", "also another output"),
    ],
)
def test_a_bad_request_is_refused_before_the_slow_work(capfd, monkeypatch, words, cause):
    Path("netlist.v").write_text("module mine; endmodule")
    monkeypatch.setenv(timing.SETTING, ".")
    assert main(words.split()) == 2
    [line] = capfd.readouterr().err.splitlines()
    assert cause in line and Path("netlist.v").read_text() == "module mine; endmodule"


def test_a_missing_opensta_says_how_to_get_it(capfd, monkeypatch):
    monkeypatch.setenv("PATH", ".")
    monkeypatch.delenv(timing.SETTING, raising=False)
    assert main(["build", "--estimate", "--liberty", "toy.lib"]) == 2
    assert "apt-get install opensta" in capfd.readouterr().err


@pytest.mark.fpga
@needs_opensta
@pytest.mark.skipif(not SKY130.exists(), reason="sky130 is not beside this checkout")
def test_tiny_reaches_100_mhz_on_sky130():
    assert main(["build", "--estimate", "--liberty", str(SKY130), "--preset=tiny", "-o", "out"]) == 0
    report = json.loads(Path("out/report.json").read_text())
    assert report["fmax_mhz"] >= 100 and 0.4 < report["area_mm2"] < 1
    # A path could hide behind an end without a clock. Only the pins that are tied to a constant have none.
    tied = Path("out/netlist.v").read_text().count("1'b")
    assert int(re.search(r"(\d+) unconstrained", Path("out/opensta.log").read_text())[1]) <= tied
