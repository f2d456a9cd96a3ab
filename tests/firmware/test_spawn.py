"""vx_spawn_threads."""

import itertools
import math
import struct
from collections import Counter

import numpy as np
import pytest

from tests.firmware.running import INPUT, OUTPUT, loaded, read_array, run, run_cleanly, words
from tests.support import DEFAULT, MULTICORE, ROOT, TINY, VORTEX
from vortex_hdl import Config

RECORD_WORDS = 10
GUARDS = 40


@pytest.fixture(scope="module", params=[VORTEX, MULTICORE], ids=["one core", "four cores"])
def device(request):
    with loaded("grid.c", request.param) as device:
        yield device


def launch(device, grid, block, *, dimension=None, explicit=False):
    """Sizes beyond `dimension` are rubbish, which the launch must not read."""
    grid_words, block_words = ([*sizes, 77, 77, 77][:3] for sizes in (grid, block or ()))
    dimension = len(grid) if dimension is None else dimension
    device.write(INPUT, words(dimension, *grid_words, *block_words, block is None, explicit))
    return device.run(argument=INPUT)


def positions(sizes):
    x, y, z = [*sizes, 1, 1, 1][:3]
    return [position[::-1] for position in itertools.product(range(z), range(y), range(x))]


@pytest.mark.parametrize("explicit", [False, True], ids=["automatic", "explicit"])
@pytest.mark.parametrize(
    ("grid", "block"),
    [
        ((1,), None), ((3,), None), ((16,), None), ((17,), (1,)), ((63,), None), ((66,), None), ((67,), None),
        ((5, 3), None), ((3, 2, 5), None), ((1, 1, 7), None), ((0,), None), ((4, 0), (2, 2)),
        ((1,), (2,)), ((7,), (3,)), ((11,), (4,)), ((3, 3), (2, 2)), ((2, 1, 3), (1, 3, 1)),
        ((5,), (6,)), ((3,), (9,)), ((2, 2, 2), (2, 2, 4)),
    ],
    ids=str,
)  # fmt: skip
def test_each_thread_runs_once_with_its_indices(device, grid, block, explicit):
    config, block_size = device.config, math.prod(block or ())
    count = math.prod(grid) * block_size
    device.write(OUTPUT, bytes(4 * RECORD_WORDS * (count + GUARDS)))
    result = launch(device, grid, block, explicit=explicit)
    records = read_array(device, RECORD_WORDS * (count + GUARDS)).reshape(-1, RECORD_WORDS)
    if block_size > config.warps * config.threads:
        assert (result.exit_code, records.any()) == (-1, False)
        assert "a block of more threads than a core has" in result.console
        return

    assert (result.exit_code, list(result.warnings), records[count:].any()) == (0, [], False)
    expected = [[1, *outer, *inner] for outer in positions(grid) for inner in positions(block or ())]
    assert records[:count, :7].tolist() == expected

    warps = -(-block_size // config.threads)
    slots = config.warps * config.threads if block_size == 1 else config.warps // warps
    cores = records[:count:block_size, 7].tolist()
    shares = Counter(cores)
    assert cores == sorted(cores)
    assert sorted(shares) == [*range(min(config.cores, -(-len(cores) // slots)))]
    assert max(shares.values(), default=0) - min(shares.values(), default=0) <= 1
    places = [index - cores.index(core) for index, core in enumerate(cores)]
    places = places if block_size == 1 else [*range(block_size)] * len(cores)
    assert records[:count, 8:].tolist() == [[place % config.threads, warps] for place in places]


@pytest.mark.parametrize(
    ("grid", "block", "dimension", "message"),
    [
        ((4,), None, 0, "1 to 3 dimensions"),
        ((4, 1, 1), None, 4, "1 to 3 dimensions"),
        ((1 << 16, 1 << 16), None, 2, "2^32 blocks or more"),
        ((1, 1, 1), (1 << 31, 1 << 31, 4), 3, "more threads than a core has"),
    ],
)
def test_a_bad_launch_prints_its_reason(device, grid, block, dimension, message):
    result = launch(device, grid, block, dimension=dimension)
    assert result.exit_code == -1
    assert message in result.console


@pytest.mark.parametrize(
    ("config", "block_size", "live"),
    [(VORTEX, 16, 16), (VORTEX, 7, 7), (VORTEX, 8, 6), (VORTEX, 3, 3), (VORTEX, 1, 1), (MULTICORE, 4, 3)],
)
def test_blocks_share_local_memory_and_meet_at_barriers(config, block_size, live):
    """Threads from `live` on return before the first barrier."""
    blocks = 19
    source = np.random.default_rng(1).normal(1, 1, (blocks, block_size)).astype(np.float32)
    expected = np.zeros_like(source)
    expected[:, :live] = np.roll(np.maximum(source[:, :live][:, ::-1], 0), -1, axis=1)
    with loaded("tiles.cpp", config) as device:
        device.write(INPUT, struct.pack("<3I4x2Q", blocks, block_size, live, INPUT + 64, OUTPUT))
        device.write(INPUT + 64, source)
        run_cleanly(device, argument=INPUT)
        np.testing.assert_array_equal(read_array(device, source.size, np.float32), expected.ravel())


@pytest.mark.parametrize("config", [TINY, DEFAULT, MULTICORE], ids=["tiny", "default", "four cores"])
def test_the_vecadd_example_runs_on_any_shape(config):
    result = run(ROOT / "examples" / "vecadd.c", config)
    assert result.console == "vecadd: 1000 of 1000 sums are right; the last is 999 + 499.5 = 1498.5\n"
    assert result.exit_code == 0


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 32), (1, 64, 1), (32, 2, 2), (2, 32, 32)], ids=str)
def test_the_same_program_fits_the_extreme_shapes_of_the_model(shape):
    config = Config(**dict(zip(("cores", "warps", "threads"), shape, strict=True)))
    result = run(ROOT / "examples" / "vecadd.c", config, backend="model")
    assert result.console.startswith("vecadd: 1000 of 1000 ")


@pytest.mark.parametrize("tile_words", [512, 768, 1 << 16], ids=["both fit", "one fits", "none fits"])
def test_blocks_that_ask_for_more_local_memory_than_a_core_has_stay_apart(tile_words):
    with loaded("local_tiles.c", MULTICORE, defines=[f"TILE_WORDS={tile_words}"]) as device:
        run_cleanly(device)
        assert read_array(device, 8).tolist() == [16 * block for block in range(8)]


def test_blocks_that_ask_for_far_too_much_local_memory_are_refused():
    with loaded("local_tiles.c", MULTICORE, defines=["TILE_WORDS=(1<<22)"]) as device:
        result = device.run()
    assert result.exit_code == 134 and "__local_mem for more than 15 MiB" in result.console
