"""OpenCL C's built-in functions, as unoptimised `spir` bitcode to link into a kernel before it is retargeted.

The library has some fifteen thousand overloads. It is cut into pieces, by source file and element type, and
a piece is built when a kernel first needs it. No piece needs another.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..files import PACKAGE
from ..tools.cache import cached, digest, digest_sources
from ..tools.toolsets import LLVM

SOURCES = PACKAGE / "firmware" / "opencl" / "builtins"
MATH_SOURCES = PACKAGE / "firmware" / "math" / "float"

# Element types, by the letters that stand for them in mangled names.
_INTEGERS = {
    "c": "char", "h": "uchar", "s": "short", "t": "ushort", "i": "int", "j": "uint", "l": "long",
    "m": "ulong",
}  # fmt: skip
_REALS = {"f": "float", "d": "double", "Dh": "half"}
_EVERY_TYPE = _INTEGERS | _REALS


@dataclass(frozen=True)
class _Family:
    """One source file: a pattern of the names that it defines, and the piece that each element type is in."""

    source: str
    names: str
    types: Mapping[str, str]
    typed_by_pointer: bool = False


_FAMILIES = (
    _Family(
        "math",
        r"a?(sin|cos|tan)(h|pi)?|atan2(pi)?|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow[nr]?|rootn|r?sqrt"
        r"|cbrt|hypot|erfc?|[tl]gamma|lgamma_r|floor|ceil|trunc|round|rint|fract|modf|fmod|remainder|remquo"
        r"|frexp|ldexp|fabs|copysign|nextafter|nan|fmin|fmax|fdim|minmag|maxmag|fma|mad|(half|native)_\w+",
        # `nan` takes an integer of its result's size.
        _REALS | {"j": "float", "m": "double", "t": "half"},
    ),
    _Family(
        "integer",
        r"abs(_diff)?|(add|sub|mad)_sat|r?hadd|min|max|clamp|c[lt]z|popcount|rotate|(mul|mad)(_hi|24)|upsample",
        _INTEGERS,
    ),
    _Family("common", r"min|max|clamp|degrees|radians|mix|(smooth)?step|sign", _REALS),
    _Family("geometric", r"dot|cross|(fast_)?(length|distance|normalize)", _REALS),
    _Family(
        "relational",
        r"(bit)?select|any|all|signbit|is((not)?equal|(greater|less)(equal)?|lessgreater|(un)?ordered"
        r"|finite|inf|nan|normal)",
        _EVERY_TYPE,
    ),
    _Family("convert_optional", r"convert_(double|half)\w*", _EVERY_TYPE),
    _Family("convert", r"convert_\w+", _EVERY_TYPE),
    _Family("load_store", r"v(load|store)\d+", _EVERY_TYPE, typed_by_pointer=True),
    _Family("half", r"v(load|store)a?_half\w*", dict.fromkeys("fjm", "float") | {"d": "double"}),
    _Family("shuffle", r"shuffle2?", _EVERY_TYPE),
    _Family("atomic", r"atom(ic)?_\w+", {letter: _EVERY_TYPE[letter] for letter in "ijlmfd"}, True),
    # The mangled name of every image type begins with `ocl_`.
    _Family("image", r"(read|write)_image\w+|get_image_\w+", {"o": "float"}),
    _Family("texture", r"texture_(place|floats|filtered)", {"j": "float"}),
)  # fmt: skip

# A function's element type is that of its first parameter, or in some families of its first pointer.
_POINTER = re.compile(r"P(?:U3AS\d)?V?K?(?:U7_Atomic)?(Dh|[a-z])")
_FIRST_PARAMETER = re.compile(r"(?:Dv\d+_|\d+)?(Dh|[a-z])")

_FLAGS = ["--no-default-config", "--target=spir", "-c", "-emit-llvm", "-O2", "-fno-convergent-functions"]
_OPENCL_FLAGS = [
    "-cl-std=CL3.0", "-cl-no-stdinc", "-include", "opencl-c-base.h", "-fno-strict-float-cast-overflow",
    "-Xclang", "-disable-llvm-passes",
    "-Xclang", "-cl-ext=-all,+__opencl_c_generic_address_space,+cl_khr_fp64,+__opencl_c_fp64,+cl_khr_fp16,"
    "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+__opencl_c_images,"
    "+__opencl_c_read_write_images,+__opencl_c_3d_image_writes,+cl_khr_3d_image_writes",
]  # fmt: skip


def bitcode_for(symbols: Iterable[str]) -> list[Path]:
    """The files that define the built-ins among `symbols`, for `llvm-link --only-needed`."""
    pieces = {piece for symbol in symbols if (piece := _piece_of(symbol))}
    return [_built(*piece) for piece in sorted(pieces)]


def build_all(*, optional_types: bool = False) -> list[Path]:
    """Every piece, for a cache that is filled ahead of its use. Few kernels need those of double and half."""
    pieces = {(family.source, element) for family in _FAMILIES for element in family.types.values()}
    return [
        _built(source, element)
        for source, element in sorted(pieces)
        if optional_types or (element not in ("double", "half") and source != "convert_optional")
    ]


@cache
def fingerprint() -> str:
    """Changes whenever the library may have, for the keys of cached programs."""
    return digest(digest_sources(SOURCES, MATH_SOURCES, Path(__file__)), LLVM.found_version())


def _piece_of(symbol: str) -> tuple[str, str] | None:
    if not (mangled := re.fullmatch(r"_Z(\d{1,3})(.+)", symbol)):
        return None
    length, rest = int(mangled[1]), mangled[2]
    name, parameters = rest[:length], rest[length:]
    for family in _FAMILIES:
        if re.fullmatch(family.names, name):
            element = (
                _POINTER.search(parameters) if family.typed_by_pointer else _FIRST_PARAMETER.match(parameters)
            )
            if element and element[1] in family.types:
                return family.source, family.types[element[1]]
    return None


def _built(source: str, element_type: str) -> Path:
    def build(directory: Path) -> None:
        arguments = [*_FLAGS, *_OPENCL_FLAGS, f"-DTYPE={element_type}", SOURCES / f"{source}.cl"]
        if source == "math" and element_type != "double":
            # This way of linking hides C's names, which a kernel is free to use for functions of its own.
            arguments += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", _c_math(directory)]
        LLVM.run("clang", [*arguments, "-o", directory / "piece.bc"])

    return cached("builtins", f"{source}-{element_type}-{fingerprint()}", build) / "piece.bc"


def _c_math(directory: Path) -> Path:
    """Optimised here: `-fno-builtin` keeps LLVM from inlining these functions' helpers into a kernel."""
    output = directory / "c_math.bc"
    includes = [part for path in sorted(MATH_SOURCES.glob("*.c")) for part in ("-include", path)]
    LLVM.run("clang", [*_FLAGS, "-fno-builtin", *includes, "-x", "c", "-", "-o", output])
    return output
