"""The parts of the Verilog that `rtl/verilog.py` writes: its instances, their flip-flops, and the RAMs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

#: A smaller RAM takes less room as flip-flops than a macro's decoders and sense amplifiers would.
LEAST_MACRO_BITS = 256

_MODULE = re.compile(r"^module \\?([^\s(]+) ?\((.*?)^endmodule", re.MULTILINE | re.DOTALL)
_INSTANCE = re.compile(r"^  \\?(\S+) +\\?(\S+) +\($", re.MULTILINE)
_INPUT = re.compile(r"^  input (?:\[\d+:0\] )?(\w+);", re.MULTILINE)
_REGISTER = re.compile(r"^  reg (?:signed )?(?:\[(-?\d+):0\] )?([^\s;]+)", re.MULTILINE)
_CLOCKED = re.compile(r"^  always @\(posedge [^)]+\)\n +(\S+) +<=", re.MULTILINE)
_RAM = re.compile(r"ram_(\d+)x(\d+)(?:_by(\d+))?(?:_write(\d+))?(_async)?(_early)?")


class RamShape(NamedTuple):
    """As `rtl/lib/ram.py` spells it in a module's name."""

    words: int
    width: int
    #: The neighbouring words that one write covers, and the bits under each of its enables.
    write_words: int
    bits_per_enable: int
    #: Whether it must answer sooner than a macro can: without a clock, or early in the next cycle.
    is_quick: bool

    @property
    def bits(self) -> int:
        return self.words * self.width

    @property
    def is_macro(self) -> bool:
        """On a chip, the others are made of flip-flops."""
        return not self.is_quick and self.bits >= LEAST_MACRO_BITS


class Instance(NamedTuple):
    #: The names of the instances from the top down, with dots between. That of the top is empty.
    path: str
    module: str
    #: Its own, before synthesis has removed any. Those of a RAM that is no macro are its bits.
    flip_flops: int
    macro: RamShape | None


def _ram_shape(name: str) -> RamShape | None:
    if not (match := _RAM.fullmatch(name)):
        return None
    words, width, write_words = int(match[1]), int(match[2]), int(match[4] or 1)
    return RamShape(words, width, write_words, int(match[3] or width * write_words), any(match.group(5, 6)))


def instances(verilog: str, top: str) -> list[Instance]:
    """Each before those inside it."""
    bodies = dict(_MODULE.findall(verilog))
    parts = {name: _INSTANCE.findall(body) for name, body in bodies.items()}
    flip_flops = {name: _flip_flops(body) for name, body in bodies.items()}

    def walk(path: str, module: str) -> Iterator[Instance]:
        if shape := _ram_shape(module.removeprefix(top).removeprefix("_")):
            yield Instance(path, module, *((0, shape) if shape.is_macro else (shape.bits, None)))
            return
        yield Instance(path, module, flip_flops[module], None)
        for kind, name in parts[module]:
            if kind in bodies:
                yield from walk(f"{path}.{name}" if path else name, kind)

    return list(walk("", top))


def input_ports(verilog: str, top: str) -> list[str]:
    return _INPUT.findall(dict(_MODULE.findall(verilog))[top])


def _flip_flops(body: str) -> int:
    widths = {name: int(high or 0) + 1 for high, name in _REGISTER.findall(body)}
    return sum(widths.get(name, 0) for name in _CLOCKED.findall(body))
