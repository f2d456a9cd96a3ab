"""Random programs on the RTL, in lock-step with the model."""

import os
import re
from itertools import count

import pytest

from tests.support import DEFAULT, MATRIX, MULTICORE, SHARING, TINY, VORTEX, WIDE
from vortex_hdl.isa.instructions import AluOp, lookup
from vortex_hdl.isa.memory_map import STARTUP_ADDRESS
from vortex_hdl.model.memory import Memory

from .generator import pack
from .search import Failure, check_seed, parse_shape, shape_name

SOAK_SHAPES = [
    *map(shape_name, (TINY, VORTEX, DEFAULT, WIDE, MULTICORE)),
    "simple",
    "ulx3s",
    "vortex,issue_width=1",
    "simple,issue_width=2",
    "tiny,warps=1,issue_width=2",
    "tiny,cores=2,warps=16,issue_width=2,icache_bytes=256,counters=false,stack_check=false",
    "tiny,warps=1,threads=1",
    "tiny,warps=1,threads=32",
    "tiny,warps=64,threads=1",
    "tiny,warps=16,threads=4,bus_bytes=4,dcache_ways=1,icache_bytes=256,miss_queue_depth=2",
    "vortex,cores=2,threads=8,memory_banks=2,bus_bytes=16,dcache_bytes=2048,dcache_ways=8",
    "tiny,cores=4,l2_bytes=2048,l2_ways=2,divider_bits_per_cycle=3",
    "default,warps=4,threads=32,instruction_buffer_depth=16,load_store_queue_depth=32,issue_burst=16",
    "tiny,threads=4,fpu_lanes=2,divider_lanes=2,divider_bits_per_cycle=1,divider_early_exit=false",
    "vortex,threads=8,fpu_lanes=2,divider_lanes=1",
    "default,matrix_unit=true",
    # The FPU is the slower of the two here, and the quicker in the next.
    "tiny,warps=4,threads=8,fpu_lanes=1,divider_lanes=1,matrix_unit=true",
    "tiny,warps=4,threads=4,issue_width=2,fpu_lanes=2,matrix_unit=true",
]
SOAK_THREAD_INSTRUCTIONS = int(os.environ.get("VORTEX_HDL_SOAK_INSTRUCTIONS", 1_000_000_000))


@pytest.mark.parametrize("config", [TINY, VORTEX, DEFAULT, WIDE, MULTICORE, SHARING, MATRIX], ids=shape_name)
@pytest.mark.parametrize("first_seed", [0, 10])
def test_random_programs_agree_with_the_model(config, first_seed):
    assert sum(check_seed(seed, config) for seed in range(first_seed, first_seed + 10)) > 10_000


@pytest.fixture
def wrong_model(monkeypatch):
    """A model that takes each `sra` for an `srl`."""
    write = Memory.write

    def logical(word):
        return word & ~(1 << 30) if (row := lookup(word)) and row.operation is AluOp.SRA else word

    def write_wrongly(memory, address, data):
        write(
            memory,
            address,
            pack([*map(logical, memoryview(data).cast("I"))]) if address == STARTUP_ADDRESS else data,
        )

    monkeypatch.setattr(Memory, "write", write_wrongly)


def test_a_planted_fault_is_found_shrunk_and_given_a_command(wrong_model):
    with pytest.raises(Failure) as caught:
        for seed in range(20):
            check_seed(seed, TINY, size=30, rounds=1, shrink_seconds=120)
    text = str(caught.value)
    assert re.search(r"> 0x\w+  \w+  srli? ", text)
    assert len(re.findall(r"^0x", text, re.MULTILINE)) < 80
    assert text.endswith(f"python -m tests.random --shape tiny --seed {seed} --size 30 --rounds 1")


@pytest.mark.soak
@pytest.mark.parametrize("shape", SOAK_SHAPES)
def test_a_billion_thread_instructions_agree_with_the_model(shape):
    # A warp instruction costs about the same on any shape, so the shares go by width.
    config, widths = parse_shape(shape), [parse_shape(name).threads for name in SOAK_SHAPES]
    share, compared = SOAK_THREAD_INSTRUCTIONS * config.threads / sum(widths), 0
    for seed in count(1000 + 100_000 * SOAK_SHAPES.index(shape)):
        compared += check_seed(seed, config, size=200, rounds=8)
        if compared >= share:
            break
    print(f"{shape}: {compared:,} thread instructions")
