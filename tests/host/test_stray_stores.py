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
