"""Turns a component into one self-contained Verilog text."""

from amaranth._toolchain.yosys import find_yosys
from amaranth.lib import wiring

from .replicated import ModuleLibrary

# Yosys leaves widening implicit, and writes `case` statements without defaults after default assignments.
_LINT_WAIVERS = ("WIDTHEXPAND", "WIDTHTRUNC", "CASEINCOMPLETE", "CASEOVERLAP", "UNOPTFLAT")


def to_verilog(component: wiring.Component, name: str) -> str:
    """The Verilog of `component` as module `name`, with ports `clk`, `rst` and those of its signature."""
    library = ModuleLibrary(name)
    library.define(name, component, component)
    script = [f"read_rtlil <<rtlil\n{text}\nrtlil" for text in library.modules.values()]
    script += ["proc -nomux -norom", "memory_collect", "write_verilog -norename -noattr"]
    yosys = find_yosys(lambda version: version >= (0, 40))
    body = yosys.run(["-q", "-"], "\n".join(script), ignore_warnings=True)
    waivers = "".join(f"/* verilator lint_off {rule} */\n" for rule in _LINT_WAIVERS)
    return f"/* verilator lint_save */\n{waivers}{body}/* verilator lint_restore */\n"
