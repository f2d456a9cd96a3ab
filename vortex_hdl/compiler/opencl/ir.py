"""Just enough of LLVM's text format to rewrite a module, as LLVM's own printer lays it out.

Symbols are kept as they are written after the `@`, so one with unusual characters has its quotes.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

NAME = r'(?:"[^"]*"|[-\w$.]+)'
_SYMBOL = re.compile(rf'"[^"]*"|@({NAME})')
_FUNCTION = re.compile(rf"^define ([^@\n]*)@({NAME})\((.*) \{{\n((?:.*\n)*?)\}}\n", re.MULTILINE)
_PUNCTUATION = re.compile(r'"[^"]*"|[][(){}<>,]')


@dataclass
class Function:
    """`define {prefix}@{symbol}({parameters}){suffix} { {body} }`"""

    prefix: str
    symbol: str
    parameters: list[str]
    suffix: str
    body: str

    def __str__(self) -> str:
        header = f"define {self.prefix}@{self.symbol}({', '.join(self.parameters)}){self.suffix}"
        return f"{header} {{\n{self.body}}}\n"


class Module:
    """The functions that a module defines, and the `rest` of its text."""

    def __init__(self, text: str) -> None:
        self.functions: dict[str, Function] = {}
        for prefix, symbol, tail, body in _FUNCTION.findall(text):
            self.add(Function(prefix, symbol, *split_list(tail), body))
        self.rest = _FUNCTION.sub("", text)
        #: What follows the `=` of each named type, global variable, metadata node and attribute group.
        self.types = self._table(rf"%({NAME}) = type (.*)")
        self.variables = self._table(rf"@({NAME}) = (.*)")
        self.metadata = self._table(r"!(\d+) = (.*)")
        self.attributes = self._table(r"attributes #(\d+) = \{ (.*) \}")

    def __str__(self) -> str:
        return self.rest + "\n".join(map(str, self.functions.values()))

    def add(self, function: Function) -> None:
        self.functions[function.symbol] = function

    def add_metadata(self, node: str) -> str:
        number = str(max(map(int, self.metadata), default=-1) + 1)
        self.metadata[number] = node
        self.rest += f"!{number} = {node}\n"
        return f"!{number}"

    def attachment(self, function: Function, kind: str) -> list[str]:
        """The operands of one of a function's metadata nodes, or none if it lacks that node."""
        found = re.search(rf"!{kind} !(\d+)", function.suffix)
        return split_list(self.metadata[found[1]].partition("{")[2])[0] if found else []

    def references(self) -> dict[str, set[str]]:
        """The symbols that each function or variable uses."""
        texts = self.variables | {symbol: function.body for symbol, function in self.functions.items()}
        return {symbol: set(_SYMBOL.findall(text)) - {""} for symbol, text in texts.items()}

    def _table(self, pattern: str) -> dict[str, str]:
        return dict(re.findall(f"^{pattern}$", self.rest, re.MULTILINE))


def declared(text: str) -> list[str]:
    """The functions that a module uses and does not define."""
    return re.findall(rf"^declare [^@\n]*@({NAME})\(", text, re.MULTILINE)


def closure(graph: dict[str, set[str]], roots: Iterable[str]) -> set[str]:
    """The roots, and all that they lead to."""
    found = set(roots)
    pending = list(found)
    while pending:
        new = graph.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def split_list(text: str) -> tuple[list[str], str]:
    """Given the text after an opening bracket, the items up to its partner and the text after that."""
    items, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        if mark[0] in "([{<":
            depth += 1
        elif mark[0] in ")]}>" and depth:
            depth -= 1
        elif mark[0] in ")]}>," and not depth:
            if item := text[start : mark.start()].strip():
                items.append(item)
            start = mark.end()
            if mark[0] != ",":
                break
    return items, text[start:]


def substitute(pattern: str, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
    """As re.sub, but leaves the program's strings and the names of its values alone."""

    def choose(match: re.Match[str]) -> str:
        if match["kept"] is not None:
            return match[0]
        return replacement if isinstance(replacement, str) else replacement(match)

    return re.sub(rf'{pattern}|(?P<kept>"[^"]*"|[@%][-\w$.]+)', choose, text)


def unquoted(text: str) -> str:
    """The text that a symbol or a metadata string stands for."""
    data = text.removeprefix("!").strip('"').encode()
    data = re.sub(rb"\\(\\|\w\w)", lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1], 16)]), data)
    return data.decode(errors="replace")
