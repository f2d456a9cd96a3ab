from amaranth_boards.ulx3s import ULX3S_45F_Platform

from vortex_hdl import Config
from vortex_hdl.fpga import Area, Board, Sdram

board = Board(
    platform=ULX3S_45F_Platform,
    config=Config.preset("tiny").replace(threads=4, fpu_lanes=2, divider_lanes=1),
    clock_mhz=50,
    memory=Sdram(row_bits=13, column_bits=9, cas_latency=2),
    baud=115_200,
    high_pins=("L2",),
    programmer=("--board", "ulx3s"),
    capacity=Area(43848, 43848, 108, 72),
)
