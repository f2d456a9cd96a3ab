"""OpenCL C's built-in functions, as unoptimised `spir` bitcode to link into a kernel before it is retargeted.

The library has some ten thousand overloads. It is cut into pieces, by source file and element type, and
a piece is built when a kernel first needs it. No piece needs another.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..files import PACKAGE
from ..tools.cache import cached, digest, digest_sources
from ..tools.toolsets import LLVM

SOURCES = PACKAGE / "firmware" / "opencl" / "builtins"
MATH_SOURCES = PACKAGE / "firmware" / "math" / "float"

# Element types, by the letters that stand for them in mangled names.
_TYPES = {
    "c": "char", "h": "uchar", "s": "short", "t": "ushort", "i": "int", "j": "uint", "l": "long",
    "m": "ulong", "f": "float",
}  # fmt: skip
_EVERY_TYPE = "".join(_TYPES)


@dataclass(frozen=True)
class _Family:
    """One source file: a pattern of the names that it defines, and the letters of its element types."""

    source: str
    names: str
    types: str
    compiled_per_type: bool = True


_FAMILIES = (
    _Family(
        "math",
        r"a?(sin|cos|tan)(h|pi)?|atan2(pi)?|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow[nr]?|rootn|r?sqrt"
        r"|cbrt|hypot|erfc?|[tl]gamma|lgamma_r|floor|ceil|trunc|round|rint|fract|modf|fmod|remainder|remquo"
        r"|frexp|ldexp|fabs|copysign|nextafter|nan|fmin|fmax|fdim|minmag|maxmag|fma|mad|(half|native)_\w+",
        "fj", compiled_per_type=False,
    ),
    _Family(
        "integer",
        r"abs(_diff)?|(add|sub|mad)_sat|r?hadd|min|max|clamp|c[lt]z|popcount|rotate|(mul|mad)(_hi|24)|upsample",
        _EVERY_TYPE.replace("f", ""),
    ),
    _Family("common", r"min|max|clamp|degrees|radians|mix|(smooth)?step|sign", "f"),
    _Family("geometric", r"dot|cross|(fast_)?(length|distance|normalize)", "f"),
    _Family(
        "relational",
        r"(bit)?select|any|all|signbit|is((not)?equal|(greater|less)(equal)?|lessgreater|(un)?ordered"
        r"|finite|inf|nan|normal)",
        _EVERY_TYPE,
    ),
    _Family("convert", r"convert_\w+", _EVERY_TYPE),
    _Family("load_store", r"v(load|store)\d+", _EVERY_TYPE),
    _Family("half", r"v(load|store)a?_half\w*", "fjm", compiled_per_type=False),
    _Family("shuffle", r"shuffle2?", _EVERY_TYPE),
    _Family("atomic", r"atom(ic)?_\w+", "ijf"),
)  # fmt: skip

# A function's element type is that of its first pointer, or else that of its first parameter.
_POINTER = re.compile(r"P(?:U3AS\d)?V?K?(?:U7_Atomic)?([a-z])")
_FIRST_PARAMETER = re.compile(r"(?:Dv\d+_)?([a-z])")

_FLAGS = [
    "--no-default-config", "--target=spir", "-c", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes",
    "-fno-builtin", "-fno-convergent-functions",
]  # fmt: skip
_OPENCL_FLAGS = [
    "-cl-std=CL3.0", "-cl-no-stdinc", "-include", "opencl-c-base.h", "-fno-strict-float-cast-overflow",
    "-Xclang", "-cl-ext=-all,+__opencl_c_generic_address_space",
]  # fmt: skip


def bitcode_for(symbols: Iterable[str]) -> list[Path]:
    """The files that define the built-ins among `symbols`, for `llvm-link --only-needed`."""
    pieces = {piece for symbol in symbols if (piece := _piece_of(symbol))}
    return [_built(*piece) for piece in sorted(pieces)]


def build_all() -> list[Path]:
    """Every piece, for a cache that is filled ahead of its use."""
    pieces = {_piece(family, letter) for family in _FAMILIES for letter in family.types}
    return [_built(*piece) for piece in sorted(pieces)]


@cache
def fingerprint() -> str:
    """Changes whenever the library may have, for the keys of cached programs."""
    return digest(digest_sources(SOURCES, MATH_SOURCES, Path(__file__)), LLVM.found_version())


def _piece(family: _Family, letter: str) -> tuple[str, str]:
    return family.source, _TYPES[letter] if family.compiled_per_type else "float"


def _piece_of(symbol: str) -> tuple[str, str] | None:
    if not (mangled := re.fullmatch(r"_Z(\d{1,3})(.+)", symbol)):
        return None
    length, rest = int(mangled[1]), mangled[2]
    name, parameters = rest[:length], rest[length:]
    for family in _FAMILIES:
        if re.fullmatch(family.names, name):
            element = family.compiled_per_type and _POINTER.search(parameters)
            element = element or _FIRST_PARAMETER.match(parameters)
            if element and element[1] in family.types:
                return _piece(family, element[1])
    return None


def _built(source: str, element_type: str) -> Path:
    def build(directory: Path) -> None:
        arguments = [*_FLAGS, *_OPENCL_FLAGS, f"-DTYPE={element_type}", SOURCES / f"{source}.cl"]
        if source == "math":
            # This way of linking hides C's names, which a kernel is free to use for functions of its own.
            arguments += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", _c_math(directory)]
        LLVM.run("clang", [*arguments, "-o", directory / "piece.bc"])

    return cached("builtins", f"{source}-{element_type}-{fingerprint()}", build) / "piece.bc"


def _c_math(directory: Path) -> Path:
    output = directory / "c_math.bc"
    includes = [part for path in sorted(MATH_SOURCES.glob("*.c")) for part in ("-include", path)]
    LLVM.run("clang", [*_FLAGS, *includes, "-x", "c", "-", "-o", output])
    return output
