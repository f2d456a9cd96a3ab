"""Small pieces that the arithmetic datapaths share."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.hdl import ValueLike


def wire(m: Module, name: str, value: ValueLike) -> Signal:
    """Names a value. Amaranth builds an unnamed expression again wherever it is used."""
    value = Value.cast(value)
    signal = Signal(value.shape(), name=name)
    m.d.comb += signal.eq(value)
    return signal


def register(m: Module, name: str, value: ValueLike, enable: Value) -> Signal:
    """A data register: it has no reset, and takes `value` in cycles with `enable`."""
    value = Value.cast(value)
    signal = Signal(value.shape(), name=name, reset_less=True)
    with m.If(enable):
        m.d.sync += signal.eq(value)
    return signal


def invert_if(condition: Value, value: Value) -> Value:
    return Mux(condition, ~value, value)


def add_with_carry(a: Value, b: Value, carry: Value) -> Value:
    """`a + b + carry` on a single carry chain."""
    return (Cat(1, a) + Cat(carry, b))[1:]
