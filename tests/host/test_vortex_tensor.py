"""Vortex 3.0's vx_tensor.h."""

import json

import pytest

from tests.host.support import compile_host, exports, run_host
from tests.host.test_vortex3 import cc
from tests.support import DEFAULT, MATRIX, ROOT

EXAMPLE = ROOT / "examples" / "vortex" / "tensor"


@pytest.mark.parametrize(
    "threads", [8, *(pytest.param(n, marks=pytest.mark.soak) for n in (1, 2, 4, 16, 32))]
)
def test_the_example_is_right_with_the_unit_and_without(tmp_path, threads):
    built = cc(EXAMPLE / "kernel.cpp", tmp_path / "kernel.vxbin", f"-DTILE_THREADS={threads}")
    assert built.returncode == 0, built.stderr
    (tmp_path / "main.cpp").write_text(f'#define TILE_THREADS {threads}\n#include "{EXAMPLE / "main.cpp"}"\n')
    program = compile_host(tmp_path / "main.cpp", tmp_path / "main", "vortex", exports(DEFAULT))
    stats = tmp_path / "stats.json"
    for variables in exports(DEFAULT, "--backend=model"), exports(MATRIX, f"--stats={stats}"):
        done = run_host([program], variables, cwd=tmp_path)
        assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["PASSED"]), done.stderr
    assert bool(json.loads(stats.read_text())["stall_matrix"]) == (threads >= 4)


def test_another_type_or_tile_is_a_build_error_that_lists_those_there_are(tmp_path):
    refused = (
        "tf32, fp32",
        "fp16, fp16",
        "int4, int32",
        "int8, fp32",
        "fp16, fp32, true",
        "fp16, fp32, false, 16",
    )
    uses = "".join(f"wmma_context<4, {each}> context{index};\n" for index, each in enumerate(refused))
    (tmp_path / "k.cpp").write_text(f"#include <vx_tensor.h>\nusing namespace vortex::tensor;\n{uses}")
    errors = [
        line for line in cc(tmp_path / "k.cpp", tmp_path / "k.vxbin").stderr.splitlines() if "error:" in line
    ]
    assert len(errors) == len(refused), errors
    assert all("fp16 or bf16 into fp32, and int8 or uint8 into int32" in line for line in errors)
