"""The Verilog that a LiteX SoC instantiates, cached by what it is made from."""

from pathlib import Path

from ..backends.simulator.verilog import design_digest, shape_of
from ..config import Config
from ..files import PACKAGE
from ..rtl.bus.litex import LitexGpu
from ..rtl.bus.sharing import MainRam
from ..rtl.gpu import Gpu
from ..rtl.lib.ram import RamStyle
from ..rtl.verilog import to_verilog
from ..tools.cache import cached, digest, digest_sources
from ..tools.progress import progress


def verilog_file(name: str, config: Config, ram: MainRam, clock_hz: float, style: RamStyle) -> Path:
    def generate(directory: Path) -> None:
        with progress(f"Generating the Verilog of a {shape_of(config)} GPU for LiteX"):
            core = LitexGpu(Gpu(config), config, ram, clock_hz=clock_hz)
            (directory / f"{name}.v").write_text(to_verilog(core, name, style))

    sources = design_digest(config), digest_sources(PACKAGE / "rtl")
    key = digest(*sources, repr((name, ram, clock_hz, style)))
    return cached("verilog", f"litex-{shape_of(config)}-{key}", generate) / f"{name}.v"
