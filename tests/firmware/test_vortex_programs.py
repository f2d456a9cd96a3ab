"""Programs that Vortex's authors wrote, unchanged."""

import re

import numpy as np
import pytest

from tests.firmware.running import (
    BACKEND,
    INPUT,
    OUTPUT,
    PROGRAMS,
    loaded,
    read_array,
    run,
    run_cleanly,
    words,
)
from tests.support import VORTEX, WIDE, shared_program
from vortex_hdl import Device
from vortex_hdl.compiler.cc import compile_program

RULE = "-" * 21 + "\n"
DEV_MAIN_TEXT = (
    "Confirm Dev Main\nvx_spawn_warps\n"
    f"{RULE}0x6 0x6 0x6 0x6 \n0x7 0x7 0x7 0x7 \n0x8 0x8 0x8 0x8 \n0x9 0x9 0x9 0x9 \n"
    f"{RULE}0x7 0x7 0x7 0x7 \n0x8 0x8 0x8 0x8 \n0x9 0x9 0x9 0x9 \n0xa 0xa 0xa 0xa \n"
    "Passed!\n"
)


@pytest.mark.parametrize("backend", ["verilator", "cocotb", "model"])
def test_dev_main_prints_its_text(backend):
    result = run(shared_program("api-2020/dev_main.c"), api="2020", backend=backend)
    assert (result.console, result.exit_code, list(result.warnings)) == (DEV_MAIN_TEXT, 0, [])


@pytest.mark.parametrize("optimization", ["0", "2", "3", "s"])
def test_vx_api_runs_each_thread_and_group_once(optimization, tmp_path):
    sources = [shared_program("api-2019/vx_api.c"), PROGRAMS / "vx_api_main.c"]
    (tmp_path / "api.elf").write_bytes(compile_program(sources, api="2019", optimization=optimization))
    with Device(WIDE, backend=BACKEND, max_cycles=1_000_000) as device:
        device.load(tmp_path / "api.elf")
        result = run_cleanly(device)
        runs = 32 + 48 * 6 * 3
        assert read_array(device, runs + 64).tolist() == [1] * runs + [0] * 64
    lines = r"pocl_threads: 16\npocl_spawn: Total Cycles: [1-9]\d*\npocl_spawn: Total Inst  : [1-9]\d*\n"
    assert re.fullmatch(lines, result.console)


def fused(a, b, addend):
    return (a.astype(np.float64) * b + addend).astype(np.float32)


def quotient(a, b):
    return np.trunc(a / b).astype(np.int32)


#: In the order of the kernel's test ids: the kind of input, and the reference.
DOGFOOD = {
    "iadd": ("integers", lambda a, b: a + b),
    "imul": ("integers", lambda a, b: a * b),
    "idiv": ("integers", quotient),
    "idiv_mul": ("integers", lambda a, b: quotient(a, b) + a * b),
    "fadd": ("floats", lambda a, b: a + b),
    "fsub": ("floats", lambda a, b: a - b),
    "fmul": ("floats", lambda a, b: a * b),
    "fmadd": ("floats", lambda a, b: fused(a, b, 0.5)),
    "fmsub": ("floats", lambda a, b: fused(a, b, -0.5)),
    "fnmadd": ("floats", lambda a, b: fused(-a, b, -0.5)),
    "fnmsub": ("floats", lambda a, b: fused(-a, b, 0.5)),
    "fnmadd_madd": ("floats", lambda a, b: fused(-a, b, -0.5) + fused(a, b, 0.5)),
    "fdiv": ("floats", lambda a, b: a / b),
    "fdiv2": ("floats", lambda a, b: a / b + b / a),
    "fsqrt": ("roots", lambda a, b: np.sqrt(a * b)),
    "ftoi": ("signed floats", lambda a, b: (a + b).astype(np.int32)),
    "ftou": ("unsigned floats", lambda a, b: (a + b).astype(np.uint32)),
    "itof": ("signed", lambda a, b: (a + b).astype(np.float32)),
    "utof": ("unsigned", lambda a, b: (a + b).astype(np.float32)),
}
COUNT = 64
SIZE = COUNT * VORTEX.warps * VORTEX.threads


def upstream_inputs(kind):
    index, step = np.arange(SIZE, dtype=np.int32), np.float32(1 / SIZE)
    if kind == "integers":
        return SIZE // 2 - index, SIZE // 2 + index
    if kind == "floats":
        return (SIZE - index).astype(np.float32) * step, (SIZE + index).astype(np.float32) * step
    both = {
        "roots": (1 + index % 64).astype(np.float32),
        "signed floats": (SIZE // 2 - index).astype(np.float32) * step,
        "unsigned floats": index.astype(np.float32) * step,
        "signed": SIZE // 2 - index,
        "unsigned": index.astype(np.uint32),
    }[kind]
    return both, both


def random_inputs(kind):
    random = np.random.default_rng(2020)
    bits = random.integers(0, 1 << 32, (2, SIZE), np.uint32)
    if kind in ("integers", "signed", "unsigned"):
        values = bits.view(np.int32) >> random.integers(0, 31, (2, SIZE), np.int32)
        values[values == 0] = 1
        return values.view(np.uint32) if kind == "unsigned" else values
    if kind in ("signed floats", "unsigned floats"):
        values = random.uniform(-1 if kind == "signed floats" else 0, 1, (2, SIZE))
        return (values * 2.0 ** random.integers(0, 30, (2, SIZE))).astype(np.float32)
    values = bits.view(np.float32)
    values[:, : SIZE // 2] = random.normal(0, 3, (2, SIZE // 2))
    edges = [0, -0.0, 1, np.inf, -np.inf, np.nan, 1e-45, 1.2e-38, 3.4e38]
    values[:, : len(edges) ** 2] = np.reshape(np.meshgrid(edges, edges), (2, -1))
    return values


@pytest.fixture(scope="module")
def dogfood():
    with loaded(shared_program("api-2020/dogfood_kernel.c"), api="2020") as device:
        yield device


@pytest.mark.parametrize("inputs", [upstream_inputs, random_inputs])
@pytest.mark.parametrize("name", DOGFOOD)
def test_dogfood_gives_the_host_results_exactly(dogfood, name, inputs):
    kind, reference = DOGFOOD[name]
    a, b = inputs(kind)
    dogfood.write(0x7FFF_F000, words(list(DOGFOOD).index(name), COUNT, INPUT, INPUT + 4 * SIZE, OUTPUT))
    dogfood.write(INPUT, np.concatenate([a, b]))
    dogfood.write(OUTPUT, np.full(SIZE, 0xDEADBEEF, np.uint32))
    run_cleanly(dogfood)
    with np.errstate(all="ignore"):
        expected = reference(a, b)
    np.testing.assert_array_equal(read_array(dogfood, SIZE, expected.dtype), expected)
