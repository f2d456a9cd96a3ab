import json

import numpy as np
import pytest

from tests.host.support import exports
from tests.support import ROOT, TINY
from vortex_hdl import CycleLimit, Device, InputError
from vortex_hdl.backends.model import ModelBackend
from vortex_hdl.cli import main

COPY = "kernel void copy(global int *x) { x[1] = x[0]; }"


@pytest.fixture
def env(monkeypatch):
    def evaluate(*flags):
        monkeypatch.setenv("VORTEX_HDL_DEVICE", exports(TINY, *flags)["VORTEX_HDL_DEVICE"])

    return evaluate


def cycles(*arguments, **options):
    with Device(*arguments, **options) as device:
        return device.launch(COPY, "copy", 1, None, np.zeros(2, np.int32)).cycles


def test_what_a_device_is_not_given_comes_from_env(env):
    usual, late = cycles(TINY), cycles(TINY, memory_latency=500)
    env("--memory-latency=500", f"--max-cycles={late + 10}")
    assert cycles() == late > usual
    assert cycles(memory_latency=20) == usual
    with pytest.raises(CycleLimit):
        cycles(memory_latency=600)


def test_all_devices_add_to_the_stats_and_each_has_a_trace(env, tmp_path):
    env(f"--stats={tmp_path}/stats.json", f"--trace={tmp_path}/trace.txt")
    counts = [cycles(), cycles(memory_latency=1), cycles(backend="model")]
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert [launch["cycles"] for launch in stats["launches"]] == counts
    assert sorted(path.name for path in tmp_path.glob("*.txt")) == ["trace.2.txt", "trace.txt"]


def test_env_chooses_the_backend_but_not_for_a_command(env):
    env("--backend=model", "--max-cycles=1")
    with Device() as device:
        assert isinstance(device.backend, ModelBackend) and device.config == TINY
    assert main(["run", str(ROOT / "examples/vecadd.c"), "--preset=tiny", "--backend=model"]) == 0


def test_damaged_settings_are_refused(monkeypatch):
    monkeypatch.setenv("VORTEX_HDL_DEVICE", "{")
    with pytest.raises(InputError, match="vortex-hdl env"):
        Device()
