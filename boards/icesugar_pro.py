"""Muse Lab's iCESugar-Pro, with an ECP5-25F and 32 MiB of SDRAM. The link is its iCELink USB port."""

from amaranth_boards.icesugar_pro import ICESugarProPlatform

from vortex_hdl import Config
from vortex_hdl.fpga import Board, Sdram

board = Board(
    platform=ICESugarProPlatform,
    config=Config.preset("tiny").replace(
        warps=4, icache_bytes=4096, dcache_bytes=4096, local_memory_bytes=8192
    ),
    clock_mhz=50,
    memory=Sdram(),
    baud=115_200,
    programmer=("--cable", "cmsisdap", "--vid", "0x1d50", "--pid", "0x602b"),
)
