"""The ports of the units that a user may replace. They are public, so they must not change."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..config import Config, log2


class Counter:
    """In a policy's class, `name = Counter()` counts the cycles in which the signal `self.name` is 1."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, policy: object, owner: type | None = None) -> Any:
        if policy is None:
            return self
        return vars(policy).setdefault(self._name, Signal(name=self._name))


class Policy(wiring.Component):
    """Each core has its own copy, which is reset at the start of a run."""

    def __init__(self, config: Config, members: dict[str, wiring.Member]) -> None:
        self.config = config
        super().__init__(members)

    def elaborate(self, platform: Any) -> Module:
        raise NotImplementedError("a policy must define elaborate(self, platform)")

    def counters(self) -> dict[str, Signal]:
        kind = type(self)
        return {name: getattr(self, name) for name in dir(kind) if isinstance(getattr(kind, name), Counter)}


class Scheduler(Policy):
    """Sets the bit in `grant` of one of the `ready` warps, in the same cycle. That warp issues.

    `wanting` has the ready warps, and those that wait only for a busy unit.
    """

    def __init__(self, config: Config) -> None:
        warps = config.warps
        super().__init__(config, {"ready": In(warps), "wanting": In(warps), "grant": Out(warps)})


class Replacement(Policy):
    """`victim` is the way of the data cache to evict from `set`, if that is full, in the same cycle.

    `hit` and `allocate` report a use of `way` in that set. None of these three may affect `victim` in its
    own cycle. `sets` and `ways` are the cache's counts.
    """

    def __init__(self, config: Config) -> None:
        self.ways = config.dcache_ways
        self.sets = config.dcache_bytes // config.line_bytes // self.ways
        super().__init__(config, {
            "set": In(log2(self.sets)),
            "victim": Out(log2(self.ways)),
            "hit": In(1),
            "allocate": In(1),
            "way": In(log2(self.ways)),
        })  # fmt: skip


class Prefetcher(Policy):
    """Sees each pass of a cached global load while `valid`, and may ask for any byte `addresses`.

    `pc` counts words. `lane` is the lowest of the pass, and `address` is that lane's. The load-store unit
    takes addresses when it has nothing else to do, and ignores those that it must not or cannot fetch.
    """

    def __init__(self, config: Config) -> None:
        super().__init__(config, {
            "valid": In(1),
            "warp": In(log2(config.warps)),
            "lane": In(log2(config.threads)),
            "pc": In(30),
            "address": In(32),
            "addresses": Out(stream.Signature(32)),
        })  # fmt: skip
