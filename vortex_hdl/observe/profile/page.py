"""The page: its style and scripts, and then one element of data for each run.

HTML needs no closing tags, so the file is whole after every run without being written again.
"""

import base64
import hashlib
import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from string import Template
from typing import Any

from ...files import PathLike
from ..growing_file import GrowingFile
from .causes import CAUSES
from .figures import Figures, Instruction

LARGEST_PAGE = 9_900_000
#: Runs are shown in less detail once the page would pass this, which leaves room for their summaries.
_DETAILED_BYTES = 8_000_000
_MOST_INSTRUCTIONS = 12_000
_CONTEXT_LINES = 2
_LONGEST_TEXT = 200
_SHAPE = ("cores", "warps", "threads", "issue_width")
_SCRIPTS = ("elements.js", "timeline.js", "tables.js", "roofline.js", "page.js")


class Page:
    def __init__(self, path: PathLike) -> None:
        self.file = GrowingFile(path, head())
        self._left_out = 0

    def add(self, profile: Figures) -> None:
        text = "" if self._left_out else section(profile, _DETAILED_BYTES - self.file.size)
        if text and self.file.size + len(text) < LARGEST_PAGE:
            self.file.write(text)
            self.file.complete()
        else:
            self._left_out += 1
            self.file.complete(_element("left-out", self._left_out))


def head() -> str:
    def read(name: str) -> str:
        return Path(__file__).with_name(name).read_text("utf-8")

    script = "\n".join(map(read, _SCRIPTS))
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    causes = [
        {"name": counter.name.lower(), "number": counter.value, "label": cause.label, "colour": cause.colour,
         "phrase": cause.phrase}
        for counter, cause in CAUSES.items()
    ]  # fmt: skip
    page = Template(read("page.html")).substitute(style=read("page.css"), script=script, checksum=checksum)
    return page + _element("causes", causes)


def section(profile: Figures, room: int = _DETAILED_BYTES) -> str:
    """One run, with as much detail as fits in `room` bytes, and its summary in any case."""
    summary = {
        "name": profile.name[:_LONGEST_TEXT],
        "cycles": profile.cycles,
        "shape": {name: getattr(profile.config, name) for name in _SHAPE},
        "slots": profile.slots,
        "lanes": sum(instruction.counts["lanes"] for instruction in profile.instructions),
        "findings": profile.findings()[:3],
        "roofline": vars(profile.roofline) | {"roofs": [roof._asdict() for roof in profile.roofline.roofs]},
        "traffic": profile.traffic,
    }
    tables = _tables(profile) if room > 0 else {}
    binned = {key: value for key, value in profile.timeline.items() if key != "exact"}
    for details in tables | {"timeline": profile.timeline}, tables | {"timeline": binned}, tables:
        if len(text := _element("run", summary | details)) <= room:
            return text
    return _element("run", summary)


def _tables(profile: Figures) -> dict[str, Any]:
    shown = sorted(sorted(profile.instructions, key=lambda item: -item.slots)[:_MOST_INSTRUCTIONS])
    functions = {name: index for index, name in enumerate(dict.fromkeys(item.function for item in shown))}
    files = {name: index for index, name in enumerate(dict.fromkeys(item.file for item in shown))}
    return {
        "config": asdict(profile.config),
        "columns": list(shown[0].counts) if shown else [],
        "functions": [name and name[:_LONGEST_TEXT] for name in functions],
        "files": list(files),
        "instructions": [
            [item.pc, item.text, functions[item.function], files[item.file], item.line, *item.counts.values()]
            for item in shown
        ],
        "hidden": len(profile.instructions) - len(shown),
        "sources": _excerpts(profile, shown, list(files)),
    }


def _excerpts(profile: Figures, shown: list[Instruction], files: list[str | None]) -> list[dict[int, str]]:
    """For each file, the lines that ran and their neighbours, by number."""
    wanted: dict[str | None, set[int]] = defaultdict(set)
    for item in shown:
        if item.line:
            wanted[item.file].update(range(item.line - _CONTEXT_LINES, item.line + _CONTEXT_LINES + 1))
    excerpts = []
    for file in files:
        text = profile.sources.get(file or "")
        lines = enumerate(text.split("\n") if text else (), 1)
        excerpts.append({at: line.rstrip()[:_LONGEST_TEXT] for at, line in lines if at in wanted[file]})
    return excerpts


def _element(kind: str, data: object) -> str:
    # Without a "<", no text can end the element.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{text}</script>\n'
