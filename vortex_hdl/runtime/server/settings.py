"""How `vortex-hdl env` tells a server, through the host's environment, which GPU to be."""

import json
import os
import sys
from dataclasses import asdict
from typing import Any, NamedTuple

from ...config import Config
from ...errors import InputError
from ..backends import check_choices
from ..device import cycle_limit
from ..options import Options

#: The host libraries start the server with this interpreter.
_PYTHON = "VORTEX_HDL_PYTHON"
_DEVICE = "VORTEX_HDL_DEVICE"


class Settings(NamedTuple):
    #: None leaves it to the backend: a board knows its own.
    config: Config | None
    #: The other arguments of `Device`.
    options: dict[str, Any]

    def check(self) -> None:
        """Raises what `Device` would for bad options, without opening one."""
        options = self.options
        memory = Options(
            memory_latency=options["memory_latency"], memory_bandwidth=options["memory_bandwidth"]
        )
        check_choices(options["backend"], memory, options["check"], options["port"])
        cycle_limit(options["max_cycles"])

    def environment(self) -> dict[str, str]:
        defaults = asdict(Config())
        changes = self.config and dict(sorted(asdict(self.config).items() - defaults.items()))
        return {_PYTHON: sys.executable, _DEVICE: json.dumps({"config": changes, "options": self.options})}

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            settings = json.loads(os.environ[_DEVICE])
            changes = settings["config"]
            return cls(None if changes is None else Config().replace(**changes), dict(settings["options"]))
        except (KeyError, TypeError, ValueError):
            raise InputError(f'{_DEVICE} is missing or damaged; run: eval "$(vortex-hdl env)"') from None
