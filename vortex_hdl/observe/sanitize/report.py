"""The words of a finding."""

from collections.abc import Sequence

from ...backends.grid import thread_name
from ...backends.interface import Launch
from ...backends.program import Location, Program
from ...backends.regions import Region
from ...errors import SanitizerError
from ...isa.hints import Storage
from ...model.machine import Machine
from .records import Actor, Deed, Finding, Mistake

_MOST_FINDINGS = 4
_LONGEST_NAME = _LONGEST_QUOTE = 160
#: A broken barrier causes races, and those or stray reads give uninitialised values.
_CAUSES_FIRST = (Mistake.MISSED_BARRIER, Mistake.DIFFERENT_BARRIERS, Mistake.OUT_OF_BOUNDS, Mistake.RACE)
_REACHED = {
    Mistake.UNINITIALISED_BRANCH: "branches on it",
    Mistake.UNINITIALISED_ADDRESS: "uses it in an address",
    Mistake.UNINITIALISED_RESULT: "writes it as a result",
}
_MEMORIES = {Storage.PRIVATE: "private", Storage.LOCAL: "local", Storage.GLOBAL: "global"}


class Report:
    """Puts the findings of one run into words. `regions` are those that their variables count."""

    def __init__(
        self, machine: Machine, launch: Launch, regions: Sequence[Region], name: str, program: Program | None
    ) -> None:
        self._machine, self._launch, self._regions = machine, launch, regions
        self._name, self._program = name, program

    def error(self, findings: Sequence[Finding]) -> SanitizerError:
        """The likeliest cause comes first. Findings on the same lines count once."""
        racing = {
            each.pc for race in findings if race.mistake == Mistake.RACE for each in (race.actor, race.other)
        }
        distinct: dict[object, Finding] = {}
        for finding in sorted(findings, key=_rank):
            if finding.mistake not in _REACHED or finding.other.pc not in racing:
                lines = frozenset(map(self._where, (self._users_pc(finding), finding.other.pc)))
                distinct.setdefault((_rank(finding), lines), finding)
        shown = list(distinct.values())[:_MOST_FINDINGS]
        texts = [self.describe(finding) for finding in shown]
        if left := len(distinct) - len(shown):
            texts.append(f"The sanitizer found {left} more.")
        config, actor = self._machine.config, shown[0].actor
        core, warp = divmod(actor.thread // config.threads, config.warps)
        return SanitizerError("\n".join(texts), core, warp, actor.pc)

    def describe(self, finding: Finding) -> str:
        actor, other, variable = finding.actor, finding.other, self._variable(finding)
        verb = Deed(actor.deed).name.lower()
        match finding.mistake:
            case Mistake.RACE:
                headline = f"Data race on {variable}{self._offset(finding)}"
                lines = self._deed(other, f"{Deed(other.deed).name.lower()} it")
                lines += [*self._deed(actor, f"{verb} it", finding), "No barrier or atomic orders the two."]
            case Mistake.OUT_OF_BOUNDS:
                size = f"{finding.size} byte{'s' * (finding.size > 1)}"
                if finding.start or not self._launch.bounds:
                    headline = f"Access outside {variable}, which has {finding.variable.size:,} bytes"
                    offset = (finding.address - finding.start + (1 << 31)) % (1 << 32) - (1 << 31)
                    lines = self._deed(actor, f"{verb} {size} at offset {offset:,}", finding)
                else:
                    headline = "Access outside every buffer"
                    lines = self._deed(actor, f"{verb} {size} at 0x{finding.address:08x}", finding)
                    lines.append(self._launch.bounds.describe(finding.address))
            case Mistake.MISSED_BARRIER:
                headline = "A barrier that only part of a group reaches"
                lines = [*self._deed(actor, "waits"), f"{self._who(other)} ends without reaching it"]
            case Mistake.DIFFERENT_BARRIERS:
                headline = "Different barriers, each of which only part of a group reaches"
                lines = self._deed(other, "waits") + self._deed(actor, "waits")
            case _:
                headline = f"Use of an uninitialised value from {variable if other.pc else 'a register'}"
                lines = self._quoted("it is read", other.pc) if other.pc else []
                lines += self._deed(actor, _REACHED[Mistake(finding.mistake)], finding)
        kernel = f", in kernel {self._name}" if self._launch.grid else ""
        return "\n  ".join([headline + kernel, *lines])

    def _who(self, actor: Actor) -> str:
        item = (actor.group, actor.index) if actor.in_item else None
        return thread_name(self._machine.config, actor.thread, self._launch.grid, item)

    def _deed(self, actor: Actor, what: str, finding: Finding | None = None) -> list[str]:
        lines = self._quoted(f"{self._who(actor)} {what}", actor.pc)
        if finding and (pc := self._users_pc(finding)) != actor.pc:
            lines += self._quoted("in a call", pc)
        return lines

    def _users_pc(self, finding: Finding) -> int:
        """In a library, the line that matters is the nearest caller that the user wrote."""
        pcs = [finding.actor.pc, *filter(None, finding.callers)]
        return next((pc for pc in pcs if self._is_users(self._locate(pc))), pcs[0])

    def _is_users(self, location: Location) -> bool:
        return bool(self._program and location.file and self._program.is_users(location.file))

    def _quoted(self, what: str, pc: int) -> list[str]:
        text = self._text(self._locate(pc))
        return [f"{what} at {self._where(pc)}", *([f"    {text[:_LONGEST_QUOTE]}"] if text else [])]

    def _locate(self, pc: int) -> Location:
        return self._program.locate(pc) if self._program else Location()

    def _where(self, pc: int) -> str:
        location = self._locate(pc)
        return f"{location.file}:{location.line}" if location.file else f"PC 0x{pc:08x} {location}".rstrip()

    def _text(self, location: Location) -> str | None:
        program, file = self._program, location.file
        text = program.source_text(file) if program and file and program.is_users(file) else None
        lines = (text or "").split("\n")
        if not text or not location.line or location.line > len(lines):
            return None
        return "".join(each if each.isprintable() else " " for each in lines[location.line - 1]).strip()

    def _variable(self, finding: Finding) -> str:
        variable = finding.variable
        if variable.region:
            return self._regions[variable.region - 1].name
        memory = _MEMORIES[Storage(variable.storage)] if variable.storage in _MEMORIES else "unknown"
        if variable.name:
            name = self._machine.memory.read(variable.name, _LONGEST_NAME).partition(b"\0")[0]
            return f"the {memory} variable {name.decode(errors='replace')}"
        if finding.mistake == Mistake.RACE:
            return self._unnamed(finding.address)
        return f"{memory} memory"

    def _unnamed(self, address: int) -> str:
        for region in self._regions:
            if region.address <= address < region.end:
                return f"{region.name}, at offset {address - region.address:,}"
        return f"the memory at 0x{address:08x}"

    def _offset(self, finding: Finding) -> str:
        is_array = finding.start and finding.variable.size > finding.size
        return f", at offset {finding.address - finding.start:,}" if is_array else ""


def _rank(finding: Finding) -> int:
    return (*_CAUSES_FIRST, finding.mistake).index(finding.mistake)
