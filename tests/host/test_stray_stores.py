import sys

from tests.host.support import PROGRAMS, exports, run_host
from tests.host.test_vortex_api import build
from tests.support import TINY


def test_a_vortex_kernel_that_overruns_a_buffer_fails_unless_that_is_allowed(tmp_path):
    program = build(PROGRAMS / "overrun.c", PROGRAMS / "overrun_kernel.c", tmp_path)
    refused = run_host([program], exports(TINY), cwd=tmp_path)
    assert refused.stdout.split()[:2] == ["0", "-1"]
    assert "12 bytes at 0x00010000: this is at offset 12" in refused.stderr
    allowed = run_host([program], exports(TINY, "--allow-stray-stores"), cwd=tmp_path)
    assert allowed.stdout.split()[:2] == ["0", "0"]


def test_an_opencl_kernel_that_overruns_a_buffer_fails_and_names_the_line():
    result = run_host([sys.executable, PROGRAMS / "overrun.py"], exports(TINY) | {"PYOPENCL_NO_CACHE": "1"})
    assert result.stdout == "failed\n", result.stderr
    assert "argument 0 (a), 40 bytes" in result.stderr and "in fill at program.cl:2" in result.stderr
