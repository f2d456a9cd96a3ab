"""`python -m vortex_hdl` is the `vortex-hdl` command."""

from .cli import script

script()
