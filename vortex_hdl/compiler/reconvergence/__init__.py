"""Tells the hardware where lanes must give way to each other, and where they meet again.

Compiled code runs in directed warps, in which no loop yields by itself; `docs/divergence.md` has the rules.
`waiting` finds the loops that need to, and `meetings` the places where lanes that ran ahead must wait.
"""
