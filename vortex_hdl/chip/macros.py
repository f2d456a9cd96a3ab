"""The RAMs that a chip takes from a memory compiler: their list, and stand-ins to time the rest with."""

from typing import Any

from ..hierarchy import Instance
from .library import Library
from .netlist import Macro

#: A library of cells has no RAMs, so their times are assumed, as multiples of `Library.gate_delay`.
ACCESS_GATE_DELAYS = 20
SETUP_GATE_DELAYS = 4
#: So is the area of a bit with its share of the decoders and amplifiers, in that of the smallest flip-flop.
BIT_AREA = 0.25


def macro_list(parts: list[Instance]) -> list[dict[str, Any]]:
    """An entry for each module, ready for JSON, from the one with most bits in all."""
    entries = {}
    for path, module, _, shape in parts:
        if shape:
            sizes = {
                name: getattr(shape, name) for name in ("words", "width", "write_words", "bits_per_enable")
            }
            entry = entries.setdefault(module, {"module": module, **sizes, "bits": 0, "instances": []})
            entry["bits"] += shape.bits
            entry["instances"].append(path)
    return sorted(entries.values(), key=lambda entry: -entry["bits"])


def stand_ins(macros: list[Macro], library: Library) -> str:
    """Liberty groups, in the units of `library`."""
    kinds = {macro.module: macro.ports for macro in macros}
    widths = {len(port.nets) for ports in kinds.values() for port in ports.values()} - {1}
    access, setup = (
        gates * library.gate_delay / library.ns for gates in (ACCESS_GATE_DELAYS, SETUP_GATE_DELAYS)
    )

    def arc(kind: str, **tables: float) -> str:
        values = " ".join(f'{name} (scalar) {{ values ("{value:.6g}"); }}' for name, value in tables.items())
        return f'timing () {{ related_pin : "clk"; timing_type : {kind}; {values} }}'

    edge = library.gate_delay / library.ns
    load = f"direction : input; capacitance : {library.gate_load / library.pf:.6g};"
    reading = arc(
        "rising_edge", cell_rise=access, cell_fall=access, rise_transition=edge, fall_transition=edge
    )
    writing = arc("setup_rising", rise_constraint=setup, fall_constraint=setup)
    lines = [
        f"type (ram_bus{width}) {{ base_type : array; data_type : bit; bit_width : {width}; "
        f"bit_from : {width - 1}; bit_to : 0; downto : true; }}"
        for width in sorted(widths)
    ]
    for module, ports in kinds.items():
        lines.append(f"cell ({module}) {{")
        for name, (is_input, nets) in ports.items():
            head = f"bus ({name}) {{ bus_type : ram_bus{len(nets)};" if nets[1:] else f"pin ({name}) {{"
            timing = "clock : true;" if name == "clk" else writing
            lines.append(
                f"  {head} {load} {timing} }}" if is_input else f"  {head} direction : output; {reading} }}"
            )
        lines.append("}")
    return "".join(f"{line}\n" for line in lines)
