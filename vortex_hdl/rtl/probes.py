"""What a simulation can watch a core do. Probes are only wires: they change no cycle."""

from amaranth.lib import data, enum, wiring
from amaranth.lib.wiring import Out

from ..config import Config, Sizes, log2
from ..isa.control import Counter
from .layouts import RegisterWrite

#: What the shared cache has done with a request. A read of a line that is on its way hits.
L2_EVENTS = data.StructLayout(dict.fromkeys(("hits", "misses", "stores"), 1))


class PassKind(enum.Enum, shape=3):
    HIT = 0
    #: A load whose line is absent or still in flight.
    MISS = 1
    STORE = 2
    LOCAL = 3
    #: Uncached, or part of an atomic.
    SINGLE = 4


class PassProbe(wiring.Signature):
    """A pass of the load-store unit. Passes come in the order of their accesses, and `last` ends one."""

    def __init__(self) -> None:
        super().__init__({"valid": Out(1), "last": Out(1), "kind": Out(PassKind)})


class MemoryProbe(wiring.Signature):
    """What the memory port does not show. `starts` is the cycle that resets the cores, in which no request is
    under way; the L2's counts run from there. An instruction cache `fetches` the line at `fetched_address`.
    """

    def __init__(self) -> None:
        counts = {f"l2_{name}": Out(64) for name, _ in L2_EVENTS}
        super().__init__({"starts": Out(1), "fetches": Out(1), "fetched_address": Out(32), **counts})


class Probes(wiring.Signature):
    """`slot0` is the first slice's instruction in stage X. If that is not valid, its `stall` says why.

    `integer0` and `float0` are that slice's write ports. Those of a second slice end in 1.
    Register writes follow their instruction, in program order for any one register of a warp. An `access` is
    a load, store or atomic, with logical addresses; a core's accesses take effect in that order. It
    `stores` if it is valid and may change memory, and its `size` is log2 of a lane's bytes.
    """

    def __init__(self, config: Config) -> None:
        warp, mask = Out(log2(config.warps)), Out(config.threads)
        words = Out(32).array(config.threads)
        access = {"valid": Out(1), "warp": warp, "mask": mask, "address": words, "data": words}
        access |= {"stores": Out(1), "size": Out(2), "pc": Out(32)}
        slot = {"valid": Out(1), "warp": warp, "pc": Out(32), "mask": mask}
        slot |= {"stall": Out(Counter), "stall_pc": Out(32)}
        files = [f"{file}{index}" for index in range(Sizes(config).slices) for file in ("integer", "float")]
        super().__init__({
            **{f"slot{index}": Out(wiring.Signature(slot)) for index in range(config.issue_width)},
            **dict.fromkeys(files, Out(RegisterWrite(config))),
            "access": Out(wiring.Signature(access)),
            "pass": Out(PassProbe()),
        })  # fmt: skip
