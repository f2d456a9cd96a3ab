"""Adds the GPU to a LiteX SoC. The names in `__all__` are public, and `docs/litex.md` describes them."""

from importlib.util import find_spec

from ..errors import ToolError

if not all(map(find_spec, ("litex", "litex_boards", "litedram", "liteeth", "migen"))):
    raise ToolError("LiteX is not installed; install vortex-hdl with its extra, as in pip install '.[litex]'")

from .integration import add_gpu

__all__ = ["add_gpu"]
