"""`vortex-hdl build`. The quick tests put stand-ins in the place of the GPU or of the slow tools."""

import json
import sys
from pathlib import Path

import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from vortex_hdl import Config, ToolError
from vortex_hdl.cli import main
from vortex_hdl.fpga import advice, flow, nextpnr, programming, project
from vortex_hdl.fpga.area import ECP5, Area
from vortex_hdl.fpga.board import load_board
from vortex_hdl.fpga.routed import Routed
from vortex_hdl.fpga.steps import run_step
from vortex_hdl.fpga.synthesis import Netlist, synthesize
from vortex_hdl.rtl.lib.ram import Ram
from vortex_hdl.rtl.verilog import to_verilog

KEYS = {"luts", "flip_flops", "block_rams", "multipliers", "fmax_mhz", "clock_mhz", "config"}


class KnownArea(wiring.Component):
    """Two block RAMs, a multiplier, 20 flip-flops, and 6 LUTs as RAM."""

    address: In(10)
    data: In(18)
    outputs: Out(36).array(3)

    def elaborate(self, platform):
        m = Module()
        rams = {"bank_0": Ram(18, 1024), "bank_1": Ram(18, 1024), "small": Ram(4, 16, asynchronous=True)}
        for index, (name, ram) in enumerate(rams.items()):
            m.submodules[name] = ram
            m.d.comb += [ram.write_enable.eq(self.data[index]), ram.write_data.eq(self.data)]
            m.d.comb += [ram.write_address.eq(self.address), ram.read_address.eq(self.data)]
        held = Signal(20, reset_less=True)
        m.d.sync += held.eq(rams["bank_0"].read_data * rams["bank_1"].read_data)
        m.d.comb += [self.outputs[0].eq(held), self.outputs[1].eq(rams["small"].read_data)]
        return m


