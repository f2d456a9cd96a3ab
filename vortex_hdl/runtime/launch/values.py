"""Python and numpy values as the bytes of a kernel's arguments. Each error says what was expected."""

import re
from typing import Any

import numpy as np

from ...compiler.opencl import Argument

_ELEMENTS = {
    "char": "<i1", "uchar": "<u1", "short": "<i2", "ushort": "<u2", "int": "<i4", "uint": "<u4",
    "long": "<i8", "ulong": "<u8", "half": "<f2", "float": "<f4", "double": "<f8",
}  # fmt: skip


def element_type(argument: Argument) -> tuple[np.dtype[Any], int] | None:
    """The type and count of the numbers in a value, or in what a pointer points to. None for a structure."""
    found = re.fullmatch(r"([a-z]+)(\d*)\*?", argument.base_type)
    return (np.dtype(_ELEMENTS[found[1]]), int(found[2] or 1)) if found and found[1] in _ELEMENTS else None


def value_bytes(argument: Argument, value: Any) -> bytes:
    element = element_type(argument)
    if element is None and isinstance(value, int | np.integer):
        # An enumeration, or a parameter whose type the program does not name.
        sign = "i" if value < 0 else "u"
        element = (np.dtype(f"<{sign}{argument.size}"), 1) if argument.size in (1, 2, 4, 8) else None
    if element and not isinstance(value, bytes | bytearray) and not _is_record(value):
        return _numbers(value, *element).tobytes().ljust(argument.size, b"\0")
    try:
        data = _raw_bytes(value)
    except (TypeError, ValueError):
        raise ValueError(f"{argument.size} bytes or a numpy record, not {_shown(value)}") from None
    if len(data) != argument.size:
        raise ValueError(f"{argument.size} bytes, padding included, not {len(data)}")
    return data


def check_buffer(argument: Argument, array: Any) -> None:
    if not isinstance(array, np.ndarray):
        raise ValueError(f"a numpy array or None, not {_shown(array)}")
    if array.dtype.hasobject or not array.dtype.isnative:
        raise ValueError(f"an array of plain little-endian data, not of {array.dtype}")
    if (element := element_type(argument)) and not _suits(array.dtype, *element):
        raise ValueError(
            f"an array of {element[0].name}, not of {array.dtype}; convert it with .astype, "
            f"or pass its bits with .view(numpy.{element[0].name})"
        )


def _suits(given: np.dtype[Any], wanted: np.dtype[Any], count: int) -> bool:
    """Bytes and records are raw data. Signs may differ, as they do in a cast."""
    if given.kind not in "biufc" or given in (np.uint8, np.int8):
        return True
    # A pointer to bytes takes anything but what numpy makes when it is not told a type.
    if wanted.itemsize == 1:
        return given != np.float64
    is_real, size = given.kind in "fc", given.itemsize // (2 if given.kind == "c" else 1)
    is_packed = not is_real and size == wanted.itemsize * count <= 4
    return is_real == (wanted.kind == "f") and (size == wanted.itemsize or is_packed)


def local_size(value: Any) -> int:
    """From a count of bytes, an array to take the size of, or pyopencl's LocalMemory."""
    if type(value).__name__ == "LocalMemory":
        return value.size
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, np.ndarray):
        return value.nbytes
    raise ValueError(f"its size in bytes, not {_shown(value)}")


def _raw_bytes(value: Any) -> bytes:
    return value.tobytes() if _is_record(value) else memoryview(value).tobytes()


def _is_record(value: Any) -> bool:
    return (
        isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "V" and not value.dtype.hasobject
    )


def _numbers(value: Any, dtype: np.dtype[Any], count: int) -> np.ndarray[Any, Any]:
    items = list(
        value.flat if isinstance(value, np.ndarray) else value if isinstance(value, list | tuple) else [value]
    )
    whole = (int, np.integer, np.bool_)
    allowed = (*whole, float, np.floating) if dtype.kind == "f" else whole
    # A vector of three has the size of four, and may be given as four.
    if len(items) not in (count, count + (count == 3)) or not all(
        isinstance(each, allowed) for each in items
    ):
        noun = "number" if dtype.kind == "f" else "integer"
        raise ValueError(f"{f'{count} {noun}s' if count > 1 else f'one {noun}'}, not {_shown(value)}")
    try:
        with np.errstate(over="raise"):
            return np.array([_exact(each, dtype) for each in items], dtype)
    except (OverflowError, FloatingPointError):
        raise ValueError(f"a value that fits in {dtype.name}, not {_shown(value)}") from None


def _exact(number: Any, dtype: np.dtype[Any]) -> Any:
    if dtype.kind == "f":
        return number
    if isinstance(number, np.integer) and number.itemsize == dtype.itemsize:
        return number.astype(dtype)
    if not np.iinfo(dtype).min <= int(number) <= np.iinfo(dtype).max:
        raise OverflowError
    return int(number)


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.size} {value.dtype}"
    text = repr(value)
    return text if len(text) <= 40 else f"a {type(value).__name__}"
