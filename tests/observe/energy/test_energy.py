"""The events of a run, and what a table makes of them."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.host.support import exports
from tests.support import MULTICORE, TINY, VORTEX
from vortex_hdl import CycleLimit, Device, InputError
from vortex_hdl.cli import main
from vortex_hdl.observe.energy.events import KINDS
from vortex_hdl.observe.energy.table import DEFAULT_TABLE, Table
from vortex_hdl.observe.energy.units import UNITS, contents_of
from vortex_hdl.runtime.result import total_of

MIX = Path(__file__).with_name("mix.S")


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(config=TINY, **options):
    with Device(config, **options) as device:
        device.load(MIX)
        return device.run()


def test_each_kind_of_instruction_is_counted_with_its_threads_and_no_cycle_changes():
    result = run(energy=True)
    events = result.energy.events
    found = {kind: (events[f"{kind}_instructions"], events[f"{kind}_threads"]) for kind in KINDS}
    assert {kind: counts for kind, counts in found.items() if any(counts)} == {
        "alu": (8, 9), "control": (7, 8), "load": (1, 2), "store": (1, 2), "multiply": (2, 4), "fpu": (1, 2),
        "square_root": (1, 2),
    }  # fmt: skip
    assert [*map(sum, zip(*found.values(), strict=True))] == [
        result.warp_instructions,
        result.thread_instructions,
    ]
    plain = run()
    assert (plain.cycles, plain.counters, plain.energy) == (result.cycles, result.counters, None)


def test_a_table_of_ones_own_gives_what_its_costs_add_up_to():
    Path("costs.toml").write_text("""
        ram_bit_pj = 0.5
        ram_line_pj = 0.25
        [local_memory]
        ram_accesses.store_instructions = 2
        [multiplier]
        clock_pj = 1
        event_pj.multiply_threads = 10
        lane_pj.alu_instructions = 100
        [dram]
        event_pj.memory_bytes_written = 7
        event_pj.cycles = 1
        [l2]
        event_pj.cycles = 1
    """)
    result = run(MULTICORE, energy="costs.toml")
    cores, flip_flops = MULTICORE.cores, contents_of(TINY)["multiplier"].flip_flops
    # Each core has two banks of 512 words, and this GPU has no L2.
    assert result.energy.units == {
        "local_memory": (0, 0, cores * 2 * 2 * 32 * (0.5 + 0.25 * math.sqrt(512 * 32))),
        "multiplier": (cores * flip_flops * result.cycles, cores * (4 * 10 + 8 * 2 * 100), 0),
        "dram": (0, 7 * result.counters["memory_bytes_written"] + result.cycles, 0),
    }
    assert total_of([result, result]).energy.picojoules == 2 * result.energy.picojoules


@pytest.mark.parametrize("config", [TINY, VORTEX])
def test_the_default_table_has_every_unit_and_the_units_have_nearly_every_flip_flop(config):
    table = Table.load(True, config)
    assert table.units.keys() == UNITS.keys()
    assert UNITS.keys() - table.contents.keys() == {"matrix", "l2"}
    assert table.contents["other"].flip_flops < 0.1 * sum(each.flip_flops for each in table.contents.values())


def test_a_run_that_is_cut_short_has_the_energy_of_its_cycles():
    whole = run(energy=True)
    with pytest.raises(CycleLimit) as stopped:
        run(energy=True, max_cycles=whole.cycles // 2)
    assert stopped.value.result.energy.total.clock == pytest.approx(whole.energy.total.clock / 2, rel=0.02)


def test_run_prints_the_units_and_stats_have_them(capfd):
    assert main(["run", "--energy", str(MIX), "--preset=tiny", "--stats=stats.json"]) == 0
    stats, text = json.loads(Path("stats.json").read_text()), capfd.readouterr().err
    units = [stats[f"energy_{unit}_pj"] for unit in contents_of(TINY)]
    assert stats["energy_pj"] == pytest.approx(sum(units), abs=len(units))
    assert stats["energy_fpu_pj"] > 0 == stats["energy_local_memory_pj"]
    assert f"{stats['energy_pj'] / 1000:,.1f}  100.0%" in text and "\nfpu " in text


def test_env_adds_up_the_energy_of_a_host_programs_launches():
    Path("costs.toml").write_text("[fpu]\nevent_pj.fpu_threads = 21")
    environment = exports(TINY, "--energy-table=costs.toml", "--stats=stats.json")
    script = f"import vortex_hdl; d = vortex_hdl.Device(); d.load({str(MIX)!r}); d.run(); d.run()"
    subprocess.run([sys.executable, "-c", script], env=os.environ | environment, cwd="/", check=True)
    stats = json.loads(Path("stats.json").read_text())
    assert [each["energy_pj"] for each in (*stats["launches"], stats)] == [42, 42, 84]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it has no .unit. with costs"),
        ("[fpu", "Expected ']'"),
        ("volts = 1\n[fpu]", "unknown key 'volts'"),
        ("[fpu]\nclock = 1", "unknown key 'clock' in .fpu.; did you mean 'clock_pj'"),
        ("[fpus]\nclock_pj = 1", "unknown unit 'fpus' with flip-flops or RAMs; did you mean 'fpu'"),
        ("[fpu]\nevent_pj.fpu_thread = 1", "unknown event 'fpu_thread' in fpu.event_pj; did you mean"),
        ("[fpu]\nevent_pj = 1", "fpu.event_pj needs an event"),
        ("[fpu]\nlane_pj.cycles = -1", "fpu.lane_pj.cycles must be a number from 0"),
        ("[fpu]\nclock_pj = nan", "fpu.clock_pj must be a number"),
        ("[fpu]\nclock_pj = '1,5'", "fpu.clock_pj must be a number"),
        ("[dcache]\nram_accesses.cycles = 1", "ram_accesses need ram_bit_pj"),
        ("['=1+1']", "a unit's name is"),
    ],
)
def test_a_bad_table_is_refused_by_key(text, cause):
    Path("costs.toml").write_text(text)
    with pytest.raises(InputError, match=f"costs.toml: {cause}"):
        Device(TINY, energy="costs.toml")


def test_a_table_saved_on_windows_is_the_same():
    Path("costs.toml").write_bytes(DEFAULT_TABLE.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert Table.load("costs.toml", TINY) == Table.load(True, TINY)


@pytest.mark.parametrize(
    ("config", "options", "cause"),
    [
        (TINY, {"backend": "model", "energy": True}, "needs the verilator backend"),
        (TINY.replace(counters=False), {"energy": True}, "needs counters=true"),
        (TINY, {"energy": 1}, "must be True or the path"),
        (TINY, {"energy": "absent.toml"}, "Cannot read absent.toml"),
    ],
)
def test_a_device_that_cannot_count_says_so(config, options, cause):
    with pytest.raises(InputError, match=cause):
        Device(config, **options)
