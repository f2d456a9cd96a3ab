"""What can run a program: the RTL under Verilator or cocotb, the model, or a board. See `interface`."""
