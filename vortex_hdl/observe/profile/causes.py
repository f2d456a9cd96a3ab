"""The uses of an issue slot, in words."""

from typing import NamedTuple

from ...isa.control import Counter


class Cause(NamedTuple):
    label: str
    #: The subject of a sentence.
    phrase: str
    advice: str
    colour: str


#: Among slots, this counter's number stands for one in which an instruction issued.
ISSUED = Counter.WARP_INSTRUCTIONS

CAUSES = {
    ISSUED: Cause("issued", "Issuing", "", "#2f9e6e"),
    Counter.STALL_FETCH: Cause(
        "fetch", "Waiting for instructions to be fetched",
        "Code that runs once, jumps often or outgrows the instruction cache is slow to fetch.", "#8a6fd1",
    ),
    Counter.STALL_BRANCH: Cause(
        "branch", "Waiting for branches and thread masks",
        "Unroll short loops, or keep more warps busy.", "#c77dbb",
    ),
    Counter.STALL_ALU: Cause(
        "integer", "Waiting for integer results",
        "More warps or more independent instructions would fill the gaps.", "#4c8fd6",
    ),
    Counter.STALL_FPU: Cause(
        "float", "Waiting for floating-point results",
        "More warps or several accumulators would fill the gaps.", "#45b5c4",
    ),
    Counter.STALL_MATRIX: Cause(
        "matrix", "Waiting for the matrix unit",
        "If few slots issue, keep more tiles or more warps busy.", "#1f7a8c",
    ),
    Counter.STALL_DIVIDER: Cause(
        "divider", "Waiting for divisions and square roots",
        "Multiply by a reciprocal, or divide by a constant.", "#9c7a4d",
    ),
    Counter.STALL_LOAD_STORE: Cause(
        "load-store", "Waiting for the load-store unit",
        "Load earlier, or keep values in registers.", "#dcb433",
    ),
    Counter.STALL_CACHE_MISS: Cause(
        "memory", "Waiting for memory after cache misses",
        "Use each cache line while it is present, or keep more warps busy.", "#d9534f",
    ),
    Counter.STALL_BANK_CONFLICT: Cause(
        "extra passes", "Repeating uncoalesced or bank-conflicting accesses",
        "Let neighbouring lanes touch neighbouring words.", "#ee8435",
    ),
    Counter.STALL_BARRIER: Cause(
        "barrier", "Waiting at barriers", "Even out the work, or use fewer barriers.", "#6b7c93"
    ),
    Counter.STALL_NO_WARP: Cause(
        "no warp", "Having no warp to run", "Give every core work, and enough of it.", "#b4bac2"
    ),
}  # fmt: skip

#: Stalls in which no warp could run, so that no instruction is to blame.
UNATTRIBUTED = Counter.STALL_BARRIER, Counter.STALL_NO_WARP
#: A slot's Counter is below this.
SLOT_KINDS = max(CAUSES) + 1
