"""Simulators that are built from a profile."""

import shutil

import pytest

from tests.support import TINY
from vortex_hdl.backends.simulator.build import native_simulator
from vortex_hdl.bench.suite import MemoryTiming, Row, measure
from vortex_hdl.bench.training import tune
from vortex_hdl.errors import ToolError
from vortex_hdl.tools.toolsets import LLVM


@pytest.mark.soak
def test_later_runs_use_a_tuned_simulator_and_take_the_same_cycles():
    config = TINY.replace(icache_bytes=2 * TINY.icache_bytes)
    row = Row("cl-collatz", config, MemoryTiming())
    plain, before = native_simulator(config), measure(row)
    tuned = tune(config)
    try:
        assert native_simulator(config) == tuned and tuned.read_bytes() != plain.read_bytes()
        after = measure(row)
    finally:
        shutil.rmtree(tuned.parent)
    assert after.failure is None and after.result.counters == before.result.counters


def test_tuning_with_another_llvm_is_refused(monkeypatch):
    monkeypatch.setenv(LLVM.setting, str(LLVM.directory()))
    with pytest.raises(ToolError, match=LLVM.setting):
        tune(TINY)
