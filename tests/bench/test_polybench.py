"""The group `polybench`."""

import json
from dataclasses import replace

import pytest

from tests.support import DEFAULT, TINY
from vortex_hdl import Device
from vortex_hdl.bench import suite
from vortex_hdl.bench.polybench import POLYBENCH, POLYBENCH_LARGE
from vortex_hdl.bench.polybench.host import Host
from vortex_hdl.cli import main


def is_right(benchmark, config=DEFAULT, backend="model", **options):
    with Device(config, backend, **options) as device:
        return benchmark.run(device)[1]


@pytest.mark.parametrize("name", POLYBENCH)
def test_a_computation_is_right_on_the_model_and_with_an_odd_size_on_the_rtl(name):
    assert is_right(POLYBENCH[name])
    assert is_right(replace(POLYBENCH[name], side=7), TINY, "verilator", memory="ddr4-2400", warm_caches=True)


@pytest.mark.parametrize("name", POLYBENCH)
def test_the_check_notices_a_launch_that_leaves_out_its_last_item(name, monkeypatch):
    launch = Host.launch

    def shortened(self, kernel, size, *arguments):
        fewer = tuple(side - 2 for side in size) if isinstance(size, tuple) else max(size - 1, 1)
        launch(self, kernel, fewer, *arguments)

    monkeypatch.setattr(Host, "launch", shortened)
    assert not is_right(replace(POLYBENCH[name], side=12))


@pytest.mark.soak
@pytest.mark.parametrize("name", POLYBENCH)
def test_both_sizes_are_right(name):
    assert is_right(POLYBENCH[name], backend="verilator")
    assert is_right(POLYBENCH_LARGE[f"{name}-large"])


def test_they_run_only_when_they_are_named():
    assert not POLYBENCH.keys() & suite.select_kernels([])
    assert suite.select_kernels(["polybench"]) == list(POLYBENCH) and len(POLYBENCH) >= 12
    assert suite.select_kernels(["?mm"]) == ["2mm", "3mm"] == suite.select_kernels(["?mm*"])
    assert suite.select_kernels(["?mm-large"]) == ["2mm-large", "3mm-large"]


def test_a_row_is_the_total_of_its_launches_and_warm_caches_save_reads(capfd):
    rows = []
    for flags in [], ["--warm-caches"]:
        assert main(["bench", "gramschmidt", "--preset=vortex", "--memory=fixed", "--json", *flags]) == 0
        rows += json.loads(capfd.readouterr().out)["rows"]
    cold, warm = (row["counters"] for row in rows)
    stalls = sum(count for name, count in cold.items() if name.startswith("stall_"))
    assert stalls + cold["warp_instructions"] == 2 * rows[0]["cycles"]
    assert warm["warp_instructions"] == cold["warp_instructions"]
    assert warm["memory_bytes_read"] < cold["memory_bytes_read"] / 4
