"""`Device.launch`: one kernel, from source, on numpy arrays."""

import logging
import os
import re
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...compiler.hints import Hints
from ...compiler.opencl import Binary, Kernel, Space, build, link, spirv
from ...errors import InputError
from ...files import read_bytes
from ...tools.cache import digest
from ..result import Deadlock, Result
from . import values
from .launcher import find_kernel
from .limits import LaunchError
from .plan import check_count, describe

if TYPE_CHECKING:
    from ..device import Device

MAX_SOURCE_BYTES = 1 << 24

Array = np.ndarray[Any, Any]


def launch(
    device: "Device", source: Any, kernel_name: str, global_size: Any, local_size: Any, *arguments: Any,
    offset: Any = None, options: str = "", max_cycles: int | None = None,
) -> Result:  # fmt: skip
    """The arrays change only if the kernel runs to its end."""
    launcher = device.launcher
    binary = _built(source, options, device.hints)
    binary = replace(binary, variables=launcher.variables.setdefault(digest(binary.payload), bytearray()))
    kernel = find_kernel(binary, kernel_name)
    raw, arrays = _converted(kernel, arguments)
    launcher.plan(kernel, global_size, local_size, raw, offset)

    with device.borrowing_memory(), ExitStack() as allocations:
        # An array that is passed twice is one buffer.
        buffers: dict[object, tuple[int, bytes]] = {}
        for index, array in arrays.items():
            if (key := _identity(array)) not in buffers:
                address = launcher.heap.allocate(max(array.nbytes, 1), describe(kernel, index))
                allocations.callback(launcher.heap.free, address)
                buffers[key] = address, array.tobytes()
                device.write(*buffers[key])
            raw[index] = buffers[key][0]
        run = launcher.start(binary, kernel_name, global_size, local_size, raw, offset, max_cycles)
        try:
            result = run.wait()
        except Deadlock as deadlock:
            deadlock.add_note("Every work-item of a group must reach a barrier if any does.")
            raise

        outputs = []
        for index, array in arrays.items():
            # A `const` may be cast away.
            if kernel.arguments[index].kind is not Space.CONSTANT:
                address, before = buffers[_identity(array)]
                if (after := device.read(address, len(before))) != before:
                    if not array.flags.writeable:
                        raise InputError(
                            f"Kernel {kernel.name} changed {describe(kernel, index)}, a read-only array"
                        )
                    outputs.append((array, before, after))
        for output in outputs:
            _copy_changes(*output)
    return result


def _built(source: Any, options: str, hints: Hints) -> Binary:
    # No program is a single line without a brace, so such a string is the name of a file.
    if isinstance(source, str) and source.lower().endswith((".cl", ".spv")) and not {"{", "\n"} & set(source):
        source = Path(source)
    if isinstance(source, os.PathLike):
        path = Path(source)
        text = read_bytes(path, limit=MAX_SOURCE_BYTES)
        name, directory = path.name, path.parent
    elif isinstance(source, str | bytes):
        text, name, directory = source, "program.cl", None
    else:
        raise InputError(
            f"source must be OpenCL C, SPIR-V or the path of a file, not {type(source).__name__}"
        )
    if isinstance(text, bytes) and spirv.is_spirv(text):
        return link([spirv.translate_spirv(text, options)], hints=hints)
    binary = build(text, options, name=name, directory=directory, hints=hints)
    _warn_once(binary.log)
    return binary


@lru_cache
def _warn_once(log: str) -> None:
    if log:
        logging.getLogger("vortex_hdl").warning("%s", log.rstrip())


def _converted(kernel: Kernel, arguments: tuple[Any, ...]) -> tuple[list[int | bytes], dict[int, Array]]:
    """The launcher's arguments, with null for every buffer; and the arrays by index."""
    check_count(kernel, arguments)
    raw: list[int | bytes] = []
    arrays = {}
    for index, (argument, value) in enumerate(zip(kernel.arguments, arguments, strict=True)):
        try:
            if re.fullmatch(r"sampler_t|image\w+_t", argument.base_type):
                raise ValueError("the OpenCL driver, since `Device.launch` takes no images or samplers")
            if argument.kind is Space.VALUE:
                raw.append(values.value_bytes(argument, value))
            elif argument.kind is Space.LOCAL:
                raw.append(values.local_size(value))
            else:
                raw.append(0)
                if value is not None:
                    values.check_buffer(argument, value)
                    arrays[index] = value
        except ValueError as expected:
            space = "" if argument.kind is Space.VALUE else f"{argument.kind} "
            raise LaunchError(
                f"In kernel {kernel.name}, {describe(kernel, index)} has type {space}{argument.type_name} "
                f"and needs {expected}",
                "CL_INVALID_ARG_VALUE",
            ) from None
    return raw, arrays


def _identity(array: Array) -> object:
    if array.flags.c_contiguous:
        return array.ctypes.data, array.nbytes
    return array.ctypes.data, array.itemsize, array.shape, array.strides


def _copy_changes(array: Array, before: bytes, after: bytes) -> None:
    """Only what the kernel changed, since another argument may be an overlapping view."""
    raw = np.dtype((np.void, array.itemsize))
    old, new = (np.frombuffer(data, raw).reshape(array.shape) for data in (before, after))
    np.copyto(np.asarray(array).view(raw), new, where=old != new)
