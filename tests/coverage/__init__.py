"""Verilator's line coverage of the generated Verilog: `python -m tests.coverage`."""
