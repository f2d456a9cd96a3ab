from hypothesis import given
from hypothesis import strategies as st

from vortex_hdl import Config
from vortex_hdl.backends.interface import Launch
from vortex_hdl.backends.stacks import LogicalMemory, StackLayout
from vortex_hdl.model.memory import Memory

LAYOUT = StackLayout(bottom=0x1000, top=0x1800, stacks=4, stride=256)
OTHER = StackLayout(bottom=0x1400, top=0x1C00, stacks=4, stride=512)
ADDRESSES = st.integers(0xF00, 0x1D00)
WRITES = st.lists(st.tuples(ADDRESSES, st.binary(max_size=8), st.integers(1, 200)), max_size=4)


def test_the_same_word_of_each_stack_lies_side_by_side():
    assert [LAYOUT.physical(0x1000 + 256 * stack + 9) for stack in range(5)] == [
        0x1021,
        0x1025,
        0x1029,
        0x102D,
        0x1421,
    ]


def test_the_permutation_keeps_to_the_region_and_has_an_inverse():
    addresses = range(0xFF0, 0x1810)
    assert sorted(map(LAYOUT.physical, addresses)) == list(addresses)
    assert [LAYOUT.logical(LAYOUT.physical(address)) for address in addresses] == list(addresses)
    assert (LAYOUT.physical(0xFFC), LAYOUT.physical(0x1804)) == (0xFFC, 0x1804)


def test_without_interleaving_no_address_moves():
    assert StackLayout.of(Config(stack_interleaving=False), Launch()).physical(0xFFFE_FFF0) == 0xFFFE_FFF0


@given(WRITES, ADDRESSES, st.integers(0, 1500))
def test_ranges_move_as_their_bytes_would(writes, address, size):
    physical, plain = Memory(), Memory()
    memory = LogicalMemory(LAYOUT, physical.read, physical.write)
    for start, pattern, repeats in writes:
        memory.write(start, pattern * repeats)
        plain.write(start, pattern * repeats)
    expected = plain.read(address, size)
    assert memory.read(address, size) == expected
    assert bytes(physical.load(LAYOUT.physical(address + byte), 1) for byte in range(size)) == expected


@given(WRITES)
def test_what_the_host_wrote_for_a_run_survives_that_runs_layout(writes):
    physical, plain = Memory(), Memory()
    memory = LogicalMemory(LAYOUT, physical.read, physical.write)
    for start, pattern, repeats in writes:
        memory.write(start, pattern * repeats)
        plain.write(start, pattern * repeats)
    memory.begin_run(OTHER)
    for start, pattern, repeats in writes:
        assert memory.read(start, len(pattern) * repeats) == plain.read(start, len(pattern) * repeats)
