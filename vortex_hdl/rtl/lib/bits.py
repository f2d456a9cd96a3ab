"""Small combinational idioms. They work on whole words, which keeps simulation fast."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value


def wire(m: Module, value: Any, name: str) -> Signal:
    """Names an expression, so that its uses share one copy of the logic."""
    signal = Signal(Value.cast(value).shape(), name=name)
    m.d.comb += signal.eq(value)
    return signal


def gate(condition: Any, value: Any) -> Value:
    """`value` if the condition holds, and otherwise zero."""
    return Mux(condition, value, 0)


def any_of(values: Iterable[Any]) -> Value:
    """The bitwise OR of the values."""
    items = [Value.cast(value) for value in values] or [Const(0)]
    while len(items) > 1:
        items = [reduce(or_, items[index : index + 2]) for index in range(0, len(items), 2)]
    return items[0]


def is_one_of(value: Any, *choices: Any) -> Value:
    return any_of(value == choice for choice in choices)


def from_lowest(m: Module, bits: Value) -> Value:
    """Ones from the lowest set bit upward."""
    for step in range((len(bits) - 1).bit_length()):
        bits = wire(m, (bits | bits << (1 << step))[: len(bits)], "spread")
    return bits


def lowest(m: Module, bits: Value) -> Signal:
    """The lowest set bit alone."""
    bits = wire(m, bits, "candidates")
    return wire(m, bits & ~(from_lowest(m, bits) << 1)[: len(bits)], "lowest")


def next_in_turn(m: Module, requests: Value, preferred: Value) -> Signal:
    """The lowest request among the `preferred` ones, or failing that the lowest of all."""
    early = wire(m, requests & preferred, "early")
    return wire(m, Mux(early.any(), lowest(m, early), lowest(m, requests)), "next_in_turn")


def above(m: Module, one_hot: Value) -> Value:
    """Ones above the set bit: those whose turn comes next."""
    return (from_lowest(m, one_hot) << 1)[: len(one_hot)]


def index_of(one_hot: Value) -> Value:
    width = len(one_hot)
    patterns = (
        sum(1 << position for position in range(width) if position >> bit & 1)
        for bit in range((width - 1).bit_length())
    )
    return Cat((one_hot & pattern).any() for pattern in patterns)


def one_hot(index: Any, width: int) -> Value:
    return (Const(1) << index)[:width]


def select(choice: Value, values: Sequence[Any]) -> Value:
    """The value whose bit of the one-hot `choice` is set; zero if none is."""
    return any_of(gate(choice[index], value) for index, value in enumerate(values))


def pick(index: Value, values: Sequence[Any]) -> Value:
    """`values[index]`, as a tree of multiplexers."""
    items = [Value.cast(value) for value in values]
    for bit in range((len(items) - 1).bit_length()):
        pairs = [items[start : start + 2] for start in range(0, len(items), 2)]
        items = [Mux(index[bit], pair[-1], pair[0]) for pair in pairs]
    return items[0]


def count_ones(bits: Value) -> Value:
    if len(bits) <= 1:
        return bits
    half = len(bits) // 2
    return (count_ones(bits[:half]) + count_ones(bits[half:]))[: len(bits).bit_length()]
