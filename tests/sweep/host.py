"""A host program whose kernel is in a file that its command does not name."""

import numpy as np

from vortex_hdl import Device

with Device() as device:
    device.launch("kernel.cl", "fill", 4, None, np.zeros(4, np.int32))
