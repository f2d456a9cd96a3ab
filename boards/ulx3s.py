"""Radiona's ULX3S with an ECP5-85F and 32 MiB of SDRAM. The link is its USB port US1."""

from amaranth_boards.ulx3s import ULX3S_85F_Platform

from vortex_hdl import Config
from vortex_hdl.fpga import Board, Sdram

# The lanes lie in two tiers of four, each with its multipliers above its registers. The data cache and the
# local memory lie along the bottom, which leaves the middle to the logic that they all wait for.
floorplan = {}
for lane in range(8):
    tier, column = divmod(lane, 4)
    floorplan[rf"(fpu\.lane|multiplier){lane}\."] = 20 + 28 * column, 10 + 24 * tier
    floorplan[rf"operands\.lane{lane}\."] = 26 + 25 * column, 22 + 24 * tier
    floorplan[rf"(lines\.words|local\.bank){lane}\."] = 68 + 5 * lane, 82
floorplan[r"cache\.(tags\.way|lines\.errors)"] = 59, 82

board = Board(
    platform=ULX3S_85F_Platform,
    config=Config.preset("ulx3s"),
    clock_mhz=65,
    stock_config=Config.preset("ulx3s").replace(issue_width=1),
    stock_clock_mhz=50,
    memory=Sdram(),
    baud=3_000_000,
    # The ESP32 would start its boot loader if its GPIO 0 were low. That is L2, or F1 from revision 3.1.6.
    # The other of the two is its enable, or from 3.1.6 its GPIO 22, and either may be high.
    high_pins=("L2", "F1"),
    programmer=("--board", "ulx3s"),
    floorplan=floorplan,
)
