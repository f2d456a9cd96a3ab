"""Units that a design holds many copies of, and that its Verilog should define once."""

from abc import abstractmethod
from typing import Any

from amaranth import ClockDomain, ClockSignal, Const, Elaboratable, Instance, Module, ResetSignal, Value
from amaranth.back import rtlil
from amaranth.hdl import Fragment
from amaranth.lib import wiring


class Replicated(wiring.Component):
    """A component whose copies share one Verilog module.

    Amaranth elaborates and emits every instance separately, which is slow for 32 lanes or 32 cores. Under a
    `ModuleLibrary`, the first copy defines a module and all copies instantiate it. Under any other
    platform this is an ordinary component.
    """

    #: Copies within one design that have the same name must have the same logic.
    module_name: str

    @abstractmethod
    def build(self, platform: Any) -> Module:
        """What `elaborate` is in an ordinary component."""

    def elaborate(self, platform: Any) -> Any:
        if not isinstance(platform, ModuleLibrary):
            return self.build(platform)
        name = f"{platform.top}_{self.module_name}"
        if name not in platform.modules:
            platform.define(name, self, self.build(platform))
        connections = [
            ("i" if flow == wiring.In else "o", port, value) for port, flow, value in ports_of(self)
        ]
        return Instance(name, ("i", "clk", ClockSignal()), ("i", "rst", ResetSignal()), *connections)


class ModuleLibrary:
    """The platform under which a design becomes Verilog. It collects the RTLIL of each module."""

    def __init__(self, top: str, ram_style: Any) -> None:
        self.top = top
        self.ram_style = ram_style
        self.modules: dict[str, str] = {}

    def define(self, name: str, component: wiring.Component, body: Elaboratable) -> None:
        self.modules[name] = rtlil.convert(_Definition(component, body), name, self, emit_src=False)


class _Definition(Elaboratable):
    """`body` with the ports that an instance connects: `clk` and `rst`, even if unused, and `ports_of`."""

    def __init__(self, component: wiring.Component, body: Elaboratable) -> None:
        self._body, self._domain = body, ClockDomain("sync")
        ports = [("clk", wiring.In, self._domain.clk), ("rst", wiring.In, self._domain.rst)]
        ports += ports_of(component)
        self.signature = wiring.Signature({name: flow(len(value)) for name, flow, value in ports})
        vars(self).update({name: value for name, _, value in ports})

    def elaborate(self, platform: Any) -> Any:
        fragment = Fragment.get(self._body, platform)
        fragment.add_domains(self._domain)
        return fragment


def ports_of(component: wiring.Component) -> list[tuple[str, wiring.Flow, Value]]:
    """A component's ports as Verilog has them. Constants and those of no width are left out."""
    ports = [
        ("_".join(map(str, path)), member.flow, Value.cast(value))
        for path, member, value in component.signature.flatten(component)
    ]
    return [port for port in ports if len(port[2]) and not isinstance(port[2], Const)]
