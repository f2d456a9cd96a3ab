"""Users' policies. The three examples share one design, since each design costs a build."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from amaranth import Fragment
from amaranth.sim import Simulator

from tests.host.support import compile_host, exports, run_host
from tests.support import ROOT, TINY, VORTEX
from vortex_hdl import Config, InputError
from vortex_hdl.backends.simulator.verilog import design_digest
from vortex_hdl.cli import main
from vortex_hdl.rtl.user_policies import UserPolicies

EXAMPLES = ROOT / "examples" / "policies"
POLICIES = {
    "scheduler": "greedy_then_oldest.py:GreedyThenOldest",
    "replacement": "least_recently_used.py:LeastRecentlyUsed",
    "prefetcher": "next_line.py:NextLine",
}
CUSTOM = TINY.replace(
    warps=4, issue_width=2, **{field: f"{EXAMPLES}/{name}" for field, name in POLICIES.items()}
)
SHAPE = ["--preset=tiny", "--warps=4", "--set=issue_width=2"]
FLAGS = [*SHAPE, *(f"--set={field}={name}" for field, name in POLICIES.items())]
PROGRAM = [str(ROOT / "examples/vecadd.c"), "-DLENGTH=200"]
HEADER = "from amaranth import *\nfrom vortex_hdl.policies import *\n"


def simulate(unit, bench):
    simulator = Simulator(unit)
    simulator.add_clock(1e-6, if_exists=True)
    simulator.add_testbench(bench)
    simulator.run()


def test_run_and_sweep_use_the_policies_and_report_their_counters(tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert (
        main(["run", *PROGRAM, *FLAGS, "--check", f"--stats={tmp_path}/s.json", f"--trace={tmp_path}/t.txt"])
        == 0
    )
    stats = json.loads((tmp_path / "s.json").read_text())
    warps = [line.split()[1] for line in (tmp_path / "t.txt").read_text().splitlines() if line[0] != "#"]
    # Each slice has a copy of the scheduler, which also sees instructions that are dropped after a branch.
    slices = [[warp for warp in warps if int(warp[-1]) % 2 == index] for index in range(2)]
    switches = [sum(map(str.__ne__, own, own[1:])) for own in slices]
    assert stats["scheduler_switches"] >= sum(switches) and all(switches)
    assert stats["scheduler_overruled"] == 0
    assert stats["prefetcher_requests"] >= stats["dcache_prefetches"] > 0
    assert stats["replacement_fills"] > stats["dcache_prefetches"]

    varied = f"--vary=scheduler={POLICIES['scheduler']}"
    assert main(["sweep", *PROGRAM, *SHAPE, *FLAGS[-2:], varied, "-o", f"{tmp_path}/s.csv"]) == 0
    with (tmp_path / "s.csv").open(newline="") as file:
        [row] = csv.DictReader(file)
    assert [int(row[name]) for name in ("cycles", "scheduler_switches")] == [
        stats["cycles"],
        stats["scheduler_switches"],
    ]


def test_a_host_program_gets_them_through_env(tmp_path):
    variables = exports(CUSTOM, f"--stats={tmp_path}/s.json")
    program = compile_host(ROOT / "examples/host/saxpy.c", tmp_path / "saxpy", "OpenCL", variables)
    assert run_host([program], variables).returncode == 0
    assert json.loads((tmp_path / "s.json").read_text())["scheduler_switches"] > 0


def test_greedy_then_oldest_stays_with_a_warp_and_then_takes_the_lowest():
    [scheduler] = UserPolicies.of(VORTEX.replace(scheduler=CUSTOM.scheduler, issue_width=1)).schedulers

    async def bench(context):
        for ready, grant in (0b1100, 0b0100), (0b0111, 0b0100), (0, 0), (0b1111, 0b0100), (0b1011, 0b0001):
            context.set(scheduler.ready, ready)
            assert (context.get(scheduler.grant), context.get(scheduler.overruled)) == (grant, 0)
            await context.tick()

    simulate(scheduler, bench)


def test_least_recently_used_evicts_what_a_list_would():
    policy = UserPolicies.of(VORTEX.replace(replacement=CUSTOM.replacement)).replacement

    async def bench(context):
        order = []
        context.set(policy.hit, 1)
        for way in 0, 1, 2, 3, 0, 2, 1, 1, 3, 0:
            context.set(policy.way, way)
            await context.tick()
            order = [*(each for each in order if each != way), way]
            assert len(order) < 4 or context.get(policy.victim) == order[0]

    simulate(policy, bench)


def test_a_scheduler_that_grants_nonsense_is_overruled(tmp_path):
    body = "class Wild(Scheduler):\n def elaborate(self, _):\n"
    body += "  m = Module()\n  m.d.comb += self.grant.eq(6)\n  return m"
    (tmp_path / "wild.py").write_text(HEADER + body)
    # Of eight warps the first slice has the even ones, so it takes 6 to mean its second warp.
    config = Config(scheduler=f"{tmp_path}/wild.py:Wild")
    scheduler, other = UserPolicies.of(config).schedulers
    Fragment.get(other, None)

    async def bench(context):
        for ready, grant in (0b1111, 0b0010), (0b1001, 0b0001), (0b1110, 0b0010), (0b1100, 0b0100), (0, 0):
            context.set(scheduler.ready, ready)
            assert (context.get(scheduler.grant), context.get(scheduler.overruled)) == (grant, bool(ready))

    simulate(scheduler, bench)


def test_a_file_names_its_policy_from_its_own_directory_and_an_edit_makes_another_design(tmp_path):
    shutil.copy(EXAMPLES / "next_line.py", tmp_path / "mine.py")
    (tmp_path / "gpu.toml").write_text('prefetcher = "mine.py:NextLine"')
    config = Config.load(tmp_path / "gpu.toml")
    before = design_digest(config)
    (tmp_path / "mine.py").write_text((EXAMPLES / "next_line.py").read_text().replace("+ self", "- self"))
    assert design_digest(config) != before


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (None, "Cannot read"),
        ("class Mine(Scheduler:", "my.py:3: SyntaxError"),
        ("import no_such_module", "my.py:3: ModuleNotFoundError"),
        ("print('hello'); exit(0)", "my.py:3: SystemExit"),
        ("class Other(Scheduler): pass", "no class Mine .* it has Other"),
        ("class Mine(Prefetcher): pass", "derives from vortex_hdl.policies.Scheduler"),
        ("class Mine(Scheduler): pass", "elaborate"),
        ("class Mine(Scheduler):\n def elaborate(self, _):\n  return self.redy", "my.py:5: AttributeError"),
    ],
)
@pytest.mark.parametrize(
    "command", [["run", *PROGRAM], ["env"], ["generate", "-o", "v.v"], ["sweep", *PROGRAM, "-o", "s.csv"]]
)
def test_a_bad_policy_is_named_with_its_line(command, body, cause, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    if body:
        Path("my.py").write_text(HEADER + body)
    assert main([*command, "--preset=tiny", "--set=scheduler=my.py:Mine"]) == 2
    output, errors = capfd.readouterr()
    assert re.search(cause, errors) and "Traceback" not in errors and not output


@pytest.mark.parametrize("value", ["my.py", "my.py:", ":Mine", "my.py:not a name", 3])
def test_a_policy_is_a_file_and_a_class(value):
    with pytest.raises(InputError, match=r"FILE\.py:Class"):
        Config(scheduler=value)
