"""What nvcc takes and clang refuses, written another way. Every line keeps its number."""

import re
from collections.abc import Sequence

#: Visual Studio writes a launch as `<< <grid, block >> >`.
_SPACED_LAUNCH = re.compile(rb"(?<!operator)(?:<< <|< < <)([^;]*?)(?:>> ?>|> > >)(?=\s*\()")
_SHARED = re.compile(rb"\b__shared__\b((?:(?!__shared__)[^;{}#])*);")
_NAME = re.compile(rb"\w+")
_CONSTRUCTED = "initialization is not supported for __shared__ variables"


def respelled(text: bytes, errors: Sequence[tuple[int, int, str]]) -> bytes:
    """Each of clang's `errors` is a line, a column and a message."""
    lines = text.splitlines(keepends=True)
    places = [
        sum(map(len, lines[: line - 1])) + column - 1 for line, column, why in errors if why == _CONSTRUCTED
    ]

    def unconstructed(declaration: re.Match[bytes]) -> bytes:
        """nvcc runs no constructor for a `__shared__` variable. Nor does a union for its members."""
        inside = sorted({place for place in places if declaration.start() < place < declaration.end()})
        names = [name[0] for place in inside if (name := _NAME.match(text, place))]
        if not names or b"=" in declaration[1]:
            return declaration[0]
        own = b"__vx_" + names[0]
        members = b"struct {%s; } all; __device__ %s() {} __device__ ~%s() {}" % (declaration[1], own, own)
        references = b"".join(b" auto &%s = %s_room.all.%s;" % (name, own, name) for name in names)
        return b"__shared__ union %s { %s } %s_room;%s" % (own, members, own, references)

    return _SPACED_LAUNCH.sub(rb"<<<\1>>>", _SHARED.sub(unconstructed, text))
