"""How a launch is laid onto cores, warps and memory: the values of its descriptor."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from ...compiler.lowering.descriptor import divisor
from ...compiler.opencl import Kernel, Space
from ...config import Config, Sizes
from ...isa.matrix import QUAD
from ...isa.memory_map import LOCAL_MEMORY_BASE, MIN_STACK_STRIDE, STACK_TOP
from . import limits
from .dealing import Fields, deal_groups, deal_items
from .heap import Block
from .limits import LaunchError
from .ranges import Range


@dataclass(frozen=True)
class Plan:
    #: The descriptor, but for its entries.
    fields: Fields
    arguments: bytes
    stack_stride: int
    #: Whether each thread plays several items of a group.
    large: bool
    #: The parts of local memory that the kernel may touch.
    windows: list[Block]


def make_plan(config: Config, kernel: Kernel, range_: Range, arguments: Sequence[int | bytes]) -> Plan:
    check_count(kernel, arguments)
    if kernel.required_sub_group_size not in (None, config.threads):
        raise LaunchError(
            f"Kernel {kernel.name} requires sub-groups of {kernel.required_sub_group_size}, "
            f"and a warp of this device has {config.threads} threads",
            "CL_INVALID_OPERATION",
        )
    sizes = _local_sizes(kernel, arguments)
    offsets, local_bytes = limits.local_layout(kernel, sizes)
    if local_bytes > config.local_memory_bytes:
        raise LaunchError(
            f"A group of kernel {kernel.name} needs {local_bytes:,} bytes of local memory, and a core has "
            f"{config.local_memory_bytes:,} (local_memory_bytes)",
            "CL_OUT_OF_RESOURCES",
        )
    fields: Fields = {"dimensions": range_.dimensions, "global_offset": range_.offset}
    for name, triple in (
        ("global", range_.global_size),
        ("local", range_.local_size),
        ("groups", range_.groups),
    ):
        fields |= {f"{name}_{axis}": divisor(max(size, 1)) for axis, size in zip("xyz", triple, strict=True)}

    windows, stack_bytes, large = [], kernel.private_bytes, False
    if kernel.cooperative:
        alignment = max([kernel.local_alignment, *(kernel.arguments[index].alignment for index in sizes)])
        slots = deal_groups(config, range_, kernel, local_bytes, alignment)
        fields |= slots.fields
        stack_bytes, large = stack_bytes + slots.stack_bytes, slots.large
        parts = [Block(0, kernel.local_bytes, "the local variables")]
        parts += [Block(offsets[index], size, describe(kernel, index)) for index, size in sizes.items()]
        parts += [Block(slots.contexts.start, len(slots.contexts), "the contexts")]
        bases = [LOCAL_MEMORY_BASE + slot * slots.window_bytes for slot in range(slots.count)]
        windows = [
            part._replace(address=base + part.address) for base in bases for part in parts if part.size
        ]
    else:
        fields |= deal_items(config, range_, kernel.rank)

    whole_quads = not kernel.cooperative or prod(range_.local_size) % QUAD == 0
    fields["matrix_unit"] = int(Sizes(config).matrix_unit and whole_quads)
    stride = _stack_stride(config, kernel, stack_bytes)
    fields |= {"stack_top": STACK_TOP, "stack_stride": stride}
    return Plan(fields, _packed(kernel, arguments, offsets), stride, large, windows)


def describe(kernel: Kernel, index: int) -> str:
    name = kernel.arguments[index].name
    return f"argument {index} ({name})" if name else f"argument {index}"


def check_count(kernel: Kernel, arguments: Sequence[object]) -> None:
    if len(arguments) != len(kernel.arguments):
        expected = ", ".join(f"{each.type_name} {each.name}" for each in kernel.arguments)
        raise LaunchError(
            f"Kernel {kernel.name}({expected}) takes {len(kernel.arguments)} arguments, not {len(arguments)}",
            "CL_INVALID_KERNEL_ARGS",
        )


def _stack_stride(config: Config, kernel: Kernel, need: int) -> int:
    if need > limits.max_stack_bytes(config):
        raise LaunchError(
            f"A work-item of kernel {kernel.name} needs {need:,} bytes of private memory, and the limit on "
            f"this device is {limits.max_stack_bytes(config):,}",
            "CL_OUT_OF_RESOURCES",
        )
    return max(1 << (need - 1).bit_length(), MIN_STACK_STRIDE)


def _local_sizes(kernel: Kernel, arguments: Sequence[int | bytes]) -> dict[int, int]:
    sizes = {}
    for index, (argument, size) in enumerate(zip(kernel.arguments, arguments, strict=True)):
        if argument.kind is Space.LOCAL:
            if not isinstance(size, int) or size < 1:
                raise _bad_argument(kernel, index, "a size of at least 1 byte", "CL_INVALID_ARG_SIZE")
            sizes[index] = size
    return sizes


def _packed(kernel: Kernel, arguments: Sequence[int | bytes], local_offsets: dict[int, int]) -> bytes:
    data = b""
    for index, (argument, value) in enumerate(zip(kernel.arguments, arguments, strict=True)):
        if argument.kind is not Space.VALUE:
            if not isinstance(value, int) or not 0 <= value < 1 << 32:
                raise _bad_argument(kernel, index, "a device address", "CL_INVALID_ARG_VALUE")
            value = local_offsets.get(index, value).to_bytes(argument.size, "little")
        elif isinstance(value, int) or len(value) != argument.size:
            raise _bad_argument(kernel, index, f"{argument.size} bytes", "CL_INVALID_ARG_SIZE")
        data = data.ljust(argument.offset, b"\0") + value
    return data


def _bad_argument(kernel: Kernel, index: int, expected: str, code: str) -> LaunchError:
    return LaunchError(f"In kernel {kernel.name}, {describe(kernel, index)} needs {expected}", code)
