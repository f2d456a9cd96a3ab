"""What the sanitizer and the debugger share: each is a backend around one that runs the model."""

from typing import TYPE_CHECKING, TypeAlias

from ..backends.interface import Backend, Launch, Outcome, Progress
from ..backends.model import ModelBackend
from ..backends.program import Program
from ..model.machine import Machine

if TYPE_CHECKING:
    from .check.backend import CheckedBackend

Modelled: TypeAlias = "ModelBackend | CheckedBackend | Watcher"


class Watcher(Backend):
    """Passes everything on."""

    def __init__(self, inner: Modelled) -> None:
        self.inner = inner
        self.name = ""
        self.program: Program | None = None

    @property
    def machine(self) -> Machine:
        return self.inner.machine

    def read(self, address: int, size: int) -> bytes:
        return self.inner.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self.inner.write(address, data)

    def clear(self, address: int, size: int) -> None:
        self.inner.clear(address, size)

    def forget(self, address: int, size: int) -> None:
        self.inner.forget(address, size)

    def announce(self, name: str, program: Program | None) -> None:
        self.name, self.program = name, program
        self.inner.announce(name, program)

    def start(self, launch: Launch) -> None:
        self.inner.start(launch)

    def advance(self, cycles: int) -> Progress:
        return self.inner.advance(cycles)

    def finish(self) -> Outcome:
        return self.inner.finish()

    def close(self) -> None:
        self.inner.close()
