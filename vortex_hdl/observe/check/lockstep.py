"""Steps the model through the instructions that the RTL issues, in the RTL's order, and compares each."""

from collections import deque
from collections.abc import Iterable

from ...backends.regions import Bounds
from ...errors import Mismatch, OutOfBounds
from ...isa.control import Wait
from ...isa.disassembler import REGISTER_NAMES
from ...isa.instructions import AtomicOp, ControlOp
from ...model.flow import jump_takers
from ...model.integer import WORD
from ...model.machine import Machine
from ...model.warp import Warp, lanes_of
from ..probes import Access, Issue, Pass, Record, Transfer, Write
from . import report
from .pairing import Executed, Pairing
from .races import Races
from .shadow import Shadow

_HISTORY = 4


class _Track:
    """What the checker keeps beside a warp of the model."""

    def __init__(self, warp: Warp) -> None:
        self.warp = warp
        #: The lanes of each register that the run has not written. The model holds a guess for them.
        self.undefined = [0] + [warp.full_mask] * 63
        self.flags_undefined = False
        #: The last instruction that steered the warp by such a guess.
        self.guessed_at: int | None = None
        self.history: deque[int] = deque(maxlen=_HISTORY)
        #: The RTL may issue a few instructions after one that faults or stops the core.
        self.halted = False


