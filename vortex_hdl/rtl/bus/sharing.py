"""Shares a GPU and a RAM between an SoC's own CPU and a host."""

from dataclasses import dataclass
from typing import Any

from amaranth import Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...isa.control import Command, Register
from ..board.link_protocol import WindowGeometry
from ..board.window_table import WindowTable
from ..ports import ConsolePort, ControlPort


@dataclass(frozen=True, kw_only=True)
class MainRam:
    """An SoC's RAM, whose last `host_bytes` a host may use. `origin` is aligned as LiteX's regions are."""

    origin: int
    size: int
    host_bytes: int
    port_bytes: int

    def host_word(self, word: Value) -> Value:
        """The place in the RAM of a word of the host's share."""
        return word[: _word_bits(self.host_bytes)] + (self.size - self.host_bytes) // 4


def _word_bits(size: int) -> int:
    return (size // 4 - 1).bit_length()


class SharedGpu(wiring.Component):
    """Has a GPU's ports, as the CPU sees them, and gives its registers and console to whoever owns it.

    A host owns it from when it has a `session`, which it cannot have during the CPU's run. Whenever the CPU
    `wants` the GPU, it `evicts` the host: the session ends, its run is stopped, and `hosted` falls.
    """

    def __init__(self, gpu: Any) -> None:
        self._gpu = gpu
        super().__init__({
            **{name: gpu.signature.members[name] for name in ("busy", "control", "memory", "console")},
            "host_control": In(ControlPort()), "host_console": Out(ConsolePort()),
            "session": In(1), "wants": In(1), "evicts": Out(1), "hosted": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.gpu = gpu = self._gpu
        wiring.connect(m, gpu.memory, wiring.flipped(self.memory))
        m.d.comb += [self.busy.eq(gpu.busy & ~self.hosted), self.evicts.eq(self.wants | self.busy)]
        m.d.sync += self.hosted.eq(self.session & ~self.evicts | self.hosted & (self.session | gpu.busy))

        users = (self.control, self.console), (self.host_control, self.host_console)
        for control, console in users:
            m.d.comb += control.read_data.eq(gpu.control.read_data)
            m.d.comb += [getattr(console, name).eq(getattr(gpu.console, name)) for name in _PRINTED]
        for (control, console), owns in zip(users, (~self.hosted, self.hosted & self.session), strict=True):
            with m.If(owns):
                m.d.comb += [getattr(gpu.control, name).eq(getattr(control, name)) for name in _ACCESS]
                m.d.comb += [console.valid.eq(gpu.console.valid), gpu.console.ready.eq(console.ready)]
        with m.If(self.hosted & ~self.session):
            m.d.comb += [gpu.control.address.eq(Register.COMMAND), gpu.control.write_data.eq(Command.STOP)]
            m.d.comb += [gpu.control.write.eq(1), gpu.console.ready.eq(1)]
        return m


_ACCESS = "address", "write", "write_data"
_PRINTED = "byte", "core", "warp", "lane"


class SharedWindowTable(WindowTable):
    """Maps onto the host's share while the GPU is `hosted`. Else addresses are the bus's, and must be RAM."""

    def __init__(self, ram: MainRam, bus_bytes: int) -> None:
        self._ram = ram
        super().__init__(WindowGeometry(ram.host_bytes), bus_bytes, hosted=In(1))

    def place(self, word: Value, found: Value, mapped: Value) -> tuple[Value, Value]:
        ram, bits = self._ram, _word_bits(self._ram.size)
        in_ram = (word[bits:] == ram.origin // 4 >> bits) & (word[:bits] < ram.size // 4)
        return Mux(self.hosted, ram.host_word(found), word[:bits]), Mux(self.hosted, mapped, in_ram)
