"""A result as a notebook shows it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Template

from .causes import CAUSES
from .figures import Figures, busiest_places, findings

_PLACES = 5


def run_summary(
    title: str, counters: Mapping[str, int], threads: int, profile: Figures | None, console: str
) -> str:
    """Without a profile, the counters still tell the causes, though not the places. The model has none."""
    if profile:
        return summary(title, profile.slots, profile.findings(), profile, console)
    slots = {counter.name.lower(): counters.get(counter.name.lower(), 0) for counter in CAUSES}
    timed = sum(slots.values()) > counters["warp_instructions"]
    found = findings(slots, counters["thread_instructions"], threads) if timed else []
    return summary(title, slots, found, None, console)


def summary(
    title: str, slots: Mapping[str, int], found: Sequence[tuple[str, str]], profile: Figures | None,
    console: str = "",
) -> str:  # fmt: skip
    counts = [(cause, slots[counter.name.lower()]) for counter, cause in CAUSES.items()]
    total = max(sum(count for _, count in counts), 1)
    template = Template(Path(__file__).with_name("notebook.html").read_text("utf-8"), autoescape=True)
    return template.render(
        title=title,
        findings=found[:1],
        causes=[(cause, 100 * count / total) for cause, count in counts if count and found],
        places=[
            (item.place, 100 * count / total, profile.source_line(item).strip() or item.text)
            for item, count in busiest_places(profile, _PLACES)
        ] if profile else [],
        console=console,
    )  # fmt: skip
