"""What happens before and after main."""

import pytest

from tests.firmware.running import INPUT, PROGRAMS, loaded, read_array, run_cleanly, words
from tests.support import MULTICORE, TINY, VORTEX
from vortex_hdl import HardwareFault
from vortex_hdl.compiler.cc import compile_program
from vortex_hdl.compiler.images import CONVERTERS, elf_to_vxbin
from vortex_hdl.isa import memory_map
from vortex_hdl.isa.control import Cause
from vortex_hdl.runtime.loaders import parse_elf

RETURN, EXIT, ASSERT, RECURSE = range(4)


@pytest.mark.parametrize(
    ("config", "scratch_bytes"),
    [(VORTEX, 3), (MULTICORE, 3), (MULTICORE, 1501)],
    ids=["one", "four", "large"],
)
def test_each_run_constructs_and_destroys_once_and_has_fresh_thread_local_variables(config, scratch_bytes):
    with loaded("lifetime.cpp", config, defines=[f"SCRATCH_BYTES={scratch_bytes}"]) as device:
        for earlier in range(2):
            assert (
                run_cleanly(device).console == f"first\nsecond\ndestroyed after {config.cores} cores\nlast\n"
            )
            expected = [[18 + n, 1, 42, earlier] for n in range(16)]
            assert read_array(device, 64).reshape(-1, 4).tolist() == expected


@pytest.mark.parametrize("suffix", [".elf", *CONVERTERS])
def test_zeroed_variables_are_cleared_by_loading_and_not_by_starting(tmp_path, suffix):
    elf, path = compile_program([PROGRAMS / "filled_by_host.c"]), tmp_path / f"program{suffix}"
    path.write_bytes(CONVERTERS.get(suffix, bytes)(elf))
    with loaded(path, TINY) as device:
        device.write(parse_elf(elf, "it").symbols["input"], words(1, 2, 3, 4))
        assert [device.run().exit_code for _ in range(2)] == [1010, 2010]
        device.load(path)
        assert device.run().exit_code == 1000


def end(ending, value=0, source="endings.c"):
    with loaded(source) as device:
        device.write(INPUT, words(ending, value))
        return device.run()


@pytest.mark.parametrize("ending", [RETURN, EXIT], ids=["return", "exit"])
@pytest.mark.parametrize("status", [0, 3, 256])
def test_the_exit_code_reaches_the_host(ending, status):
    result = end(ending, status)
    assert (result.exit_code, list(result.warnings)) == (status, [])


def test_a_failed_assertion_names_its_place():
    result = end(ASSERT)
    assert result.console.endswith("endings.c:20: kernel: assertion `input->ending != ASSERT' failed\n")
    assert result.exit_code == 134


def test_a_thread_may_use_nearly_all_of_its_stack():
    assert end(RECURSE, 6).exit_code == 0


def test_a_stack_overrun_names_the_thread_and_the_line():
    with pytest.raises(HardwareFault) as caught:
        end(RECURSE, 8)
    fault = caught.value
    assert (fault.cause, fault.warp, fault.lane) == (Cause.STACK_OVERRUN, 1, 1)
    assert (fault.function, fault.line) == ("recurse", 10)


def test_a_flat_image_keeps_the_stack_check(tmp_path):
    image = tmp_path / "kernel.vxbin"
    image.write_bytes(elf_to_vxbin(compile_program([PROGRAMS / "endings.c"])))
    assert end(RETURN, 5, image).exit_code == 5
    with pytest.raises(HardwareFault) as caught:
        end(RECURSE, 8, image)
    assert caught.value.cause is Cause.STACK_OVERRUN


def test_a_program_with_its_own_start_dumps_counters_without_a_stack():
    with loaded("own_start.S", MULTICORE) as device:
        device.write(memory_map.COUNTER_DUMP_BASE, b"\xff" * 1024)
        result = device.run()
        counters = read_array(device, 128, "u8", memory_map.COUNTER_DUMP_BASE).reshape(4, 32)
    assert result.exit_code == 7
    assert all(0 < cycles < result.cycles and 0 < retired < 20 for cycles, _, retired in counters[:, :3])
    assert not counters[:, 3:].any()
