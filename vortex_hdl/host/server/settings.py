"""How `vortex-hdl env` tells a server, through the host's environment, which GPU to be."""

import json
import os
import sys
from dataclasses import asdict
from typing import Any, NamedTuple

from ...backends.options import Options
from ...config import Config
from ...errors import InputError
from ...observe.settings import Recording
from ...runtime.backend_choice import check_choices
from ...runtime.device import cycle_limit

#: The host libraries start the server with this interpreter.
_PYTHON = "VORTEX_HDL_PYTHON"
_DEVICE = "VORTEX_HDL_DEVICE"


class Settings(NamedTuple):
    #: None leaves it to the backend: a board knows its own.
    config: Config | None
    #: The other arguments of `Device`.
    options: dict[str, Any]
    #: The fields of `Recording`, with a range as its two ends, and the path of `stats`.
    outputs: dict[str, Any]

    def recording(self) -> dict[str, Any]:
        """More arguments of `Device`."""
        cycles = self.outputs.get("trace_cycles")
        paths = {name: self.path(name) for name in ("profile", "trace")}
        return paths | {
            "trace_cycles": cycles and range(*cycles),
            "trace_warps": self.outputs.get("trace_warps"),
        }

    def path(self, output: str) -> str | None:
        """In a file's name, %p stands for the host program's process id."""
        if (path := self.outputs.get(output)) is None:
            return None
        directory, name = os.path.split(path)
        return os.path.join(directory, name.replace("%p", str(os.getppid())))

    def check(self) -> None:
        """Raises what `Device` would for bad options, without opening one."""
        options = self.options
        memory = Options(
            memory_latency=options["memory_latency"], memory_bandwidth=options["memory_bandwidth"]
        )
        check_choices(options["backend"], memory, options["check"], options["port"])
        cycle_limit(options["max_cycles"])
        Recording(**self.recording()).check(options["backend"], self.config)

    def environment(self) -> dict[str, str]:
        defaults = asdict(Config())
        changes = self.config and dict(sorted(asdict(self.config).items() - defaults.items()))
        settings = {"config": changes, "options": self.options, "outputs": self.outputs}
        return {_PYTHON: sys.executable, _DEVICE: json.dumps(settings)}

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            settings = json.loads(os.environ[_DEVICE])
            changes = settings["config"]
            config = None if changes is None else Config().replace(**changes)
            return cls(config, dict(settings["options"]), dict(settings.get("outputs", {})))
        except (KeyError, TypeError, ValueError):
            raise InputError(f'{_DEVICE} is missing or damaged; run: eval "$(vortex-hdl env)"') from None
