"""The DRAM that a simulator may have behind the GPU: its descriptions. The timing itself is in `sim/dram`."""
