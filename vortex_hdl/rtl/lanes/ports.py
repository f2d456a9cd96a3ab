"""How work enters and leaves the execution units.

Lane data are arrays of ports, not fields of one payload: a simulator handles a word far faster than a
slice of a thousand-bit vector.
"""

from amaranth.hdl import ShapeLike
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2

REGISTER = data.StructLayout({"index": 5, "is_float": 1})


class Destination(data.StructLayout):
    """The lanes of the warp's register that a result belongs in."""

    def __init__(self, config: Config) -> None:
        super().__init__({"mask": config.threads, "register": REGISTER, "warp": log2(config.warps)})


class Job(wiring.Signature):
    """A warp's instruction with its operands: a stream, taken in a cycle with `valid` and `ready`."""

    def __init__(self, config: Config, operation: ShapeLike) -> None:
        super().__init__({
            "valid": Out(1),
            "ready": In(1),
            "destination": Out(Destination(config)),
            "operation": Out(operation),
            "rounding": Out(3),
            "a": Out(32).array(config.threads),
            "b": Out(32).array(config.threads),
        })  # fmt: skip


class Result(wiring.Signature):
    """Values on their way to the register file: a stream, taken in a cycle with `valid` and `ready`.

    `flags` are the floating-point exceptions of the active lanes, ORed. A load or a shared divider
    returns its lanes in parts; `last` marks the one that completes the instruction.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1),
            "ready": In(1),
            "destination": Out(Destination(config)),
            "last": Out(1, init=1),
            "flags": Out(5),
            "data": Out(32).array(config.threads),
        })  # fmt: skip


def divider_ports(config: Config, operation: ShapeLike) -> wiring.Signature:
    """Of a unit that takes its time. It is `busy` while it holds any instruction."""
    return wiring.Signature(
        {"job": In(Job(config, operation)), "result": Out(Result(config)), "busy": Out(1)}
    )
