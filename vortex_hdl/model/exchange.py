"""Votes and shuffles. Operands and results are lists over the active lanes."""

from collections.abc import Sequence
from enum import Enum

from ..isa.instructions import ExchangeOp


def ballot(lanes: Sequence[int], predicates: Sequence[int]) -> int:
    """The mask of the lanes whose predicate, its bit 0, is set."""
    return sum([1 << lane for lane, predicate in zip(lanes, predicates, strict=True) if predicate & 1])


def vote(operation: Enum, true_lanes: int, mask: int) -> int:
    match operation:
        case ExchangeOp.VOTE_ALL:
            return int(true_lanes == mask)
        case ExchangeOp.VOTE_ANY:
            return int(true_lanes != 0)
        case ExchangeOp.VOTE_UNI:
            return int(true_lanes in (0, mask))
    return true_lanes


def shuffle_source(operation: Enum, lane: int, control: int, threads: int) -> int:
    """The lane whose value `lane` asks for: itself, if that is out of range."""
    distance, clamp, segment = (control >> shift & threads - 1 for shift in (0, 6, 12))
    low = lane & segment
    high = low | clamp & ~segment
    match operation:
        case ExchangeOp.UP:
            return lane - distance if lane - distance >= low else lane
        case ExchangeOp.DOWN:
            source = lane + distance
        case ExchangeOp.BUTTERFLY:
            source = lane ^ distance
        case _:
            source = low | distance & ~segment
    return source if source <= high else lane
