import json

import numpy as np
import pytest

from tests.host.support import compile_host, exports, run_host
from tests.support import ROOT, TINY
from vortex_hdl import Device, InputError
from vortex_hdl.compiler.opencl import build

SOURCE = """
kernel void add(global int *x) { x[get_global_id(0) * 128] += get_global_id(0); }
kernel void twice(global int *x) { x[get_global_id(0) * 128] *= 2; }
"""
KERNELS = "add", "twice", "add", "twice", "add"


def launch_all(**options):
    """The host writes the buffer once and patches it once. It spans several pages."""
    with Device(TINY, **options) as device:
        binary, address = build(SOURCE), device.launcher.heap.allocate(32 * 512)
        device.write(address, np.ones(32 * 128, np.int32))
        results = []
        for number, kernel in enumerate(KERNELS):
            results.append(device.launcher.start(binary, kernel, 32, None, [address]).wait())
            if number == 1:
                device.write(address + 512 * 20, np.int32([-7]))
        return results, device.read(address, 32 * 512)


@pytest.mark.parametrize(
    ("choice", "check", "on_rtl"),
    [("twice", False, {2, 4}), ("1,3-4", True, {1, 3, 4}), ("4-", False, {4, 5})],
)
def test_chosen_launches_take_the_rtl_s_cycles_and_all_share_one_memory(choice, check, on_rtl):
    whole, expected = launch_all()
    results, memory = launch_all(rtl_launches=choice, check=check)
    assert memory == expected
    for number, (result, on_its_own) in enumerate(zip(results, whole, strict=True), 1):
        assert result.fast_forwarded == (number not in on_rtl)
        assert result.cycles == (on_its_own.cycles if number in on_rtl else 0)
        assert result.thread_instructions == on_its_own.thread_instructions


def test_a_profile_has_only_the_rtl_s_launches_and_a_choice_that_matched_nothing_is_named(caplog):
    results, _ = launch_all(rtl_launches="2,twise,9", profile=True)
    assert [result.profile is not None for result in results] == [False, True, False, False, False]
    assert "none matched twise, 9" in caplog.text


@pytest.mark.parametrize("choice", ["", "0", "5-3", "1,,2", "-1", "3x", 3])
def test_a_bad_choice_is_refused(choice):
    with pytest.raises(InputError, match="launch"):
        Device(TINY, rtl_launches=choice)


@pytest.mark.parametrize(("choice", "backend"), [("saxpy", "verilator"), ("2", "model")])
def test_a_host_s_stats_say_where_each_launch_ran(tmp_path, choice, backend):
    variables = exports(TINY, f"--rtl-launches={choice}", f"--stats={tmp_path}/stats.json")
    program = compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", variables)
    assert run_host([program], variables).returncode == 0
    stats = json.loads((tmp_path / "stats.json").read_text())
    [launch] = stats["launches"]
    assert launch["backend"] == backend and launch["thread_instructions"] > 0
    assert stats["cycles"] == launch["cycles"] and (launch["cycles"] > 0) == (backend == "verilator")
