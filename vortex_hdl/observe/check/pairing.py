"""Joins each issue on the probes with the register write and the access that follow it."""

from collections import defaultdict, deque
from collections.abc import Callable

from ...model.memory import Memory
from ...model.warp import lanes_of
from ..probes import Access, Issue, Write
from .facts import Facts, facts_of


class Executed:
    """An instruction as the RTL executed it. `missing` counts the write and the access still to come."""

    __slots__ = ("access", "facts", "issue", "missing", "rewritten", "values", "written")

    def __init__(self, issue: Issue, facts: Facts) -> None:
        self.issue = issue
        self.facts = facts
        self.missing = bool(facts.target) + facts.accesses
        self.access: Access | None = None
        #: The target's new value in each lane, the lanes that were written, and those written twice.
        self.values: list[int] = []
        self.written = self.rewritten = 0


class Pairing:
    """`queue` holds the instructions in the order of issue, and the records that none of them explains."""

    def __init__(self, memory: Memory, on_access: Callable[[Facts, Access], None] | None) -> None:
        self.queue: deque[Executed | Write | Access] = deque()
        #: The cycle of the newest instruction.
        self.last_issue = 0
        self._memory = memory
        self._on_access = on_access
        self._code: dict[int, Facts] = {}
        self._writers: dict[tuple[int, int, int], deque[Executed]] = defaultdict(deque)
        self._accessors: dict[int, deque[Executed]] = defaultdict(deque)

    def issue(self, record: Issue) -> None:
        self.last_issue, core, warp, pc, _ = record
        facts = self._code.get(pc)
        if facts is None:
            facts = self._code[pc] = facts_of(self._memory.load(pc & ~3, 4))
        item = Executed(record, facts)
        self.queue.append(item)
        if facts.target:
            self._writers[core, warp, facts.target].append(item)
        if facts.accesses:
            self._accessors[core].append(item)

    def write(self, record: Write) -> None:
        _, core, warp, register, last, mask, values = record
        waiting = self._writers[core, warp, register]
        if not waiting:
            self.queue.append(record)
            return
        item = waiting[0]
        if item.values:
            for lane in lanes_of(mask):
                item.values[lane] = values[lane]
            item.rewritten |= item.written & mask
        else:
            item.values = values
        item.written |= mask
        if last:
            waiting.popleft().missing -= 1

    def access(self, record: Access) -> None:
        waiting = self._accessors[record.core]
        if not waiting:
            self.queue.append(record)
            return
        item = waiting.popleft()
        item.access = record
        item.missing -= 1
        if self._on_access:
            self._on_access(item.facts, record)
