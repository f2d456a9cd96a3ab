"""Random programs give on the RTL what the same source gives on the host."""

import subprocess
from math import prod
from pathlib import Path

import numpy as np
import pytest

from tests.compiler.random.statements import GroupProgram, WarpProgram
from tests.support import DEFAULT, TINY
from vortex_hdl import Device
from vortex_hdl.tools.host_compiler import host_compiler
from vortex_hdl.tools.toolsets import VERILATOR

HERE = Path(__file__).parent
GROUPS = {1: [(5,), (75,), (256,)], 2: [(4, 3), (13, 9), (16, 16)], 3: [(2, 2, 3), (5, 4, 6)]}


def soak(*values):
    return pytest.param(*values, marks=pytest.mark.soak)


def built_for_the_host(source, directory):
    command = [*host_compiler().split(), "-std=c++17", "-w", f"-I{directory}", "-x", "c++", HERE / source]
    subprocess.run([*command, "-o", directory / "host"], env=VERILATOR.environment(), check=True)

    def run(*arguments):
        output = subprocess.run([directory / "host", *map(str, arguments)], capture_output=True, check=True)
        return np.frombuffer(output.stdout, np.uint32)

    return run


@pytest.mark.parametrize(
    ("levels", "seeds"), [("02z", range(8)), *(soak("0123szg", range(n, n + 20)) for n in range(20, 220, 20))]
)
def test_lanes_are_together_wherever_structured_c_says(levels, seeds, tmp_path):
    texts = [f"PROGRAM(program{seed},\n{WarpProgram(seed).program()})\n" for seed in seeds]
    table = f"uint (*programs[])(void) = {{{', '.join(f'program{seed}' for seed in seeds)}}};\n"
    (tmp_path / "programs.h").write_text("".join(texts) + table)
    expected = built_for_the_host("warp.c", tmp_path)().reshape(len(seeds), -1)
    with Device(DEFAULT, max_cycles=50_000_000) as device:
        for level in levels:
            program = device.load(HERE / "warp.c", include_dirs=[tmp_path], optimization=level)
            device.run()
            found = np.frombuffer(device.read(program.symbols["results"], expected.nbytes), np.uint32)
            for text, row, wanted in zip(texts, found.reshape(expected.shape), expected, strict=True):
                assert row.tolist() == wanted.tolist(), f"-O{level}\n{text}"


@pytest.mark.parametrize("seeds", [range(7), *(soak(range(n, n + 20)) for n in range(20, 220, 20))])
def test_a_kernel_s_state_survives_its_barriers(seeds, tmp_path):
    programs = [GroupProgram(seed) for seed in seeds]
    texts = [f"PROGRAM(program{n}, {each.rank},\n{each.program()})\n" for n, each in enumerate(programs)]
    names = ", ".join(f"program{number}" for number in range(len(programs)))
    (tmp_path / "programs.h").write_text("".join(texts) + f"#define PROGRAMS {names}\n")
    on_the_host = built_for_the_host("group_host.cpp", tmp_path)
    with Device(DEFAULT, max_cycles=20_000_000) as wide, Device(TINY, max_cycles=20_000_000) as narrow:
        for number, program in enumerate(programs):
            for device, group in [(wide, each) for each in GROUPS[program.rank]] + [
                (narrow, GROUPS[program.rank][1])
            ]:
                group = (*group, 1, 1)[:3]
                size = (2 * group[0], *group[1:])
                out, total = np.zeros(prod(size), np.uint32), np.zeros(2, np.uint32)
                arguments = size, group, out, total, 4 * prod(group)
                device.launch(HERE / "group.cl", f"program{number}", *arguments, options=f'-I "{tmp_path}"')
                expected = on_the_host(number, device.config.threads, *size, *group)
                assert [*out, total[0]] == expected.tolist(), f"groups of {group}\n{texts[number]}"
