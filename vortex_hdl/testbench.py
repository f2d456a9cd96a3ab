"""What a cocotb testbench needs from this package. `sim/testbench` is one to copy."""

from .isa.control import Command, Register, Status
from .model.memory import Memory as Storage
from .runtime.backend import Launch
from .runtime.control import start_sequence
from .runtime.loaders import load_program
from .runtime.simulator.build import cocotb_simulator

__all__ = [
    "Command", "Launch", "Register", "Status", "Storage", "cocotb_simulator", "load_program",
    "start_sequence",
]  # fmt: skip