def test_an_estimate_counts_each_unit_and_the_whole(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(project, "new_gpu", lambda config: KnownArea())
    assert main(["build", "--estimate", "--preset=vortex", f"-o{tmp_path}"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["ram_1024x18", "x2", "0", "0", "2", "0"] in rows
    report = json.loads((tmp_path / "report.json").read_text())
    assert [report[key] for key in ("luts", "flip_flops", "block_rams", "multipliers")] == [6, 20, 2, 1]
    assert report.keys() >= KEYS and report["config"]["threads"] == 4
    assert "End of script" in (tmp_path / "yosys.log").read_text()


class ArrayAndItem(wiring.Component):
    """Amaranth names these registers `pairs` and `pairs[0]`, a clash that crashes Yosys's mapper."""

    a: In(4)
    y: Out(1)

    def elaborate(self, platform):
        m = Module()
        array, item = (Signal(2, name=name, reset_less=True) for name in ("pairs", "pairs[0]"))
        m.d.sync += [array.eq(self.a[:2]), item.eq(self.a[2:])]
        m.d.comb += self.y.eq(array.xor() & item.any())
        return m


def test_an_array_and_its_first_item_can_be_synthesised():
    assert synthesize({"top.v": to_verilog(ArrayAndItem(), "top")}, "top", ECP5).area == Area(1, 4)


def test_luts_are_counted_as_for_vortex():
    assert ECP5.area_of({"LUT4": 33_660, "CCU2C": 1_033, "TRELLIS_DPR16X4": 784, "PFUMX": 9}).luts == 40_430


@pytest.fixture
def tools(monkeypatch):
    """A design takes 9,000 LUTs and 6,000 for each lane, and reaches 55 MHz."""

    def synthesize(sources, top, family, for_routing=False, log=None):
        return Netlist(Area(9000 + 6000 * int(sources["vortex_system.v"]), 100, 10, 4), Path())

    files = property(lambda self: {"vortex_system.v": str(self.config.threads), "vortex_board.lpf": ""})
    monkeypatch.setattr(project.Project, "files", files)
    for module in flow, advice:
        monkeypatch.setattr(module, "synthesize", synthesize)
    path = [(0.5, "first_ff"), (18.18, "last_ff")]

    def place_and_route(design, directory, *, flow):
        return Routed(55.0, design.mhz <= 55, path, Path(), flow)

    monkeypatch.setattr(flow, "place_and_route", place_and_route)
    monkeypatch.setattr(flow, "pack", lambda *_, **__: b"bits")


def test_a_design_too_large_fails_with_the_numbers_and_a_shape_that_fits(tools, tmp_path, capsys):
    command = ["build", "icesugar-pro", f"-o{tmp_path}", "--clock=50"]
    assert main([*command, "--threads=16"]) == 2
    message = capsys.readouterr().err
    assert "105,000 LUTs of 24,288" in message and "fits with --threads 2: 21,000 LUTs" in message
    assert json.loads((tmp_path / "report.json").read_text())["bitstream"] is None
    assert main([*command, "--threads=2"]) == 0


def test_a_design_too_crowded_to_place_gets_the_same_advice(tools, tmp_path, capsys, monkeypatch):
    def place(*_, **__):
        raise ToolError("No room")

    monkeypatch.setattr(flow, "place_and_route", place)
    monkeypatch.setitem(project.CAPACITIES, "LFE5U-25F", Area(33_500, 24_288, 56, 28))
    assert main(["build", "icesugar-pro", f"-o{tmp_path}", "--threads=4"]) == 2
    message = capsys.readouterr().err
    assert "No room" in message and "33,000 LUTs of 33,500" in message and "fits with --threads 2" in message
    assert main(["build", "icesugar-pro", f"-o{tmp_path}", "--threads=2"]) == 2
    assert "crowded" not in capsys.readouterr().err


def test_a_design_too_slow_fails_with_the_numbers_and_a_clock_that_suits_it(tools, tmp_path, capsys):
    command = ["build", "ulx3s", f"-o{tmp_path}", "--threads=8"]
    assert main([*command, "--clock=60"]) == 2
    message = capsys.readouterr().err
    assert (
        "55.00 MHz of 60 MHz" in message and "first_ff to last_ff" in message and "--clock 53.33" in message
    )
    assert not (tmp_path / "vortex.bit").exists()
    assert main([*command, "--clock=53.33"]) == 0
    assert json.loads((tmp_path / "report.json").read_text())["peak_gflops"] == 0.853
    assert main([*command, "--clock=50", "--set=fpu_lanes=2"]) == 0
    assert json.loads((tmp_path / "report.json").read_text())["peak_gflops"] == 0.2


def report_in(directory, *keys):
    report = json.loads((directory / "report.json").read_text())
    return [report[key] for key in keys]


def test_the_stock_flow_has_its_own_gpu_and_clock(tools, tmp_path):
    command = ["build", "ulx3s", f"-o{tmp_path}", "--flow=stock"]
    assert main(command) == 0
    assert report_in(tmp_path, "flow", "clock_mhz") == ["stock", load_board("ulx3s").stock_clock_mhz]
    assert report_in(tmp_path, "config")[0]["issue_width"] == 1
    assert main([*command, "--clock=30", "--sdram-lead=5", "--set=issue_width=2"]) == 0
    assert report_in(tmp_path, "config")[0]["issue_width"] == 2
    assert report_in(tmp_path, "clock_mhz", "sdram_lead_ns") == [30, 5]


@pytest.mark.parametrize("change", ["release", "database"])
def test_the_stock_flow_stands_in_when_nextpnr_is_not_the_known_one(
    tools, tmp_path, monkeypatch, capsys, change
):
    if change == "release":
        monkeypatch.setattr(nextpnr.metadata, "version", lambda package: "0.12")
    else:
        (tmp_path / "chipdb").write_bytes(nextpnr.Part("LFE5U-85F", "BG381", 6).database.read_bytes() + b"0")
        monkeypatch.setattr(nextpnr.Part, "database", tmp_path / "chipdb")
    assert main(["build", "ulx3s", f"-o{tmp_path}"]) == 0
    assert "so this build uses the stock flow" in capsys.readouterr().err
    assert report_in(tmp_path, "config")[0]["issue_width"] == 1
    assert report_in(tmp_path, "flow", "clock_mhz") == ["stock", load_board("ulx3s").stock_clock_mhz]


@pytest.mark.parametrize("size", [12, 25, 45, 85])
def test_the_nextpnr_that_we_depend_on_is_the_known_one(size):
    assert nextpnr.why_unknown(nextpnr.Part(f"LFE5U-{size}F", "BG381", 6)) == ""


def test_the_second_slice_is_the_first_thing_to_go():
    config = Config.preset("vortex")
    assert advice.shrink(config, Area(1, 1, 90, 1), Area(9, 9, 56, 9)) == config.replace(issue_width=1)


def test_too_many_block_rams_shrink_the_caches_and_spare_the_lanes():
    config = Config.preset("vortex").replace(dcache_bytes=1 << 16, issue_width=1)
    smaller = advice.shrink(config, Area(1, 1, 90, 1), Area(9, 9, 56, 9))
    assert advice.flags_between(config, smaller) == (
        "--set icache_bytes=8192 --set dcache_bytes=32768 --set local_memory_bytes=8192"
    )


@pytest.mark.parametrize("status", [0, 1])
def test_program_hands_the_bitstream_to_openfpgaloader(tools, tmp_path, monkeypatch, capsys, status):
    loader = tmp_path / "openFPGALoader"
    loader.write_text(f'#!/bin/sh\necho "$@" > "$0.arguments"\necho no cable\nexit {status}\n')
    loader.chmod(0o755)
    monkeypatch.setenv(programming.SETTING, str(tmp_path))
    assert main(["build", "ulx3s", f"-o{tmp_path}", "--threads=2", "--clock=50", "--program"]) == 2 * status
    assert loader.with_suffix(".arguments").read_text() == f"--board ulx3s {tmp_path / 'vortex.bit'}\n"
    assert ("no cable" in capsys.readouterr().err) == bool(status)


@pytest.mark.parametrize(
    ("name", "output", "remedies"),
    [
        ("ulx3s", "unable to open ftdi device: -4 (usb_open() failed)", ["99-openfpgaloader.rules"]),
        ("icesugar-pro", "No device found", ["99-openfpgaloader.rules", "1.1.0"]),
        ("icesugar-pro", "Disable configuration: FAIL", ["1.1.0"]),
    ],
)
def test_a_failure_to_program_says_what_to_do(tmp_path, name, output, remedies):
    command = ["sh", "-c", f"echo '{output}'; exit 1", *load_board(name).programmer]
    with pytest.raises(ToolError) as error:
        programming.program(command, tmp_path / "vortex.bit")
    assert [text for text in ("99-openfpgaloader.rules", "1.1.0") if text in str(error.value)] == remedies


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o out", "Name a board: arty-a7"),
        ("ulx3 -o out", "Unknown board 'ulx3'"),
        ("absent.py -o out", "Cannot read absent.py"),
        ("file.py -o out", "must set `board = Board"),
        ("ulx3s", "with -o DIR"),
        ("ulx3s -o file.py", "it is a file"),
        ("ulx3s -o out --clock nan", "from 20 to 100 MHz"),
        ("ulx3s -o out --seed -1", "--seed must be"),
        ("ulx3s -o out --sdram-lead nan", "from 0 to 8 ns"),
        ("arty-a7 -o out --sdram-lead 2", "a board with SDRAM"),
        ("ulx3s -o out --threads 3", "power of two"),
        ("ulx3s -o out --program", "needs openFPGALoader"),
        ("arty-a7 -o out --program", "vendor's tools"),
    ],
)
def test_bad_options_are_refused_before_any_work(flags, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(programming.SETTING, str(tmp_path))
    Path("file.py").touch()
    assert main(["build", *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert not Path("out").exists()


def test_a_step_runs_once_for_the_same_input_and_keeps_its_log_even_when_it_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path))
    log, runs = tmp_path / "step.log", []

    def step(script):
        def command():
            runs.append(script)
            return [sys.executable, "tool.py"]

        log.unlink(missing_ok=True)
        return run_step("Working", command, identity=["1"], inputs={"tool.py": script}, log=log)

    assert step("print('fine')") == step("print('fine')")
    assert (len(runs), log.read_text()) == (1, "fine\n")
    with pytest.raises(ToolError, match=r"Working failed with status 1; its log is .*\nERROR: full"):
        step("print('early'); exit('ERROR: full')")
    assert "early" in log.read_text()


@pytest.mark.fpga
@pytest.mark.parametrize(("name", "constraints"), [("arty-a7", "xdc"), ("de10-nano", "qsf")])
def test_a_vendors_project_is_whole_and_fits(name, constraints, tmp_path):
    assert main(["build", name, f"-o{tmp_path}"]) == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert report.keys() >= KEYS and report["multipliers"] >= report["config"]["threads"]
    assert (tmp_path / "build_vortex_board.sh").exists() and (
        tmp_path / f"vortex_board.{constraints}"
    ).exists()
    assert report["bitstream"] is None and not (tmp_path / "vortex.bit").exists()


@pytest.mark.fpga
def test_the_vortex_preset_is_smaller_with_its_fpu_than_vortex_is_without(tmp_path):
    assert main(["build", "--estimate", "--preset=vortex", f"-o{tmp_path}"]) == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["luts"] <= 37_000 and report["flip_flops"] <= 26_000 and report["block_rams"] <= 150