class LockStep:
    """One run. An instruction is compared once its results, and those of all before it, have arrived."""

    def __init__(self, machine: Machine, shadow: Shadow, bounds: Bounds | None) -> None:
        self.machine = machine
        self.shadow = shadow
        self._bounds = bounds
        cores = len(machine.cores)
        self.races = Races(cores, shadow.memory, shadow.local, shadow.layout.logical) if cores > 1 else None
        self._pairing = Pairing(shadow.memory, self.races.note_access if self.races else None)
        self._tracks = [[_Track(warp) for warp in core.warps] for core in machine.cores]
        #: Instructions that were compared.
        self.compared = 0
        #: Whether the model has executed all that the RTL did.
        self.complete = True

    @property
    def guessed(self) -> bool:
        return any(track.guessed_at is not None for tracks in self._tracks for track in tracks)

    def feed(self, records: Iterable[Record]) -> None:
        """Takes the records of whole cycles, in which an access comes just before the issue of its cycle."""
        pairing, access = self._pairing, None
        for record in records:
            if type(record) is Issue:
                pairing.issue(record)
            # A profile of the same run adds the passes, which come between the two.
            if access and type(record) is not Pass:
                pairing.access(access)
                access = None
            if type(record) is Write:
                pairing.write(record)
            elif type(record) is Access:
                access = record
            elif type(record) is Transfer and record.write:
                self.shadow.note_transfer(record.address)
                if self.races:
                    self.races.note_transfer(record)
        if access:
            pairing.access(access)

    def compare(self, *, lag: int = 0, final: bool = False, cut_short: bool = False) -> None:
        """Leaves the instructions of the last `lag` cycles for later.

        `final` says that no more records will come; `cut_short`, that a fault or `ecall` explains that.
        """
        queue, horizon = self._pairing.queue, self._pairing.last_issue - lag
        while queue:
            item = queue[0]
            if isinstance(item, Executed):
                if not final and (item.missing or item.issue.cycle > horizon):
                    return
                self._step(item, cut_short)
            else:
                self._stray(item)
            queue.popleft()

    def _step(self, item: Executed, cut_short: bool) -> None:
        cycle, core, number, pc, mask = item.issue
        machine, facts, track = self.machine, item.facts, self._tracks[core][number]
        warp = track.warp
        follows = warp.pc == pc and warp.mask == mask and warp.wait is Wait.RUNNING
        if track.halted or machine.faulted:
            # Any of the instructions that were in flight may be the one whose fault the RTL reports.
            self.complete = False
            if follows and not track.halted:
                self._execute(track)
            return
        if not follows:
            raise self._lost(item)

        doubtful = 0
        for source in facts.sources:
            doubtful |= track.undefined[source]
        doubtful &= mask
        if doubtful or facts.reads_flags:
            doubtful = self._follow_undefined(item, track, doubtful)
        addresses = self._check_access(item, track) if item.access else []
        before = warp.registers[facts.target]
        if facts.operation is ControlOp.JALR:
            mask = jump_takers(warp, facts.base)
        # From here on, the warp's mask is that of its next instruction.
        if not self._execute(track):
            return

        if item.missing and not cut_short:
            lack = "access" if facts.accesses and not item.access else f"write {REGISTER_NAMES[facts.target]}"
            raise self._mismatch(item, f"the RTL issued an instruction, but did not {lack}")
        if facts.target and not item.missing:
            if item.written != mask or item.rewritten:
                twice = f", and 0x{item.rewritten:x} twice" if item.rewritten else ""
                details = report.sides(f"0x{item.written:x}{twice}", f"0x{mask:x}")
                raise self._mismatch(item, "the lanes that were written", details)
            if item.values != warp.registers[facts.target]:
                self._check_result(item, warp, before, mask if facts.timed else doubtful, addresses)
            track.undefined[facts.target] &= ~mask
        if addresses:
            self._note_access(item, warp, addresses)
        elif facts.fence and self.races:
            self.races.acquire(core, cycle)
        track.history.append(pc)
        self.compared += 1

    def _execute(self, track: _Track) -> bool:
        """Steps the model. Returns False if the instruction halted it."""
        machine, halts = self.machine, len(self.machine.halts)
        machine.step(track.warp)
        if len(machine.halts) == halts:
            return True
        for stopped in [track] if machine.faulted else self._tracks[track.warp.core.index]:
            stopped.halted = True
        return False

    def _follow_undefined(self, item: Executed, track: _Track, doubtful: int) -> int:
        """Learns what the probes show of undefined operands. Returns the lanes whose result is open."""
        facts, warp, access = item.facts, track.warp, item.access
        if facts.reads_flags and track.flags_undefined and item.values:
            warp.flags, track.flags_undefined = item.values[warp.lanes[0]] & 31, False
        if not doubtful:
            return 0
        if access:
            bases = [address - facts.offset & WORD for address in access.addresses]
            for register, values in (facts.data, access.values), (facts.base, bases):
                _adopt(warp, register, track.undefined[register] & warp.mask, values)
                track.undefined[register] &= ~warp.mask
            return 0
        if facts.steers:
            track.guessed_at = warp.pc
        track.flags_undefined |= facts.raises_flags
        return warp.mask if facts.mixes_lanes else doubtful

    def _check_access(self, item: Executed, track: _Track) -> list[int]:
        """Compares addresses and data before the model executes them. Returns the active lanes' addresses."""
        facts, warp, access = item.facts, track.warp, item.access
        assert access is not None
        if access.warp != warp.index or access.mask != warp.mask:
            details = report.sides(
                f"warp {access.warp}, mask 0x{access.mask:x}", f"warp {warp.index}, mask 0x{warp.mask:x}"
            )
            raise self._mismatch(item, "the lanes that accessed memory", details)
        offset = facts.offset
        expected = [base + offset & WORD for base in warp.registers[facts.base]]
        if wrong := _differing(warp.mask, access.addresses, expected, WORD):
            raise self._mismatch(item, "an address", report.lane_table(wrong, access.addresses, expected, {}))
        data = warp.registers[facts.data]
        if facts.stores and (wrong := _differing(warp.mask, access.values, data, (1 << 8 * facts.size) - 1)):
            raise self._mismatch(item, "stored data", report.lane_table(wrong, access.values, data, {}))
        addresses = expected if warp.whole else [expected[lane] for lane in warp.lanes]
        if facts.operation is AtomicOp.CAS:
            self.shadow.note_swaps(access.core, addresses)
        if facts.operation is AtomicOp.SC and (
            (access.core, addresses[0]) in self.shadow.blind_swaps
            or (self.races and self.races.is_contested(access.core, addresses[0]))
        ):
            # Only the RTL knows if another core's store, or a swap of an undefined word, came in between.
            warp.drop_reservation()
            if item.values and item.values[warp.lanes[0]] == 0:
                warp.core.load_store.reserve(warp, addresses[0])
        return addresses

    def _check_result(
        self, item: Executed, warp: Warp, before: list[int], open_lanes: int, addresses: list[int]
    ) -> None:
        facts, actual = item.facts, item.values
        expected = warp.registers[facts.target]
        differing = _differing(item.written, actual, expected, WORD)
        wrong = differing & ~open_lanes
        if wrong and addresses and facts.operation is not AtomicOp.SC:
            for lane, address in zip(lanes_of(item.issue.mask), addresses, strict=True):
                if wrong >> lane & 1 and self._may_load(item, address, actual[lane], expected[lane]):
                    wrong &= ~(1 << lane)
        if wrong:
            operands = {n: before if n == facts.target else warp.registers[n] for n in facts.sources}
            details = report.lane_table(wrong, actual, expected, operands)
            raise self._mismatch(item, f"the value of {REGISTER_NAMES[facts.target]}", details)
        _adopt(warp, facts.target, differing, actual)

    def _may_load(self, item: Executed, address: int, actual: int, expected: int) -> bool:
        facts, core = item.facts, item.issue.core
        bits = (1 << 8 * facts.size) - 1
        if actual != ((actual & bits) ^ facts.sign) - facts.sign & WORD:
            return False
        unknown = self.shadow.unknown_bits(core, address, facts.size)
        if not (actual ^ expected) & bits & ~unknown or (unknown and facts.atomic):
            return True
        if self.races is None:
            return False
        if unknown:
            return self.races.is_contested(core, address)
        return self.races.may_see(core, address, facts.size, actual)

    def _note_access(self, item: Executed, warp: Warp, addresses: list[int]) -> None:
        facts, core, cycle, lanes = item.facts, item.issue.core, item.issue.cycle, lanes_of(item.issue.mask)
        if self._bounds and (index := self._bounds.first_outside(addresses, facts.size)) is not None:
            verb = "updates" if facts.atomic else "writes" if facts.stores else "reads"
            raise OutOfBounds(
                f"The kernel {verb} {facts.size} byte{'s' * (facts.size > 1)} at 0x{addresses[index]:08x}, "
                f"outside every buffer and local window\n  {self._bounds.describe(addresses[index])}\n"
                f"  core {core}, warp {warp.index}, lane {lanes[index]}: "
                f"{report.listing(self.shadow.memory, item.issue.pc)}",
                core, warp.index, item.issue.pc,
            )  # fmt: skip
        if facts.stores:
            self.shadow.note_stores(core, addresses, facts.size, atomic=facts.atomic)
        if self.races and facts.stores:
            if not facts.atomic:
                values = warp.registers[facts.data]
                self.races.store(core, cycle, addresses, facts.size, [values[lane] for lane in lanes])
            elif facts.operation is not AtomicOp.SC and any(n not in self.shadow.local for n in addresses):
                self.races.acquire(core, cycle)

    def _mismatch(self, item: Executed, problem: str, details: Iterable[str] = ()) -> Mismatch:
        cycle, core, warp, pc, _ = item.issue
        history = self._tracks[core][warp].history
        return report.mismatch(
            self.shadow.memory, core, warp, pc, problem, details, cycle=cycle, earlier=history
        )

    def _lost(self, item: Executed) -> Mismatch:
        _, core, number, pc, mask = item.issue
        track = self._tracks[core][number]
        warp = track.warp
        running = warp.wait is Wait.RUNNING
        model = f"PC 0x{warp.pc:08x}, mask 0x{warp.mask:x}" if running else f"not running ({warp.wait.name})"
        details = report.sides(f"PC 0x{pc:08x}, mask 0x{mask:x}", model)
        if track.guessed_at is not None:
            details.append(
                f"At 0x{track.guessed_at:08x} the warp was steered by a register that was never written."
            )
        return self._mismatch(item, "the warp's next instruction", details)

    def _stray(self, record: Write | Access) -> None:
        track = self._tracks[record.core][record.warp]
        if track.halted or self.machine.faulted:
            return
        what = f"wrote {REGISTER_NAMES[record.register]}" if isinstance(record, Write) else "accessed memory"
        *earlier, pc = track.history or [track.warp.pc]
        raise report.mismatch(
            self.shadow.memory, record.core, record.warp, pc,
            f"the RTL {what} in lanes 0x{record.mask:x}, which no instruction up to this one asked for",
            cycle=record.cycle, earlier=earlier,
        )  # fmt: skip


def _differing(mask: int, actual: list[int], expected: list[int], bits: int) -> int:
    """The lanes of `mask` in which the two differ."""
    if actual == expected:
        return 0
    return sum([1 << lane for lane in lanes_of(mask) if (actual[lane] ^ expected[lane]) & bits])


def _adopt(warp: Warp, register: int, mask: int, values: list[int]) -> None:
    if mask:
        merged = warp.registers[register] = warp.registers[register].copy()
        for lane in lanes_of(mask):
            merged[lane] = values[lane]
