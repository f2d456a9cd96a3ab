"""How a bus slave reaches the registers of a `Peripheral`."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .registers import CONTROL_ADDRESS_BITS

#: The slave holds `valid` and the rest until the cycle of `done`, in which `read_data` is good.
RegisterPort = wiring.Signature({
    "valid": Out(1), "write": Out(1), "address": Out(CONTROL_ADDRESS_BITS), "write_data": Out(32),
    "done": In(1), "read_data": In(32),
})  # fmt: skip
