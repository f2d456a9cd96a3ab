"""What surrounds the GPU on an FPGA board: its RAM, and the serial link to a host."""
