"""The two kinds of trace file: lines of text, and Chrome's trace events, which Perfetto opens."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from ..config import Config
from ..files import PathLike
from ..isa.disassembler import REGISTER_NAMES, disassemble
from ..isa.instructions import AtomicOp, MemoryOp, lookup
from .growing_file import GrowingFile

_disassemble = lru_cache(maxsize=1 << 16)(disassemble)


@dataclass(slots=True)
class Traced:
    """An instruction as one warp executed it."""

    cycle: int
    core: int
    warp: int
    pc: int
    mask: int
    word: int
    target: int
    #: Of a load, store or atomic: each lane's address, and then each lane's operand.
    access: list[int] | None
    #: The target's new value in the lanes that were `written`, and whether more are to come.
    values: Sequence[int] = ()
    written: int = 0
    waiting: bool = False
    #: Its FILE:LINE, and each lane's work-item, where those are known.
    line: str = ""
    items: str = ""


class TraceFile(ABC):
    _TAIL = ""

    def __init__(self, path: PathLike, config: Config, head: str) -> None:
        self.file = GrowingFile(path, head)
        self._config = config
        self._runs = 0

    @abstractmethod
    def begin(self, name: str) -> None: ...

    @abstractmethod
    def add(self, instructions: Iterable[Traced]) -> None: ...

    @abstractmethod
    def end(self, cycles: int) -> None: ...

    def skip(self) -> None:
        """A run that the trace leaves out."""
        self._runs += 1
        self.file.complete(self._TAIL)

    def _results(self, item: Traced) -> list[tuple[str, str]]:
        """Names, each with a word for every lane."""
        threads, results = self._config.threads, []
        if item.written:
            results.append((REGISTER_NAMES[item.target], _lanes(item.written, threads).format(*item.values)))
        if item.access:
            lanes, row = _lanes(item.mask, threads), lookup(item.word)
            results.append(("address", lanes.format(*item.access)))
            if row and row.operation not in (MemoryOp.LOAD, AtomicOp.LR):
                results.append(("data", lanes.format(*item.access[threads:])))
        if item.items:
            results.append(("item", item.items))
        return [*results, ("line", _plain(item.line))] if item.line else results


class TextTrace(TraceFile):
    def __init__(self, path: PathLike, config: Config) -> None:
        super().__init__(path, config, "# cycle core.warp pc mask instruction results; lane 0 is first\n")

    def begin(self, name: str) -> None:
        self._runs += 1
        self.file.write(f"# run {self._runs}: {json.dumps(name, ensure_ascii=False)}\n")

    def add(self, instructions: Iterable[Traced]) -> None:
        self.file.write("".join(map(self._line, instructions)))

    def end(self, cycles: int) -> None:
        self.file.complete()

    def _line(self, item: Traced) -> str:
        results = " ".join([f"{name}={lanes}" for name, lanes in self._results(item)])
        mask = _mask(item.mask, self._config.threads)
        text = _disassemble(item.word, item.pc)
        line = f"{item.cycle:<8} {item.core}.{item.warp:<2} {item.pc:08x} {mask} {text:<28} {results}"
        return line.rstrip() + "\n"


class ChromeTrace(TraceFile):
    """A core is a process, a warp a thread and a cycle a microsecond. Runs follow one another."""

    _TAIL = "\n]}\n"

    def __init__(self, path: PathLike, config: Config) -> None:
        # The runs' spans have a process of their own, after the cores'.
        names = [_name("process", config.cores, 0, "runs")]
        for core in range(config.cores):
            names.append(_name("process", core, 0, f"core {core}"))
            names += (_name("thread", core, warp, f"warp {warp}") for warp in range(config.warps))
        super().__init__(path, config, '{"traceEvents":[\n' + ",\n".join(names))
        self._origin = 0

    def begin(self, name: str) -> None:
        self._runs += 1
        self._span("B", name=name, args={"run": self._runs})

    def add(self, instructions: Iterable[Traced]) -> None:
        self.file.write("".join(map(self._event, instructions)))

    def end(self, cycles: int) -> None:
        self._origin += cycles
        self._span("E", name="")
        self.file.complete(self._TAIL)

    def _span(self, phase: str, **fields: object) -> None:
        event = {"ph": phase, "cat": "run", "ts": self._origin, "pid": self._config.cores, "tid": 0, **fields}
        self.file.write(",\n" + json.dumps(event))

    def _event(self, item: Traced) -> str:
        # None of these texts can hold a character that JSON escapes.
        text = _disassemble(item.word, item.pc)
        results = "".join([f',"{name}":"{lanes}"' for name, lanes in self._results(item)])
        return (
            f',\n{{"ph":"X","cat":"instruction","name":"{text.partition(" ")[0]}",'
            f'"ts":{self._origin + item.cycle},"dur":1,"pid":{item.core},"tid":{item.warp},'
            f'"args":{{"pc":"0x{item.pc:08x}","mask":"{_mask(item.mask, self._config.threads)}",'
            f'"instruction":"{text}"{results}}}}}'
        )


def open_trace(path: PathLike, config: Config) -> TraceFile:
    return (ChromeTrace if os.fspath(path).lower().endswith(".json") else TextTrace)(path, config)


def _name(kind: str, core: int, warp: int, name: str) -> str:
    event = {"ph": "M", "name": f"{kind}_name", "ts": 0, "pid": core, "tid": warp, "args": {"name": name}}
    return json.dumps(event)


@lru_cache(maxsize=1 << 16)
def _plain(text: str) -> str:
    """A file's name with nothing that would end a field, or a string of JSON."""
    return "".join(
        each if each.isprintable() and each not in ' "\\%' else quote(each, errors="replace") for each in text
    )


@lru_cache(maxsize=1 << 12)
def _mask(mask: int, threads: int) -> str:
    return f"{mask:0{threads}b}"[::-1]


@lru_cache(maxsize=1 << 12)
def _lanes(mask: int, threads: int) -> str:
    """A format that shows the words of the lanes in `mask`."""
    return ",".join(f"{{{lane}:08x}}" if mask >> lane & 1 else "-" for lane in range(threads))
