"""The instruction-level reference model. It shares the tables of `isa` with the RTL, and no semantics."""
