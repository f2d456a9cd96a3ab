"""The code in the manual's pages, and how much of it a test can afford to run."""

import re
import shlex
from enum import IntEnum
from string import Template
from typing import NamedTuple

from tests.support import DEFAULT, MULTICORE, ROOT, TINY, VORTEX
from vortex_hdl.cli import options, parse

#: The tutorial edits the package, and has a test of its own.
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/tutorial.md"})]
#: Other tests build these simulators anyway.
BUILT = (DEFAULT, MULTICORE, TINY, VORTEX)

_FENCE = re.compile(r"^```(\w*).*\n((?s:.*?))^```", re.MULTILINE)
_INVOCATION = re.compile(r"(?:^|\$\(|&& )vortex-hdl ([^)&|<>]*)")
_ASSIGNMENT = re.compile(r"(\w+)=(\S*)")
#: A line that starts otherwise downloads something, runs these tests, or needs a program that may be absent.
_RUNNABLE = re.compile(r"(vortex-hdl|eval|cc|c\+\+|python(?! -m| examples/minilm)|grep|cmp|cat) |\./|\w+=")
#: These need a board, a cluster, a person at a debugger, or most of an hour.
_IMPOSSIBLE_OPTIONS = ("port", "scheduler", "gdb", "area", "liberty", "board", "sycl")


class Block(NamedTuple):
    place: str
    text: str


class Cost(IntEnum):
    QUICK = 0
    #: Left to `make soak`.
    SLOW = 1
    #: Only parsed.
    NEVER = 2


def blocks(*languages):
    found = []
    for page in PAGES:
        text = page.read_text()
        for fence in _FENCE.finditer(text):
            if fence[1] in languages:
                found.append(Block(f"{page.name}:{text.count(chr(10), 0, fence.start()) + 1}", fence[2]))
    return found


def commands(block):
    """Each line of a shell block with its cost. Raises InputError for one that vortex-hdl would refuse."""
    variables, costs = {}, []
    for line in filter(None, block.text.replace("\\\n", "").splitlines()):
        if assignment := _ASSIGNMENT.fullmatch(line):
            variables[assignment[1]] = assignment[2]
        cost = Cost.QUICK if _RUNNABLE.match(line) else Cost.NEVER
        for words in _INVOCATION.findall(Template(line).safe_substitute(variables)):
            cost = max(cost, _cost_of(shlex.split(words, comments=True)))
        # What follows `env` runs on the GPU that it chose.
        costs.append((line, max([cost, *(earlier for text, earlier in costs if text.startswith("eval"))])))
    return costs


def _cost_of(words):
    arguments = parse(words)
    if words[0] in ("setup", "prune", "litex") or any(
        getattr(arguments, name, None) for name in _IMPOSSIBLE_OPTIONS
    ):
        return Cost.NEVER
    if words[0] in ("bench", "sweep", "generate", "build"):
        return Cost.SLOW
    if not hasattr(arguments, "backend") or arguments.backend == "model":
        return Cost.QUICK
    # A policy is named from the root of the checkout, where this need not run.
    if any(isinstance(value, str) for _, value in arguments.set) or arguments.config:
        return Cost.SLOW
    return Cost.QUICK if options.config_of(arguments) in BUILT else Cost.SLOW
