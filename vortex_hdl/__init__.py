"""An open RISC-V SIMT GPU. The names in `__all__` are the public interface; submodules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .config import Config
from .errors import (
    CheckError,
    CompileError,
    InputError,
    Mismatch,
    OutOfBounds,
    SanitizerError,
    ToolError,
    VortexError,
)
from .isa.control import Cause, Wait
from .runtime.result import CycleLimit, Deadlock, HardwareFault, Result, RunError, StrayStore
from .version import __version__ as __version__

if TYPE_CHECKING:
    from .rtl.gpu import Gpu
    from .rtl.lib.ram import RamStyle
    from .runtime.device import Device

__all__ = [
    "Cause", "CheckError", "CompileError", "Config", "CycleLimit", "Deadlock", "Device", "Gpu",
    "HardwareFault", "InputError", "Mismatch", "OutOfBounds", "RamStyle", "Result", "RunError",
    "SanitizerError", "StrayStore", "ToolError", "VortexError", "Wait",
]  # fmt: skip

# Importing Amaranth takes longer than a short cached run, so these load on first use.
_LAZY = {"Gpu": ".rtl.gpu", "RamStyle": ".rtl.lib.ram", "Device": ".runtime.device"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)
