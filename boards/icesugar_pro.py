"""Muse Lab's iCESugar-Pro, with an ECP5-25F and 32 MiB of SDRAM. The link is its iCELink USB port."""

from amaranth_boards.icesugar_pro import ICESugarProPlatform

from vortex_hdl import Config
from vortex_hdl.fpga import Board, Sdram

board = Board(
    platform=ICESugarProPlatform,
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
    ),
    clock_mhz=65,
    memory=Sdram(),
    baud=115_200,
    programmer=("--cable", "cmsisdap", "--vid", "0x1d50", "--pid", "0x602b"),
)
