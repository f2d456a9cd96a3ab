"""Operands that lie near the edges of integer and float arithmetic."""

_INTEGERS = (
    0,
    0,
    1,
    2,
    31,
    32,
    0xFFFF_FFFF,
    0xFFFF_FFFE,
    0x7FFF_FFFF,
    0x8000_0000,
    0x8000_0001,
    0xFFFF,
    0x8000,
)
_FLOATS = (
    0, 1, 0x007F_FFFF, 0x0080_0000, 0x3F00_0000, 0x3F80_0000, 0x3FC0_0000, 0x4020_0000, 0x4EFF_FFFF,
    0x4F00_0000, 0x4F80_0000, 0x7F7F_FFFF, 0x7F80_0000, 0x7F80_0001, 0x7FC0_0000,
)  # fmt: skip


def integer_word(rng):
    kind = rng.random()
    if kind < 0.25:
        return rng.choice(_INTEGERS)
    value = rng.getrandbits(rng.randint(1, 32))
    return value if kind < 0.75 else -value & 0xFFFF_FFFF


def float_word(rng):
    sign, kind = rng.getrandbits(1) << 31, rng.random()
    if kind < 0.15:
        return sign | rng.choice(_FLOATS)
    exponent = rng.randint(120, 134) if kind < 0.8 else rng.choice((0, 1, 2, 63, 64, 157, 158, 190, 191, 254))
    cut = rng.choice((0, 0, 12, 20))
    return sign | exponent << 23 | rng.getrandbits(23) >> cut << cut
