"""Fits IR for `spir64` to a machine with 32-bit addresses.

The host lays structures out with 8 bytes to a pointer, and the IR has their offsets and sizes as constants.
So in memory a pointer keeps its 8 bytes, of which loads and stores use the low 4.
"""

import re

from .ir import NAME, substitute
from .layout import leading_type

_POINTER = r"\bptr\b(?: addrspace\(\d+\))?"
# What comes before a type that describes memory.
_MEMORY_TYPE = re.compile(
    r'"[^"]*"|(= type |\balloca |\bgetelementptr (?:(?:inbounds|nuw|nusw) )*\(?|\b(?:byval|sret)\(|'
    r"\) (?:global|constant) )"
)
_SIZE_FUNCTION = (
    r"@_Z\d+get_(?:(?:global|local|group)_id|(?:global|local|enqueued_local)_size|num_groups|global_offset"
    r"|(?:global|local)_linear_id)[jv]\("
)


def narrowed(text: str) -> str:
    text = "\n".join(map(_padded, text.split("\n")))
    text = re.sub(r"(\) (?:global|constant) i64) null\b", r"\1 0", text)
    text = re.sub(rf"(?m)^(declare [^@\n]*)i64 ({_SIZE_FUNCTION})", r"\1i32 \2", text)

    def extend(call: re.Match[str]) -> str:
        narrow = '%"{}.narrow"'.format(call[1].strip('"'))
        return f"  {narrow} = {call[2]}i32 {call[3]}\n  %{call[1]} = zext i32 {narrow} to i64"

    return re.sub(rf"(?m)^  %({NAME}) = ([^@\n]*)i64 ({_SIZE_FUNCTION}.*)", extend, text)


def _padded(line: str) -> str:
    """The line with i64 for each pointer in the types that describe memory."""
    if "ptr" not in line:
        return line
    pieces, end = [], 0
    for mark in _MEMORY_TYPE.finditer(line):
        if mark[1] and mark.end() > end:
            type_ = leading_type(line[mark.end() :])
            pieces += [line[end : mark.end()], substitute(_POINTER, "i64", type_)]
            end = mark.end() + len(type_)
    return "".join(pieces) + line[end:]
