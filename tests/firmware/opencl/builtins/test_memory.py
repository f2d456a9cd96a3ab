"""vload and vstore touch exactly the elements that they should, in every address space."""

from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).with_name("memory.cl").read_text()
ITEMS = 4


@pytest.mark.parametrize(
    ("name", "kind", "width"),
    [
        ("char3", np.int8, 3), ("uchar16", np.uint8, 16), ("short2", np.int16, 2), ("ushort3", np.uint16, 3),
        ("int4", np.int32, 4), ("uint8", np.uint32, 8), ("long3", np.int64, 3), ("ulong2", np.uint64, 2),
        ("float3", np.float32, 3), ("float4", np.float32, 4),
        ("half", np.float16, 1), ("half3", np.float16, 3), ("half8", np.float16, 8),
        ("aligned2", np.float16, 2), ("aligned3", np.float16, 3),
    ],
)  # fmt: skip
def test_vectors_pass_through_every_space_and_leave_their_neighbours(device, name, kind, width):
    source = np.arange(1, 81).astype(kind)
    middle, target, expected = np.full((3, len(source)), 99, kind)
    start, stride = (0, width + width % 2) if name.startswith("aligned") else (1, width)
    places = start + stride * np.arange(ITEMS)[:, None] + np.arange(width)
    expected[places] = source[places[::-1]]
    arrays = [x.view(np.uint16) if kind is np.float16 else x for x in [source, middle, target]]
    device.launch(SOURCE, f"{name}_relay", (ITEMS,), (ITEMS,), *arrays)
    assert target.tolist() == expected.tolist()
