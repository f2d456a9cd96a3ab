"""Our boards' pins, which come from amaranth-boards, against those that litex-boards has for them."""

import pytest
from amaranth.build import Subsignal

from vortex_hdl.fpga.board import load_board

SDRAM = {
    "a": "a", "ba": "ba", "dq": "dq", "dqm": "dm", "clk_en": "cke",
    "cs": "cs_n", "ras": "ras_n", "cas": "cas_n", "we": "we_n",
}  # fmt: skip


def ours(platform, resource, subsignal=None):
    """The pins, and whether they are active low."""
    parts = platform.lookup(resource).ios
    if subsignal:
        (parts,) = (part.ios for part in parts if isinstance(part, Subsignal) and part.name == subsignal)
    return list(parts[0].names), parts[0].invert


def theirs(module, resource, subsignal=None):
    tables = (table for name, table in vars(module).items() if name in ("_io", "_io_common"))
    parts = next(entry[2:] for table in tables for entry in table if entry[:2] == (resource, 0))
    if subsignal:
        (parts,) = (part.constraints for part in parts if getattr(part, "name", None) == subsignal)
    return list(parts[0].identifiers), bool(subsignal and subsignal.endswith("_n"))


@pytest.mark.parametrize(
    ("name", "known_as"), [("ulx3s", "radiona_ulx3s"), ("icesugar-pro", "muselab_icesugar_pro")]
)
def test_the_clock_the_serial_port_and_the_sdram_are_where_litex_has_them(name, known_as):
    module, platform = pytest.importorskip(f"litex_boards.platforms.{known_as}"), load_board(name).platform()
    assert ours(platform, platform.default_clk) == theirs(module, "clk25")
    assert ours(platform, "sdram", "clk") == theirs(module, "sdram_clock")
    for line in "rx", "tx":
        assert ours(platform, "uart", line) == theirs(module, "serial", line)
    for line, their_line in SDRAM.items():
        assert ours(platform, "sdram", line) == theirs(module, "sdram", their_line), line
