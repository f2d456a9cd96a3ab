import numpy as np
import pytest

from tests.runtime.launch.sources import FAULTS, GROUPS, PRINTING
from tests.support import DEFAULT
from vortex_hdl import Cause, CycleLimit, Device, HardwareFault
from vortex_hdl.errors import OutOfBounds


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


@pytest.fixture(scope="module")
def checked():
    with Device(DEFAULT, check=True) as device:
        yield device


def test_the_checker_names_the_buffer_that_was_overrun(checked):
    checked.launch(FAULTS, "store", 8, None, np.zeros(32, np.int32), 31)
    with pytest.raises(OutOfBounds, match=r"argument 0 \(x\)"):
        checked.launch(FAULTS, "store", 8, None, np.zeros(32, np.int32), 32)


def test_the_checker_knows_each_group_s_local_memory(checked):
    checked.launch(FAULTS, "store_local", 12, 4, 16, 3)
    with pytest.raises(OutOfBounds, match=r"argument 0 \(scratch\)"):
        checked.launch(FAULTS, "store_local", 12, 4, 16, 4)


def test_the_checker_accepts_contexts_and_printf(checked):
    x = np.arange(200, dtype=np.int32)
    checked.launch(GROUPS, "share_scalar", 200, 100, x)
    assert x.tolist() == [0] * 100 + [100] * 100
    assert checked.launch(PRINTING, "lines", 1, 1, options="-w").console == "item 0 of 1 says even\n"
