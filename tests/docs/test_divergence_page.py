"""The trace in docs/divergence.md is what the RTL does. Run this file to print it."""

from tests.support import ROOT, VORTEX
from vortex_hdl import Device
from vortex_hdl.backends.verilator import NativeBackend
from vortex_hdl.observe import probes


def lanes(mask):
    return "".join("X" if mask >> lane & 1 else "." for lane in range(VORTEX.threads))


def traced_rows():
    """Each issued instruction as the start of a row: its offset, and its lanes from 0 on."""
    issues = []
    backend = NativeBackend(
        VORTEX, observer=lambda words: issues.extend(probes.decode(words, VORTEX)), observe=probes.Probe.ISSUE
    )
    with Device(VORTEX, backend) as device:
        entry = device.load(ROOT / "examples" / "divergence.S").entry
        device.run()
    return [f"| 0x{issue.pc - entry:02x} | `{lanes(issue.mask)}` |" for issue in issues]


def test_the_traced_example_is_the_order_in_which_the_rtl_issues():
    lines = (ROOT / "docs" / "divergence.md").read_text().splitlines()
    rows = [line[: len("| 0x00 | `XXXX` |")] for line in lines if line.startswith("| 0x")]
    assert rows == traced_rows()


if __name__ == "__main__":
    print("\n".join(traced_rows()))
