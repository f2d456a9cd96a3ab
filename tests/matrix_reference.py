"""The matrix instructions in exact arithmetic, as docs/matrix.md words them, and operands that try them."""

import math
import struct
from fractions import Fraction
from functools import cache
from random import Random

CANONICAL_NAN = 0x7FC0_0000
#: The bits of exponent and of fraction.
FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23)}
#: Whether the bytes of each operand are signed.
SIGNS = {"i8": (True, True), "u8": (False, False), "i8.u8": (True, False)}
KINDS = ("f16", "bf16", "i8", "u8")


def value_of(bits, kind):
    """A Python float, which holds any of these numbers, and any product of two halves, exactly."""
    if kind == "f16":
        return struct.unpack("<e", struct.pack("<H", bits))[0]
    return struct.unpack("<f", struct.pack("<I", bits << 16 if kind == "bf16" else bits))[0]


def exponent_of(bits, kind):
    exponent, fraction = FORMATS[kind]
    return max(bits >> fraction & (1 << exponent) - 1, 1) - ((1 << exponent - 1) - 1)


def rounded(value):
    """The bits of the float that is nearest to a Fraction, ties to even."""
    exponent = max(math.frexp(value)[1] - 1, -126) if value else -126
    bits = (exponent + 126 << 23) + round(abs(value) / Fraction(2) ** (exponent - 23))
    return (value < 0) << 31 | min(bits, 0x7F80_0000)


def dot(kind, a, b):
    """Of two words, or of two pairs of words."""
    first, second = (
        struct.unpack("8b" if signed else "8B", struct.pack("<Q", each))
        for each, signed in zip((a, b), SIGNS[kind], strict=True)
    )
    return sum(x * y for x, y in zip(first, second, strict=True)) & 0xFFFF_FFFF


def halves(words):
    return [words >> 16 * index & 0xFFFF for index in range(4)]


def multiply_add(kind, row, column, addend):
    """`row` and `column` have 64 bits each."""
    if kind in SIGNS:
        return addend + dot(kind, row, column) & 0xFFFF_FFFF
    pairs = list(zip(halves(row), halves(column), strict=True))
    products = [value_of(a, kind) * value_of(b, kind) for a, b in pairs]
    terms = [*products, value_of(addend, "f32")]
    if not math.isfinite(total := sum(terms)):
        return CANONICAL_NAN if math.isnan(total) else (total < 0) << 31 | 0x7F80_0000
    exponents = [exponent_of(a, kind) + exponent_of(b, kind) for a, b in pairs]
    largest = max([exponent_of(addend, "f32"), *(e for e, p in zip(exponents, products, strict=True) if p)])
    unit = Fraction(2) ** (largest - 26)
    return rounded(sum(math.trunc(Fraction(term) / unit) for term in terms) * unit)


def quad_results(kind, a, b, c):
    """The four lanes' results, from the four words of each operand."""
    rows = a[0] | a[1] << 32, a[3] | a[2] << 32
    columns = b[0] | b[2] << 32, b[3] | b[1] << 32
    return [multiply_add(kind, rows[lane // 2], columns[lane % 2], c[lane]) for lane in range(4)]


def _number(random, kind, centre, spread, oddities):
    """Near 2 ** `centre`, often with few bits, so that sums tie and cancel."""
    exponent, fraction = FORMATS[kind]
    top = (1 << exponent) - 1
    field = min(max(centre + top // 2 + random.randint(-spread, spread), 0), top - 1)
    cut = random.choice((0, 0, random.randint(0, fraction)))
    bits = random.choice((random.getrandbits(fraction), random.getrandbits(fraction), (1 << fraction) - 1))
    bits = bits >> cut << cut
    if random.random() < oddities:
        field, bits = random.choice((0, 0, 0, 1, top - 1, top)), random.choice((0, 0, 1, bits))
    return random.getrandbits(1) << exponent + fraction | field << fraction | bits


def _aimed(random, kind):
    if kind in SIGNS:
        edges = (0, 1, 0x7F, 0x80, 0x80, 0xFF, 0xFF)

        def word():
            return int.from_bytes(bytes(random.choice((*edges, *random.randbytes(5))) for _ in range(4)))

        return [[word() for _ in range(4)] for _ in range(3)]
    bias = (1 << FORMATS[kind][0] - 1) - 1
    # The centres of the two factors: anywhere, or so that sums are subnormal or overflow.
    centres = random.choice(
        [[random.randint(-bias - 1, bias) for _ in range(2)]] * 3 + [[-66, -66], [63, 64]]
    )
    centres = centres if max(map(abs, centres)) <= bias + 1 else [0, 0]
    spread, oddities = random.choice((0, 1, 3, 8, 20)), random.choice((0, 0, 0, 0.05, 0.5))
    a, b = (
        [sum(_number(random, kind, centre, spread, oddities) << at for at in (0, 16)) for _ in range(4)]
        for centre in centres
    )
    if random.random() < 0.2:
        # The products of each word cancel, or nearly.
        a = [(word & 0xFFFF) * 0x1_0001 ^ 0x8000 ^ random.choice((0, 0, 1)) for word in a]
        b = [(word & 0xFFFF) * 0x1_0001 for word in b]
    above = random.choice((0, 0, 2, -20, 22, random.randint(-40, 40)))
    c = [_number(random, "f32", sum(centres) + above, spread, oddities) for _ in range(4)]
    if random.random() < 0.3:
        sums = quad_results(kind, a, b, [0] * 4)
        c = [(each ^ 1 << 31) + random.choice((0, 0, 1, -1, 256)) & 0xFFFF_FFFF for each in sums]
    return a, b, c


@cache
def aimed_quads(kind, count, seed=0):
    """For each of `count` quads, the words of a, b, c and the result."""
    random = Random(f"{kind} {seed}")
    return [(*each, quad_results(kind, *each)) for each in (_aimed(random, kind) for _ in range(count))]
