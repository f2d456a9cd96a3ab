"""A profile's figures, against the hardware's own counters and against accesses of known cost."""

import numpy as np
import pytest

from tests.observe.profile.subjects import PATTERNS, ROUNDS, record
from tests.support import MULTICORE, ROOT, TINY, VORTEX
from vortex_hdl import CycleLimit, Device, HardwareFault, InputError
from vortex_hdl.backends.hardware import HardwareBackend
from vortex_hdl.backends.verilator import NativeBackend
from vortex_hdl.observe import recorder


def total(profile, name):
    return sum(instruction.counts[name] for instruction in profile.instructions)


@pytest.mark.parametrize(
    ("config", "options"), [(TINY, {"jitter_seed": 1, "state_seed": 2}), (VORTEX, {}), (MULTICORE, {})]
)
def test_the_slots_are_the_counters_and_profiling_changes_no_cycle(config, options):
    results = []
    for profile in False, True:
        with Device(config, profile=profile, **options) as device:
            for _ in range(2):
                device.load(ROOT / "examples/vecadd.c", defines=["LENGTH=20"])
                results.append(device.run())
    for plain, result in zip(results[:2], results[2:], strict=True):
        profile, counters = result.profile, result.counters
        assert (plain.cycles, plain.counters, plain.profile) == (result.cycles, counters, None)
        assert sum(profile.slots.values()) == result.cycles * config.cores * config.issue_width
        assert profile.slots == {name: counters[name] for name in profile.slots}
        assert total(profile, "lanes") == result.thread_instructions
        assert total(profile, "stall_fetch") == counters["stall_fetch"]
        assert total(profile, "stall_cache_miss") == counters["stall_cache_miss"]


def test_each_access_has_its_own_passes():
    result, labels = record(profile=True)
    counts = {instruction.pc: instruction.counts for instruction in result.profile.instructions}
    names = "accesses", "passes", "uncoalesced", "conflicts"
    for label, each in {
        "stored": (1, 1, 0, 0), "together": (1, 1, 0, 0), "apart": (1, 4, 3, 0),
        "banked": (1, 1, 0, 0), "conflicting": (1, 4, 0, 3),
    }.items():  # fmt: skip
        assert [counts[labels[label]][name] for name in names] == [ROUNDS * n for n in each], label
    apart = counts[labels["apart"]]
    assert 4 <= apart["misses"] < apart["hits"] == 4 * ROUNDS - apart["misses"]
    assert counts[labels["atomic"]]["single"] == 8
    assert [counts[labels[label]]["lanes"] for label in ("odd", "even")] == [2 * ROUNDS, 4 * ROUNDS]
    assert total(result.profile, "local") == result.counters["local_memory_passes"]


def test_the_size_of_the_batches_changes_nothing(monkeypatch):
    whole = record("ROUNDS=160", profile=True)[0].profile
    monkeypatch.setattr(recorder, "_BATCH_BYTES", 1)
    monkeypatch.setattr(NativeBackend, "advance", lambda self, _: HardwareBackend.advance(self, 97))
    assert whole.timeline["binCycles"] > 1
    assert record("ROUNDS=160", profile=True, check=True)[0].profile == whole


def test_a_run_that_ends_badly_has_a_profile_too():
    with pytest.raises(CycleLimit) as limit:
        record(profile=True, max_cycles=150)
    assert sum(limit.value.result.profile.slots.values()) == 150 * VORTEX.issue_width
    with pytest.raises(HardwareFault) as fault:
        record("FAULT", profile=True)
    assert sum(fault.value.result.profile.slots.values()) == fault.value.result.cycles * VORTEX.issue_width


def test_a_notebook_shows_the_cause_and_the_kernels_own_text():
    source = "kernel void k(global float *a) {\n float x = a[get_global_id(0)];\n"
    source += " for (int i = 0; i < 32; i++) x = 3 / x; /* <b> */\n a[get_global_id(0)] = x; }"
    shown = []
    for profile in True, False:
        with Device(VORTEX, profile=profile) as device:
            shown.append(device.launch(source, "k", 64, None, np.ones(64, np.float32))._repr_html_())
    assert all("Waiting for divisions" in text for text in shown)
    assert "program.cl:3" in shown[0] and "/* &lt;b&gt; */" in shown[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "model", "profile": True}, "verilator"),
        ({"profile": 3}, "path"),
        ({"profile": "no/such/page.html"}, "Cannot write"),
        ({"trace": "trace.log"}, ".json or .txt"),
        ({"trace": "t.txt", "trace_warps": [4]}, "0 to 3"),
        ({"trace": "t.txt", "trace_cycles": (1, 2)}, "range"),
        ({"trace_cycles": range(5)}, "needs a trace"),
    ],
)
def test_a_bad_request_is_refused(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        Device(VORTEX, **options)
    assert not list(tmp_path.iterdir())


def test_a_device_that_ran_nothing_leaves_older_files(tmp_path):
    (tmp_path / "p.html").write_text("older")
    with Device(VORTEX, profile=tmp_path / "p.html", trace=tmp_path / "t.txt") as device:
        device.load(PATTERNS)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize(("literal", "is_named"), [("0.1", True), ("0.1f", False)])
def test_software_double_is_named_when_it_dominates(literal, is_named):
    source = (
        f"kernel void k(global float *x) {{ x[get_global_id(0)] += exp({literal} * x[get_global_id(0)]); }}"
    )
    with Device(TINY, profile=True) as device:
        result = device.launch(source, "k", 16, None, np.ones(16, np.float32))
    assert result.profile.headline.startswith("Software double") == is_named
