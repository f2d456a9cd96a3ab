"""`vortex-hdl bench`, and the cycle counts that the GPU is held to."""

import dataclasses
import json
import math
from functools import cache

import pytest

from scripts.figures import records
from tests.support import DEFAULT
from vortex_hdl.bench import report, suite
from vortex_hdl.cli import main

# The apps are long, so only one row of each is held to its record.
ROWS = [
    *suite.rows_of([name for name in suite.KERNELS if name not in suite.APPS], suite.standard_configs()),
    *suite.rows_of(list(suite.APPS), [DEFAULT], suite.MEMORIES[:1]),
]
TOLERANCE = 1.02


@cache
def measured(row):
    return suite.measure(row)


@pytest.mark.parametrize("kernel", suite.KERNELS)
def test_a_kernel_is_right_and_no_slower_than_its_record(kernel):
    recorded = {tuple(line.values())[:4]: int(line["cycles"]) for line in records.read(records.CYCLES)}
    for row in (row for row in ROWS if row.kernel == kernel):
        key = kernel, row.shape, *map(str, row.memory[:2])
        assert measured(row).failure is None, key
        assert measured(row).result.cycles <= TOLERANCE * recorded[key], (
            f"{key} got slower. If that is meant, run `python -m scripts.figures.record`."
        )


def test_we_execute_the_instructions_that_vortex_did():
    compared = [measured(row) for row in ROWS if row.kernel in suite.COMPARED and measured(row).vortex]
    assert len(compared) == 32
    for measurement in compared:
        assert measurement.result.warp_instructions == measurement.vortex.warp_instructions


def test_we_are_faster_than_vortex_and_opencl_keeps_up_with_c():
    rows = [report.record_of(measured(row)) for row in ROWS if row.memory.bandwidth == 64]
    summary = report.summary_of(rows)
    assert summary["speedup_default"] >= 3.6 and summary["speedup_best"] >= 2.2
    assert all(row["speedup_best"] >= 0.98 for row in rows if row["speedup_best"])
    assert len(summary["opencl_over_c"]) == 3 and max(summary["opencl_over_c"].values()) <= 1.25


# All but two of the 18 instructions in the loop of fmachain take the one FPU.
@pytest.mark.parametrize(("kernel", "most"), [("sgemm64", 2), ("intchain", 2), ("fmachain", 18 / 16)])
def test_a_compute_bound_kernel_issues_nearly_all_that_its_units_allow(kernel, most):
    result = measured(suite.Row(kernel, DEFAULT, suite.MemoryTiming(20))).result
    assert result.warp_instructions >= 0.92 * most * result.cycles


def test_the_best_vortex_is_the_fastest_of_its_builds_in_each_row():
    assert suite.vortex_cycles()["vecadd", 4, 4, 20][:3] == (22720, 24019, 22720)
    assert suite.vortex_cycles()["vecadd", 8, 8, 20][:3] == (16215, 8513, 6998)


def test_the_table_and_the_json_give_the_ratios(capfd):
    assert main(["bench", "vecadd", "i*v", "--warps", "4", "--threads", "4", "--json"]) == 0
    output = capfd.readouterr()
    found = json.loads(output.out)
    rows = found["rows"]
    assert [(row["kernel"], row["latency"], row["bandwidth"]) for row in rows] == [
        (kernel, *memory) for kernel in ("vecadd", "idiv") for memory in ((20, 64), (100, 64), (20, 2))
    ]
    assert rows[0]["speedup_default"] == 22720 / rows[0]["cycles"]
    assert (rows[2]["speedup_default"], found["compared_rows"]) == (None, 4)
    assert rows[0]["speedup_v3"] == 24019 / rows[0]["cycles"]
    assert found["speedup_best"] ** 4 == pytest.approx(math.prod(row["speedup_best"] or 1 for row in rows))
    assert rows[0]["counters"]["dcache_stores"] > 0
    assert (
        "22,720" in output.err and f"{found['speedup_default']:.2f}x as fast as default Vortex" in output.err
    )


def test_a_wrong_result_fails_and_earns_no_ratio(capfd, monkeypatch):
    wrong = dataclasses.replace(suite.KERNELS["vecadd"], reference=lambda case: case.x - case.y)
    monkeypatch.setitem(suite.KERNELS, "vecadd", wrong)
    assert main(["bench", "vecadd", "--preset", "vortex", "--memory-latency", "20"]) == 1
    table = capfd.readouterr().out
    assert "WRONG" in table and "as fast as" not in table


def test_the_models_steps_are_never_compared_with_vortexs_cycles():
    measurement = suite.measure(suite.Row("idiv", ROWS[0].config, suite.MEMORIES[0]), backend="model")
    assert (measurement.failure, report.record_of(measurement)["speedup_default"]) == (None, None)


@pytest.mark.parametrize(
    ("words", "message"),
    [("sgemm", "No benchmark is called 'sgemm'"), ("vecadd --cores 2", "run on one core")],
)
def test_a_choice_of_no_rows_is_refused(capfd, words, message):
    assert main(["bench", *words.split()]) == 2
    assert message in capfd.readouterr().err
