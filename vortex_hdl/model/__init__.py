"""The instruction-level GPU: the fast backend, and the reference that the RTL is checked against.

It shares the tables of `isa` with the RTL, and no semantics. What runs for each instruction is C++, in
`native/`, and is built at first use. Start reading at `native/execute.h`.
"""
