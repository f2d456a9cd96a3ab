"""Timing constraints, in SDC."""

from ..errors import InputError

DEFAULT_MHZ = 100.0
_SLOWEST_MHZ, _FASTEST_MHZ = 0.001, 100_000


def check_clock(mhz: float) -> None:
    if not _SLOWEST_MHZ <= mhz <= _FASTEST_MHZ:
        raise InputError(f"--clock must be from {_SLOWEST_MHZ} to {_FASTEST_MHZ:,} MHz, not {mhz:g}")


def constraints(top: str, inputs: list[str], mhz: float, *, outside: float = 0.2) -> str:
    """The share `outside` of a cycle is left to the logic beyond each port."""
    ports = " \\\n".join(f"    {name}" for name in inputs if name != "clk")
    return f"""\
# {top} has one clock, a synchronous reset, and no false or multicycle paths.
set_units -time ns
set period {1000 / mhz:.6g}
# What the logic beyond the ports may take of a cycle.
set outside [expr {{{outside:g} * $period}}]

create_clock -name clk -period $period [get_ports clk]
set_input_delay -clock clk $outside [get_ports {{ \\
{ports} \\
}}]
set_output_delay -clock clk $outside [all_outputs]
"""
