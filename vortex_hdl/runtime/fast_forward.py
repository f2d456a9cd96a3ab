"""Runs chosen launches on the RTL, and the others on the model, over the same memory."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..backends.control import stack_size
from ..backends.interface import Backend, Launch, Outcome, Progress
from ..backends.model import ModelBackend
from ..backends.options import Options
from ..backends.program import Program
from ..config import Config
from ..model.records import PAGE_BYTES
from ..observe.probe_arrays import Splitter
from ..observe.probes import Probe
from .launch_choice import LaunchChoice


class FastForwardBackend(Backend):
    """Memory is the model's. The RTL gets the pages that changed before its run, and gives back its own."""

    def __init__(
        self, config: Config, options: Options, choice: LaunchChoice, open_rtl: Callable[[Options], Backend]
    ) -> None:
        self._config, self._choice, self._recorder = config, choice, options.recorder
        self._model = ModelBackend(config, unmapped=options.unmapped)
        self._rtl = open_rtl(
            replace(options, recorder=self._observe, recorded=options.recorded | Probe.TRANSFER)
        )
        self._launches = 0
        self._unused = set(choice.parts)
        #: While the RTL runs: the pages that it has written, and where its stacks are.
        self._written: set[int] | None = None
        self._stacks = range(0)

    @property
    def _running(self) -> Backend:
        return self._model if self.fast_forwards else self._rtl

    def read(self, address: int, size: int) -> bytes:
        return (self._model if self._written is None else self._rtl).read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._model.write(address, data)
        if self._written is not None:
            self._rtl.write(address, data)

    def announce(self, name: str, program: Program | None) -> None:
        self._launches += 1
        matches = self._choice.matching(self._launches, name)
        self._unused -= matches
        self.fast_forwards = not matches
        self._running.announce(name, program)

    def start(self, launch: Launch) -> None:
        if not self.fast_forwards:
            self._stacks = range(launch.stack_top - stack_size(self._config, launch), launch.stack_top)
            self._copy(self._model.memory.take_written(), self._model, self._rtl)
            self._written, self._splitter = set(), Splitter(self._config)
        self._running.start(launch)

    def advance(self, cycles: int) -> Progress:
        return self._running.advance(cycles)

    def finish(self) -> Outcome:
        if self.fast_forwards:
            return replace(self._model.finish(), cycles=0)
        try:
            return self._rtl.finish()
        finally:
            written, self._written = self._written or set(), None
            self._copy(sorted(written), self._rtl, self._model)
            self._model.memory.take_written()

    def close(self) -> None:
        self._rtl.close()
        if self._unused and self._launches:
            unused = ", ".join(part for part in self._choice.parts if part in self._unused)
            logging.getLogger("vortex_hdl").warning(
                "Warning: Of %d launches, none matched %s of --rtl-launches", self._launches, unused
            )

    def _observe(self, words: memoryview) -> None:
        if self._written is not None:
            transfers = self._splitter.split(words.tobytes()).of(Probe.TRANSFER)
            addresses = transfers.where(transfers.detail != 0).field(0)
            self._written.update((np.unique(addresses // PAGE_BYTES) * PAGE_BYTES).tolist())
        if self._recorder:
            self._recorder(words)

    def _copy(self, pages: list[int], source: Backend, target: Backend) -> None:
        """Stacks hold nothing from one run to the next, and the RTL lays them out in its own way."""
        for page in pages:
            if page not in self._stacks:
                target.write(page, source.read(page, PAGE_BYTES))
