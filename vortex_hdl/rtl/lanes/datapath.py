"""Small pieces that the arithmetic datapaths share.

A constant that is chosen just before a register costs no logic on an FPGA: it is the flip-flop's synchronous
set or reset. So a wide multiplexer is often built as a register per choice, all zero but one, and an OR.
"""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.hdl import ValueLike


def register(m: Module, name: str, value: ValueLike, enable: Value) -> Signal:
    """A data register: it has no reset, and takes `value` in cycles with `enable`."""
    value = Value.cast(value)
    signal = Signal(value.shape(), name=name, reset_less=True)
    with m.If(enable):
        m.d.sync += signal.eq(value)
    return signal


def delayed(m: Module, name: str, value: ValueLike) -> Signal:
    """`value` as it was a cycle ago. It has no reset."""
    value = Value.cast(value)
    signal = Signal(value.shape(), name=name, reset_less=True)
    m.d.sync += signal.eq(value)
    return signal


def invert_if(condition: Value, value: Value) -> Value:
    return Mux(condition, ~value, value)


def add_with_carry(a: Value, b: Value, carry: Value | int) -> Value:
    """`a + b + carry` on a single carry chain."""
    return (Cat(1, a) + Cat(carry, b))[1:]
