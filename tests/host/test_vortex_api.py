"""Programs written for Vortex's host API."""

import functools
import re
import subprocess

import pytest

from tests.host.support import PROGRAMS, VORTEX_HDL, compile_host, exports, run_host
from tests.support import MULTICORE, ROOT, TINY, VORTEX

EXAMPLES = ROOT / "examples" / "vortex"
NAMES = sorted(path.parent.name for path in EXAMPLES.glob("*/main.cpp"))
PERF = r"PERF: instrs=[1-9]\d*, cycles=[1-9]\d*, IPC=\d+\.\d+"


def build(host, kernel, directory):
    subprocess.run([VORTEX_HDL, "cc", kernel, "-o", directory / "kernel.vxbin"], check=True)
    return compile_host(host, directory / "main", "vortex", exports(TINY))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    @functools.cache
    def built(name):
        return build(
            EXAMPLES / name / "main.cpp", EXAMPLES / name / "kernel.cpp", tmp_path_factory.mktemp(name)
        )

    return built


TARGETS = {
    "one core": (VORTEX, "verilator"),
    "four cores": (MULTICORE, "verilator"),
    "model": (MULTICORE, "model"),
    "cocotb": (TINY, "cocotb"),
}
RUNS = [
    pytest.param(name, target, marks=[pytest.mark.soak] if target == "cocotb" and name != "vecadd" else [])
    for target in TARGETS
    for name in NAMES
]


@pytest.mark.parametrize(("name", "target"), RUNS)
def test_an_example_passes(example, name, target):
    config, backend = TARGETS[target]
    program = example(name)
    result = run_host([program], exports(config, "--backend", backend), cwd=program.parent)
    assert result.returncode == 0, result.stdout + result.stderr
    *lines, report, verdict = result.stdout.splitlines()
    assert re.fullmatch(PERF, report)
    assert verdict == "PASSED"
    if name == "printf":
        assert lines[0] == "The GPU says:"
        assert sorted(lines[1:]) == [
            f"Hello from block {n}: a quarter of that is {n / 4:.2f}" for n in range(10)
        ]


def test_bad_handles_ranges_and_timeouts_return_errors(tmp_path):
    program = build(PROGRAMS / "vortex_api.c", PROGRAMS / "vortex_kernel.c", tmp_path)
    result = run_host([program], exports(MULTICORE), cwd=tmp_path)
    assert re.fullmatch(r"(\d+) of \1 as expected\n", result.stdout), result.stdout
    assert "internal" not in result.stderr
    assert "Cannot read missing.bin: No such file" in result.stderr
    assert re.search(r"vx_ready_wait: .*0x00000004", result.stderr)
    assert result.stderr.count("still running") == 1
