"""What a device and a kernel allow of a launch."""

from collections.abc import Mapping

from ...compiler.lowering import descriptor
from ...compiler.opencl import Kernel, Space
from ...config import Config, Sizes, align
from ...errors import InputError
from ...isa.memory_map import MAX_STACK_STRIDE, STARTUP_ADDRESS, USER_BASE

MAX_GROUP_SIZE = 1024
MAX_ITEMS = descriptor.DIVIDEND_LIMIT
MAX_ARGUMENT_BYTES = descriptor.MAX_ARGUMENT_BYTES
#: The size of the largest type, `long16`.
BUFFER_ALIGNMENT = 128
#: The least that OpenCL allows. Output goes to the console as it is made, so there is no real limit.
PRINTF_BYTES = 1 << 20
#: The addresses below the stack top that all threads' stacks together may take.
STACK_REGION_BYTES = 1 << 30


class LaunchError(InputError):
    """A launch that cannot be made. `code` is the name of OpenCL's error for it."""

    def __init__(self, message: str, code: str = "CL_INVALID_VALUE") -> None:
        super().__init__(message)
        self.code = code


def memory_bytes(config: Config) -> int:
    """The global memory of a simulated device of any shape. A board's heap has less."""
    return STARTUP_ADDRESS - USER_BASE


def max_stack_bytes(config: Config) -> int:
    """The largest stack that a thread can have."""
    return min(MAX_STACK_STRIDE, STACK_REGION_BYTES // Sizes(config).total_threads)


def max_group_size(config: Config, kernel: Kernel) -> int:
    """Less than MAX_GROUP_SIZE only if a thread cannot play enough items."""
    if not kernel.cooperative or kernel.context_bytes == 0:
        return MAX_GROUP_SIZE
    # The hardware guards a whole stack, so one of unknown depth is not shared with contexts.
    if kernel.context_bytes is None or kernel.recursive:
        return min(MAX_GROUP_SIZE, Sizes(config).core_threads)
    items = max((max_stack_bytes(config) - kernel.private_bytes) // kernel.context_bytes, 1)
    return min(MAX_GROUP_SIZE, items * Sizes(config).core_threads)


def local_layout(kernel: Kernel, sizes: Mapping[int, int]) -> tuple[dict[int, int], int]:
    """The offset of each local argument in a group's window, given their sizes by index; and their end."""
    offsets, end = {}, kernel.local_bytes
    for index, argument in enumerate(kernel.arguments):
        if argument.kind is Space.LOCAL:
            offsets[index] = align(end, max(argument.alignment, 4))
            end = offsets[index] + sizes.get(index, 0)
    return offsets, end


def local_bytes(kernel: Kernel, sizes: Mapping[int, int]) -> int:
    return local_layout(kernel, sizes)[1]


def sub_group_size(config: Config, items: int) -> int:
    return min(config.threads, items)


def sub_group_count(config: Config, items: int) -> int:
    return -(-items // config.threads)
