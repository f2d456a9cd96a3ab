"""The GPU as a block of someone else's SoC, on AXI4 or Wishbone."""
