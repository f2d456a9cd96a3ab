"""Turns the records of one run into its profile."""

from collections.abc import Callable, Mapping

import numpy as np

from ...backends.options import Options
from ...backends.program import Location, Program
from ...backends.simulator.protocol import Event
from ...config import Config
from ...isa.control import Counter
from ...isa.disassembler import disassemble
from ...isa.instructions import lookup
from ..probe_arrays import Array, Records, count_lanes
from ..probes import Probe
from .causes import CAUSES, ISSUED, SLOT_KINDS, UNATTRIBUTED
from .figures import Instruction
from .report import Profile
from .roofline import roofline
from .tally import COLUMNS, Tally
from .timeline import Timeline

_BLAMES_LAST = np.isin(np.arange(SLOT_KINDS), [Counter.STALL_FETCH, Counter.STALL_BRANCH])
_BLAMES_ANY = ~np.isin(np.arange(SLOT_KINDS), UNATTRIBUTED)


class Profiler:
    """Each core has `issue_width` slots in each cycle, and each is an issue, or a stall."""

    def __init__(
        self, config: Config, name: str, program: Program | None, word_at: Callable[[int], int], window: range
    ) -> None:
        self._config, self._name, self._program, self._word_at = config, name, program, word_at
        self._tally, self._timeline = Tally(config), Timeline(config, window)
        self._last_issued = np.zeros(config.cores * config.warps, np.uint32)

    def add(self, records: Records, limit: int | None) -> None:
        if limit is not None:
            records = records.where(records.cycle < limit)
        slots = records.of(Probe.ISSUE | Probe.STALL)
        if not len(slots):
            return
        # An issue's detail is 0, the number of ISSUED. A stall has no mask, and may be the last word.
        kinds = slots.detail
        masks = slots.words.take(slots.start + 3, mode="clip") * (kinds == 0)
        warps, lanes = slots.core * self._config.warps + slots.warp, count_lanes(masks)
        pcs = self._blamed(slots.field(0), warps, kinds)
        self._tally.add_slots(pcs, kinds, lanes)
        self._tally.add_accesses(records)
        self._timeline.add(slots.cycle, warps, kinds, pcs, masks, lanes)

    def _blamed(self, pcs: Array, warps: Array, kinds: Array) -> Array:
        """A warp that waits for a fetch or a branch has no next instruction, so its last is blamed."""
        # Each warp's slots in a row, headed by its last issue of the batches before.
        count = len(self._last_issued)
        owners = np.concatenate([np.arange(count), warps]).astype(np.uint16)
        order = owners.argsort(kind="stable")
        issued = np.concatenate([np.ones(count, bool), kinds == ISSUED.value])[order]
        latest = np.maximum.accumulate(np.arange(len(order)) * issued)
        in_rows = np.concatenate([self._last_issued, pcs])[order[latest]]
        self._last_issued = in_rows[np.bincount(owners).cumsum() - 1]
        last = np.empty_like(in_rows)
        last[order] = in_rows
        # Before a warp's first issue, only its fetch address is known.
        last = np.where(last[count:], last[count:], pcs)
        return np.where(_BLAMES_LAST[kinds], last, pcs) * _BLAMES_ANY[kinds]

    def profile(self, cycles: int, counters: Mapping[str, int], memory: Options) -> Profile:
        tally, program = self._tally, self._program
        totals = tally.counts.sum(0)
        slots = {cause.name.lower(): int(totals[cause]) for cause in CAUSES}
        # A run waits for the answers to the last one's prefetches, halted, before CYCLES counts.
        waited = sum(slots.values()) - cycles * self._config.cores * self._config.issue_width
        slots[Counter.STALL_NO_WARP.name.lower()] -= max(waited, 0)

        instructions = []
        columns = {cause.name.lower(): cause.value for cause in CAUSES if cause not in UNATTRIBUTED} | COLUMNS
        rows = tally.counts[:, list(columns.values())]
        for index in np.flatnonzero(rows.any(1)):
            pc = int(tally.pcs[index])
            location = program.locate(pc) if program else Location()
            counts = dict(zip(columns, rows[index].tolist(), strict=True))
            instructions.append(Instruction(pc, disassemble(self._word_at(pc), pc), *location, counts))
        files = {instruction.file for instruction in instructions if instruction.file}
        sources = {file: program.source_text(file) for file in files} if program else {}
        traffic = {event.name.lower(): counters.get(event.name.lower(), 0) for event in Event}
        work = [
            (row.operation, each.counts) for each in instructions if (row := lookup(self._word_at(each.pc)))
        ]
        return Profile(
            self._name, self._config, cycles, slots, instructions, sources, self._timeline.data(),
            roofline(self._config, memory, cycles, slots, traffic, work), traffic,
        )  # fmt: skip
