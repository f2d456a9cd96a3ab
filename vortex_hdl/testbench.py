"""What a cocotb testbench needs from this package. `sim/testbench` is one to copy."""

from .backends.control import start_sequence
from .backends.dram.timing import DramTiming, dram_words
from .backends.interface import Launch
from .backends.simulator.build import cocotb_simulator
from .backends.simulator.protocol import Event
from .isa.control import Command, Register, Status
from .model.memory import Memory as Storage
from .runtime.loaders import load_program

__all__ = [
    "Command", "DramTiming", "Event", "Launch", "Register", "Status", "Storage", "cocotb_simulator",
    "dram_words", "load_program", "start_sequence",
]  # fmt: skip
