"""The syntax of a Liberty file: nested groups of attributes, and Boolean functions in strings."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

_SPACE = r"(?:\s|\\\r?\n|\\[ \t]+\r?\n|/\*.*?\*/|//[^\n]*)*+"
_STRING = r'"[^"]*+"'
_STATEMENT = re.compile(
    rf"{_SPACE}(?:(?P<close>\}})\s*;?|(?P<name>[\w.]++)\s*+(?:"
    rf":{_SPACE}(?P<value>{_STRING}|[^;\n{{}}]++)[ \t]*;?|"
    rf'\((?P<arguments>(?:{_STRING}|[^()"]++)*+)\){_SPACE}(?:(?P<open>\{{)|;?)))',
    re.DOTALL,
)
_ONLY_SPACE = re.compile(_SPACE, re.DOTALL)
_ARGUMENT = re.compile(r'"([^"]*)"|([^\s,"\\]+)')
_TOKEN = re.compile(r"[\w\[\].]+|\S")


@dataclass
class Group:
    kind: str
    #: What stands in its parentheses.
    names: list[str]
    #: Where its text lies in the file.
    start: int
    stop: int = 0
    #: Of an attribute with parentheses, the text between them.
    attributes: dict[str, str] = field(default_factory=dict)
    #: The values of `fanout_length`, the one attribute that repeats and matters here.
    fanout_lengths: list[str] = field(default_factory=list)
    groups: list["Group"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    def each(self, *kinds: str) -> Iterator["Group"]:
        return (group for group in self.groups if group.kind in kinds)


def parse(text: str) -> Group:
    """The library's group. Raises ValueError, with the line."""
    stack, at = [root := Group("", [], 0)], 0
    while (match := _STATEMENT.match(text, at)) and not (match["close"] and len(stack) == 1):
        name, at = match["name"], match.end()
        if match["close"]:
            stack.pop().stop = at
        elif match["open"]:
            stack[-1].groups.append(group := Group(name, words(match["arguments"]), match.start("name")))
            stack.append(group)
        elif name == "fanout_length":
            stack[-1].fanout_lengths.append(match["arguments"] or "")
        else:
            stack[-1].attributes[name] = match["arguments"] or (match["value"] or "").strip().strip('"')
    if (at := _ONLY_SPACE.match(text, at).end()) < len(text):  # pyright: ignore[reportOptionalMemberAccess]
        found = text[at : at + 40].partition("\n")[0]
        raise ValueError(f"line {_line(text, at)} has {found!r}, which is no attribute or group")
    if len(stack) > 1:
        raise ValueError(f"it ends inside the {stack[-1].kind} of line {_line(text, stack[-1].start)}")
    if [group.kind for group in root.groups] != ["library"]:
        raise ValueError("it must hold one group, library (NAME) { ... }")
    return root.groups[0]


def _line(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def words(arguments: str) -> list[str]:
    return [quoted or bare for quoted, bare in _ARGUMENT.findall(arguments)]


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text} is no finite number")
    return value


def numbers(arguments: str) -> list[float]:
    return [number(word) for word in re.findall(r'[^\s,"\\]+', arguments)]


def evaluate(function: str, values: Mapping[str, int]) -> int:
    """The function of each bit of its variables' `values` at once, so that it can give a truth table."""
    tokens = ["", *reversed(_TOKEN.findall(function))]

    def take(*wanted: str) -> bool:
        return tokens[-1] in wanted and bool(tokens.pop())

    def factor() -> int:
        if take("!"):
            return ~factor()
        if take("("):
            value = either()
            if not take(")"):
                raise ValueError(f"the function {function!r} lacks a )")
        elif (value := {"0": 0, "1": -1, **values}.get(tokens.pop())) is None:
            raise ValueError(f"the function {function!r} is not one of the cell's pins")
        while take("'"):
            value = ~value
        return value

    def parity() -> int:
        value = factor()
        while take("^"):
            value ^= factor()
        return value

    def both() -> int:
        value = parity()
        while take("&", "*") or tokens[-1] not in ("", ")", "|", "+"):
            value &= parity()
        return value

    def either() -> int:
        value = both()
        while take("|", "+"):
            value |= both()
        return value

    return either()
