"""The GPU's two simulators: the native one, and cocotb's."""

from pathlib import Path

from ...config import Config
from ...files import bundled
from ..dram.part import cxx_struct
from .protocol import cxx_header
from .verilate import Recipe, build_simulator
from .verilog import TOP, shape_of, verilog_file


def native_simulator(config: Config, *, waves: bool = False) -> Path:
    return _build(native_recipe(waves=waves), config)


def native_recipe(*, waves: bool = False) -> Recipe:
    harness = bundled("sim") / "native"
    design = harness / "design.cpp"
    return Recipe(
        top=TOP, prefix=f"V{TOP}", sources=[design], waves=waves,
        headers={"protocol.h": cxx_header(), "dram_part.h": cxx_struct()},
        shared_sources=sorted(set(harness.glob("*.cpp")) - {design}),
        included=sorted((bundled("sim") / "dram").glob("*.h")),
    )  # fmt: skip


def cocotb_simulator(config: Config, *, waves: bool = False) -> Path:
    return _build(cocotb_recipe(TOP, waves=waves), config)


def cocotb_recipe(top: str, *, waves: bool = False) -> Recipe:
    """Makes only the ports of `top` visible to cocotb. With every signal, a build takes ten times as long."""
    from cocotb_tools.config import libs_dir, share_dir

    visible = f'`verilator_config\npublic_flat_rw -module "{top}" -port "*"\n'
    search = f"-L{libs_dir}", "-Xlinker", "-rpath", "-Xlinker", str(libs_dir)
    return Recipe(
        top=top, prefix="Vtop", sources=[share_dir / "lib" / "verilator" / "verilator.cpp"], vpi=True,
        waves=waves, control_files={"ports.vlt": visible}, link_flags=[*search, "-lcocotbvpi_verilator"],
    )  # fmt: skip


def _build(recipe: Recipe, config: Config) -> Path:
    return build_simulator(recipe, verilog_file(config).read_text(), f"a {shape_of(config)} GPU")
