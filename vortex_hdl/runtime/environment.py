"""How `vortex-hdl env` tells a host program, through its environment, which GPU it has."""

import json
import os
import sys
from collections import Counter
from dataclasses import asdict
from typing import Any, NamedTuple

from ..backends.options import Options, cycle_limit, memory_options
from ..compiler.hints import Hints
from ..config import Config
from ..errors import InputError
from ..observe.settings import Recording
from .backend_choice import CHOICES, Choices, check_choices

#: The host libraries start the server with this interpreter.
_PYTHON = "VORTEX_HDL_PYTHON"
DEVICE_VARIABLE = "VORTEX_HDL_DEVICE"

#: How many of this process's devices have had each profile or trace.
_uses = Counter[str]()


class Settings(NamedTuple):
    #: None leaves it to the backend: a board knows its own.
    config: Config | None
    #: The other arguments of `Device`.
    options: dict[str, Any]
    #: The fields of `Recording`, with a range as its two ends, and the path of `stats`.
    outputs: dict[str, Any]
    #: The host program, whose id stands for %p in the name of a file.
    process: int = 0

    def for_backend(self, backend: object) -> "Settings":
        """Those that still apply when a program names a backend itself."""
        own = self.options.get("backend")
        if backend is None or backend == own:
            return self
        dropped = (*CHOICES, "memory", "warm_caches") if backend == "board" else CHOICES
        options = {name: value for name, value in self.options.items() if name not in dropped}
        outputs = {"stats": self.outputs.get("stats")}
        return Settings(None if backend == "board" else self.config, options, outputs, self.process)

    @property
    def hints(self) -> Hints:
        """Those with which the device's programs are to be built."""
        return Choices.among(self.options).hints | (Hints.ITEMS if self.outputs.get("trace_items") else 0)

    def recording(self) -> dict[str, Any]:
        """More arguments of `Device`."""
        cycles = self.outputs.get("trace_cycles")
        paths = {name: self.path(name) for name in ("profile", "trace")}
        return paths | {
            "trace_cycles": cycles and range(*cycles),
            **{name: self.outputs.get(name) for name in ("trace_warps", "trace_kernel", "trace_items")},
            "energy": self.outputs.get("energy"),
        }

    def next_recording(self) -> dict[str, Any]:
        """The same, for a device that is being opened: the second of a process gets `NAME.2.html`."""
        recording = self.recording()
        for name in "profile", "trace":
            if path := recording[name]:
                _uses[path] += 1
                stem, suffix = os.path.splitext(path)
                recording[name] = path if _uses[path] == 1 else f"{stem}.{_uses[path]}{suffix}"
        return recording

    def path(self, output: str) -> str | None:
        if (path := self.outputs.get(output)) is None:
            return None
        directory, name = os.path.split(path)
        return os.path.join(directory, name.replace("%p", str(self.process)))

    def check(self) -> None:
        """Raises what `Device` would for bad options, without opening one."""
        options = self.options
        check_choices(options["backend"], Options(**memory_options(options)), Choices.among(options))
        cycle_limit(options["max_cycles"])
        Recording(**self.recording()).check(options["backend"], self.config)

    def environment(self) -> dict[str, str]:
        defaults = asdict(Config())
        changes = self.config and dict(sorted(asdict(self.config).items() - defaults.items()))
        settings = {"config": changes, "options": self.options, "outputs": self.outputs}
        return {_PYTHON: sys.executable, DEVICE_VARIABLE: json.dumps(settings)}

    @classmethod
    def from_environment(cls, process: int) -> "Settings":
        try:
            settings = json.loads(os.environ[DEVICE_VARIABLE])
            changes = settings["config"]
            config = None if changes is None else Config().replace(**changes)
            return cls(config, dict(settings["options"]), dict(settings["outputs"]), process)
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f'{DEVICE_VARIABLE} is missing or damaged; run: eval "$(vortex-hdl env)"'
            ) from None

    @classmethod
    def of_this_process(cls) -> "Settings":
        """Empty where `env` has not been used."""
        return cls.from_environment(os.getpid()) if os.environ.get(DEVICE_VARIABLE) else cls(None, {}, {})
