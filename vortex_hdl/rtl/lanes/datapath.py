"""Small pieces that the arithmetic datapaths share."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.hdl import ValueLike


def register(m: Module, name: str, value: ValueLike, enable: Value) -> Signal:
    """A data register: it has no reset, and takes `value` in cycles with `enable`."""
    value = Value.cast(value)
    signal = Signal(value.shape(), name=name, reset_less=True)
    with m.If(enable):
        m.d.sync += signal.eq(value)
    return signal


def invert_if(condition: Value, value: Value) -> Value:
    return value ^ Mux(condition, (1 << len(value)) - 1, 0)


def add_with_carry(a: Value, b: Value, carry: Value) -> Value:
    """`a + b + carry` on a single carry chain."""
    return (Cat(1, a) + Cat(carry, b))[1:]


def wire(m: Module, value: ValueLike, name: str) -> Signal:
    """Names an expression, so that its uses share one copy of the logic."""
    signal = Signal(Value.cast(value).shape(), name=name)
    m.d.comb += signal.eq(value)
    return signal


def any_of(values: Iterable[Value]) -> Value:
    return reduce(or_, values)


def select(choice: Value, values: Sequence[Value]) -> Value:
    """The OR of the values whose bits of `choice` are set."""
    return any_of(Mux(choice[index], value, 0) for index, value in enumerate(values))
