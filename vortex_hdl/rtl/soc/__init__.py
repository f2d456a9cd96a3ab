"""What a host sees of the GPU: control registers and buses."""
