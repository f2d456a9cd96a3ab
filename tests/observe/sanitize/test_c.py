import re
from pathlib import Path

import pytest

from tests.support import ROOT
from vortex_hdl.cli import main

BLOCKS = str(Path(__file__).with_name("blocks.c"))


def run(capfd, *words):
    status = main(["run", "--sanitize", "--preset=vortex", "--max-cycles=1000000", *map(str, words)])
    return status, *capfd.readouterr()


@pytest.mark.parametrize("flags", [[], ["--cores=2"], ["-O0"], ["--threads=16"]], ids=str)
def test_a_right_program_raises_no_alarm(capfd, flags):
    assert run(capfd, BLOCKS, "-DMISTAKE=0", *flags)[:2] == (0, "sums 140 85344\n")


@pytest.mark.parametrize(
    ("mistake", "headline", "lines"),
    [
        (1, "uninitialised value from the private variable start", {14}),
        (2, "outside the local variable __local_mem(), which has 32 bytes", {14}),
        (3, "outside the global variable squares, which has 256 bytes", {14}),
        (4, "race on the local variable", {19}),
        (5, "only part of a group reaches", {17}),
        (6, "race on the global variable total", {24}),
        (7, "race on the global variable squares", {14, 36}),
        (8, "outside the private variable text", {41}),
    ],
)
def test_a_mistake_is_named_with_its_variable_and_lines(capfd, mistake, headline, lines):
    status, _, errors = run(capfd, BLOCKS, f"-DMISTAKE={mistake}", "--cores=2")
    assert status == 125 and headline in errors[errors.index("vortex-hdl: ") :].partition("\n")[0]
    assert {int(line) for line in re.findall(r"blocks\.c:(\d+)\n", errors)} >= lines


def test_a_program_that_was_built_beforehand_is_checked_too(capfd, tmp_path):
    for flags, words in (["--sanitize"], "the global variable total"), ([], "the memory at 0x"):
        assert main(["cc", BLOCKS, "-DMISTAKE=6", *flags, "-o", str(tmp_path / "blocks.elf")]) == 0
        status, _, errors = run(capfd, tmp_path / "blocks.elf")
        assert status == 125 and f"Data race on {words}" in errors and "blocks.c:24" in errors


@pytest.mark.parametrize(
    "program", ["examples/vecadd.c", "examples/divergence.S", "tests/firmware/programs/waking.c"]
)
def test_other_right_programs_raise_no_alarm(capfd, program):
    assert run(capfd, ROOT / program)[0] == 0


def test_vx_serial_orders_the_lanes_of_a_warp(capfd, tmp_path):
    (tmp_path / "serial.c").write_text("""#include <vx_spawn.h>
        int count;
        static void add(void *unused) { count++; }
        static void kernel(void *unused) { vx_serial(add, 0); }
        int main(void) { uint32_t grid = GRID; vx_spawn_threads(1, &grid, 0, kernel, 0); return count; }""")
    assert run(capfd, tmp_path / "serial.c", "-DGRID=4")[0] == 4
    assert run(capfd, tmp_path / "serial.c", "-DGRID=8")[0] == 125


def test_a_backend_without_the_model_is_refused(capfd):
    status, _, errors = run(capfd, BLOCKS, "-DMISTAKE=0", "--backend=cocotb")
    assert status == 2 and "needs the model or the verilator backend" in errors
