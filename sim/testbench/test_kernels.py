"""Runs the cocotb tests of kernel_tests.py under pytest. Copy this directory to start a testbench."""

from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from vortex_hdl import Config
from vortex_hdl.testbench import cocotb_simulator


def test_the_sample_kernels_run_under_cocotb(tmp_path, monkeypatch):
    # The simulator imports the tests from this process's path.
    monkeypatch.syspath_prepend(Path(__file__).parent)
    simulator = cocotb_simulator(Config.preset("tiny"))
    results = get_runner("verilator").test(
        test_module="kernel_tests", hdl_toplevel="vortex", hdl_toplevel_lang="verilog",
        build_dir=simulator.parent, test_dir=tmp_path,
    )  # fmt: skip
    ran, failed = get_results(results)
    assert ran > 0 and not failed
