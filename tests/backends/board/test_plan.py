"""Which addresses get RAM, at the sizes that real boards have."""

from types import SimpleNamespace

import pytest

from vortex_hdl import Config
from vortex_hdl.backends.board.plan import MemoryPlan
from vortex_hdl.backends.board.ram import MappedRam
from vortex_hdl.backends.interface import Launch
from vortex_hdl.backends.stacks import StackLayout
from vortex_hdl.isa.memory_map import EXIT_CODE_ADDRESS, STACK_TOP, STARTUP_ADDRESS, USER_BASE


class Planned:
    """A board with a program of 20 KiB, whose RAM reads as ones."""

    def __init__(self, config, size):
        link = SimpleNamespace(run=lambda commands: b"\xff" * 4 * sum(item.reply_words for item in commands))
        self.ram = MappedRam(link, size)
        self.plan = MemoryPlan(config, self.ram, size)
        self.plan.claim(STARTUP_ADDRESS, 20 << 10)
        self.ram.map(STARTUP_ADDRESS, 20 << 10)

    def has(self, address):
        return self.ram.read(address, 1) == b"\xff"


@pytest.mark.parametrize(("size", "least_heap"), [(32 << 20, 28 << 20), (384 << 10, 160 << 10)])
def test_the_heap_is_still_there_after_many_runs(size, least_heap):
    board = Planned(Config.preset("ulx3s"), size)
    for _ in range(40):
        board.plan.prepare(Launch())
    assert board.plan.heap_bytes >= least_heap
    board.ram.map(USER_BASE, board.plan.heap_bytes)
    customary = EXIT_CODE_ADDRESS, STACK_TOP - 4, STARTUP_ADDRESS + (24 << 10), 0x6FFF_E000, 0x1000_0000
    assert all(map(board.has, customary)) and not board.has(0x4000_0000)


def test_on_a_small_ram_every_thread_of_every_core_gets_the_top_of_its_stack():
    config = Config(cores=2, warps=4, threads=4)
    board, layout = Planned(config, 384 << 10), StackLayout.of(config, Launch())
    board.plan.prepare(Launch())
    for top in range(STACK_TOP, STACK_TOP - 32 * 8192, -8192):
        assert board.has(layout.physical(top - 4)) and board.has(layout.physical(top - 3072))
        assert not board.has(layout.physical(top - 4096))
