"""Loads the policies that a configuration names from the user's files."""

import sys
import traceback
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.back import rtlil
from amaranth.hdl import UnusedElaboratable

from ..config import Config, PolicySource, Sizes, policy_sources
from ..errors import InputError
from .layouts import SliceWarps
from .lib.bits import lowest, wire
from .policy import Counter, Policy, Prefetcher, Replacement, Scheduler

#: With the core's own, they must all be visited within COUNTER_CYCLES.
MOST_COUNTERS = 32

_BASES = {"scheduler": Scheduler, "replacement": Replacement, "prefetcher": Prefetcher}


class UserPolicies(NamedTuple):
    """One core's, with a copy of the scheduler for each slice. None leaves the built-in one."""

    schedulers: list[Any]
    replacement: Any = None
    prefetcher: Any = None

    @classmethod
    def of(cls, config: Config) -> "UserPolicies":
        sources = {source.field: source for source in policy_sources(config)}

        def new(field: str, index: int = 0) -> Policy | None:
            source = sources.get(field)
            return source and _new(source, _tried(source, config)[0], config, index)

        schedulers = [new("scheduler", index) for index in range(Sizes(config).slices)]
        return cls(schedulers, new("replacement"), new("prefetcher"))

    def events(self) -> list[Value]:
        """In the order of `counter_names`, with a bit for each copy of the policy."""
        return [
            Cat(copy.counters()[name] for copy in copies)
            for copies in (self.schedulers, [self.replacement], [self.prefetcher])
            if copies[0] is not None
            for name in copies[0].counters()
        ]


def counter_names(config: Config) -> list[str]:
    """The names of the counters that follow those of `isa.control.Counter`. Raises for a bad policy."""
    sources = policy_sources(config)
    names = [f"{source.field}_{name}" for source in sources for name in _tried(source, config)[1]]
    if len(names) > MOST_COUNTERS:
        raise InputError(f"The policies have {len(names)} counters, and the limit is {MOST_COUNTERS}")
    return names


class GuardedScheduler(Scheduler):
    """Keeps a user's scheduler from breaking programs: a ready warp issues whenever there is one.

    It serves one slice. The user's scheduler sees all the core's warps, but those of another slice never want
    to issue.
    """

    #: Cycles in which the user's grant was not exactly one of the ready warps, though there was one.
    overruled = Counter()

    def __init__(self, warps: SliceWarps, inner: Any) -> None:
        self._warps, self._inner = warps, inner
        super().__init__(warps.config)

    def counters(self) -> dict[str, Signal]:
        return self._inner.counters() | super().counters()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.inner = inner = self._inner
        own, granted = self._warps.own, Signal.like(inner.grant)
        allowed = wire(m, own(inner.grant) & self.ready, "allowed")
        m.d.comb += [
            own(inner.ready).eq(self.ready),
            own(inner.wanting).eq(self.wanting),
            own(granted).eq(self.grant),
            self.grant.eq(lowest(m, Mux(allowed.any(), allowed, self.ready))),
            self.overruled.eq(self.ready.any() & (granted != inner.grant)),
        ]
        return m


def _new(source: PolicySource, kind: type, config: Config, index: int = 0) -> Policy:
    with _blaming(source):
        policy = kind(config)
    return GuardedScheduler(SliceWarps(config, index), policy) if source.field == "scheduler" else policy


@lru_cache(maxsize=64)
def _tried(source: PolicySource, config: Config) -> tuple[type, list[str]]:
    """The class and its counters' names, once it has become hardware on its own, where errors are plain."""
    base = _BASES[source.field]
    module = ModuleType(f"vortex_hdl_policy_{zlib.crc32(source.text):08x}")
    module.__file__ = source.path
    # Dataclasses look their module up by name.
    sys.modules[module.__name__] = module
    with _blaming(source):
        exec(compile(source.text, source.path, "exec"), vars(module))
    kind = getattr(module, source.name, None)
    if not (isinstance(kind, type) and issubclass(kind, base)):
        found = [
            name for name, each in vars(module).items()
            if isinstance(each, type) and issubclass(each, base) and each is not base
        ]  # fmt: skip
        raise InputError(
            f"{source.field}: {source.path} has no class {source.name} that derives from "
            f"vortex_hdl.policies.{base.__name__}" + f"; it has {', '.join(found)}" * bool(found)
        )
    with warnings.catch_warnings():
        # What a failure leaves half built is not worth a warning.
        warnings.simplefilter("ignore", UnusedElaboratable)
        try:
            policy = _new(source, kind, config)
            with _blaming(source):
                rtlil.convert(policy)
                return kind, list(policy.counters())
        except InputError as error:
            problem, policy = str(error), None
    raise InputError(problem)


@contextmanager
def _blaming(source: PolicySource) -> Iterator[None]:
    """Reports what the user's code raises with its line. What it prints stays off the GPU's console."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == source.path]
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename == source.path:
            lines, message = [error.lineno], error.msg
        place = f"{source.path}:{lines[-1]}" if lines else f"{source.path}:{source.name}"
        raise InputError(f"{source.field}: {place}: {type(error).__name__}: {message}") from None
