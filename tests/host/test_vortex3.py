"""Programs written for Vortex 3.0's kernel and host APIs."""

import re
import subprocess

import pytest

from tests.host.support import PROGRAMS, VORTEX_HDL, compile_host, exports, run_host
from tests.support import DEFAULT, MULTICORE, ROOT


def cc(source, output, *flags):
    return subprocess.run([VORTEX_HDL, "cc", source, "-o", output, *flags], capture_output=True, text=True)


def build(host, kernel, directory, *flags):
    result = cc(kernel, directory / "kernel.vxbin", *flags)
    assert result.returncode == 0, result.stderr
    return compile_host(host, directory / "main", "vortex", exports(DEFAULT))


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(PROGRAMS / "vortex3_api.c", PROGRAMS / "vortex3_kernels.cpp", tmp_path_factory.mktemp("api"))


@pytest.mark.parametrize("config", [DEFAULT, MULTICORE], ids=["one core", "four cores"])
def test_kernels_queues_and_events_do_as_the_headers_say(program, config):
    result = run_host([program], exports(config), cwd=program.parent)
    assert re.search(r"^(\d+) of \1 as expected\n\Z", result.stdout, re.MULTILINE), (
        result.stdout + result.stderr
    )
    assert "choice 4294967295\n" in result.stdout
    assert "assertion `arguments->choice != 1' failed" in result.stdout
    assert re.search(r"in fail at vortex3_kernels.cpp:\d+", result.stderr)
    assert "did you mean 'pointers'?" in result.stderr
    assert "a binary for Vortex 3.0's hardware" in result.stderr
    assert "internal" not in result.stderr


def test_the_sanitizer_finds_a_missing_barrier(tmp_path):
    example = ROOT / "examples" / "vortex" / "queues"
    source = (example / "kernel.cpp").read_text()
    results = []
    for text in source, source.replace("__syncthreads();", ""):
        (tmp_path / "kernel.cpp").write_text(text)
        program = build(example / "main.cpp", tmp_path / "kernel.cpp", tmp_path, "--sanitize", f"-I{example}")
        results.append(run_host([program], exports(DEFAULT, "--sanitize"), cwd=tmp_path))
    assert [result.returncode != 0 for result in results] == [False, True], results[0].stderr
    assert re.search(r"kernel.cpp:\d+", results[1].stderr)


@pytest.mark.parametrize(
    ("code", "output", "message"),
    [
        ("__kernel void k(int *) {}", "k.elf", "need a host program"),
        ("__kernel void k(int *, int) {}", "k.vxbin", "must take one pointer"),
        ("__kernel void k(int *) { vx_tmc_zero(); }", "k.vxbin", "cannot use vx_tmc"),
        ("__kernel void k(int *) { vx_barrier_expect_tx(0, 1); }", "k.vxbin", "no DXA unit"),
        ("void missing(); __kernel void k(int *) { missing(); }", "k.vxbin", "undefined symbol: missing()"),
    ],
)
def test_what_cannot_work_is_refused_by_name(tmp_path, code, output, message):
    (tmp_path / "k.cpp").write_text(f"#include <vx_spawn2.h>\n{code}\n")
    result = cc(tmp_path / "k.cpp", tmp_path / output)
    assert result.returncode != 0
    assert message in result.stderr
    assert not (tmp_path / output).exists()
