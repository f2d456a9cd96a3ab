"""piglit's OpenCL tests, from Debian's package. `make test-conformance` runs them all, on the model."""

import os
import shutil
import subprocess
from ctypes.util import find_library
from pathlib import Path

import pytest

from tests.conformance.expected import surprises
from tests.host.support import exports
from tests.support import DEFAULT
from vortex_hdl.tools.cache import cached

SCRIPT = Path(__file__).with_name("piglit.sh")
#: Regular expressions that share the tests out, so that several processes can run them.
PARTS = [
    "^bin/",
    "^tests/cl/program/build",
    "^tests/cl/program/execute/[a-g]",
    "^tests/cl/program/execute/[^a-g]",
    "^generated_tests/cl/builtin/int",
    "^generated_tests/cl/builtin/math",
    "^generated_tests/cl/builtin/([^im]|misc)",
    "^generated_tests/cl/[^b]",
]
SAMPLE = r"api-(create-image|enqueue-copy-buffer-rect)$|execute/(image-write-2d|sampler|local-memory)\.cl"

pytestmark = pytest.mark.skipif(
    not (shutil.which("apt-get") and find_library("EGL")), reason="Debian's piglit needs apt-get and libegl1"
)


def unpack(directory):
    subprocess.run([SCRIPT], env=os.environ | {"WORK": str(directory), "LIST": "1"}, check=True)


def run_piglit(pattern, backend, directory):
    (directory / "usr").symlink_to(cached("suites", "piglit", unpack, watch=[]) / "usr")
    settings = {"WORK": str(directory), "SAMPLE": "all", "LIMIT": "600"}
    run = subprocess.run(
        [SCRIPT, pattern], env=os.environ | exports(DEFAULT, f"--backend={backend}") | settings
    )
    assert run.returncode in (0, 1), "piglit did not run"
    rows = [line.split("\t") for line in (directory / "results.tsv").read_text().splitlines()]
    return {name: result for result, _, name, _ in rows}


def test_a_sample_passes_on_the_rtl(tmp_path):
    assert list(run_piglit(SAMPLE, "verilator", tmp_path).values()) == ["pass"] * 5


@pytest.mark.conformance
@pytest.mark.parametrize("part", PARTS)
def test_only_the_listed_tests_fail(tmp_path, part):
    assert not surprises("piglit", run_piglit(part, "model", tmp_path)), f"The logs are in {tmp_path}/logs"
