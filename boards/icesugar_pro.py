"""Muse Lab's iCESugar-Pro, with an ECP5-25F and 32 MiB of SDRAM. The link is its iCELink USB port."""

from amaranth.build import Attrs
from amaranth_boards.icesugar_pro import ICESugarProPlatform
from amaranth_boards.resources import RGBLEDResource

from vortex_hdl import Config
from vortex_hdl.fpga import Board, Sdram


class Platform(ICESugarProPlatform):
    """With the LED's pins as on the maker's schematic. amaranth-boards has its colours in another order."""

    resources = (
        *(resource for resource in ICESugarProPlatform.resources if resource.name != "rgb_led"),
        RGBLEDResource(0, r="B11", g="A11", b="A12", attrs=Attrs(IO_TYPE="LVCMOS33")),
    )


board = Board(
    platform=Platform,
    config=Config.preset("tiny").replace(
        threads=4,
        fpu_lanes=2,
        divider_lanes=1,
        icache_bytes=2048,
        dcache_bytes=2048,
        prefetch_distance=0,
        divider_bits_per_cycle=1,
        divider_early_exit=False,
        memory_banks=1,
        store_merging=False,
    ),
    clock_mhz=65,
    stock_clock_mhz=50,
    memory=Sdram(),
    baud=115_200,
    programmer=("--cable", "cmsisdap", "--vid", "0x1d50", "--pid", "0x602b"),
)
