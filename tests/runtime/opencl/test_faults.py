import numpy as np
import pytest

from tests.runtime.opencl.sources import FAULTS
from vortex_hdl import Cause, CycleLimit, HardwareFault


def test_a_fault_names_the_kernel_and_line_and_leaves_the_device_usable(device):
    with pytest.raises(HardwareFault) as caught:
        device.launch(FAULTS, "store", 8, None, None, 1)
    fault = caught.value
    assert (fault.cause, fault.lane, fault.address) == (Cause.NULL_ACCESS, 3, 4)
    assert (fault.function, fault.file, fault.line) == ("store", "faults.cl", 3)
    x = np.zeros(2, np.int32)
    device.launch(FAULTS, "store", 8, None, x, 1)
    assert x.tolist() == [0, 1]


def test_an_overrun_of_the_stack_is_a_fault(device):
    with pytest.raises(HardwareFault) as caught:
        device.launch(FAULTS, "overflow", 1, None, np.zeros(1, np.int32))
    assert (caught.value.cause, caught.value.function) == (Cause.STACK_OVERRUN, "descend")


def test_an_endless_kernel_meets_the_cycle_limit_and_changes_no_array(device):
    x = np.zeros(1, np.int32)
    with pytest.raises(CycleLimit, match="in forever at faults"):
        device.launch(FAULTS, "forever", 1, None, x, max_cycles=2000)
    assert x[0] == 0
