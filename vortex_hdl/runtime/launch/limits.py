"""What a device and a kernel allow of a launch."""

from collections.abc import Mapping

from ...compiler.opencl import Kernel, Space, descriptor, signature
from ...compiler.opencl.layout import align
from ...config import Config, Sizes
from ...errors import InputError
from ...isa.memory_map import MAX_STACK_STRIDE, STARTUP_ADDRESS, USER_BASE

MAX_GROUP_SIZE = 1024
MAX_ITEMS = descriptor.DIVIDEND_LIMIT
MAX_ARGUMENT_BYTES = signature.MAX_ARGUMENT_BYTES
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


def context_bytes(kernel: Kernel) -> int:
    return align(kernel.private_bytes, 16) + descriptor.CONTEXT_HEADER_BYTES


def max_group_size(config: Config, kernel: Kernel) -> int:
    """Less than MAX_GROUP_SIZE only if a thread's stack cannot hold enough contexts."""
    if not kernel.cooperative:
        return MAX_GROUP_SIZE
    contexts = (max_stack_bytes(config) - descriptor.SCHEDULER_BYTES) // context_bytes(kernel)
    # The hardware guards a thread's stack and not a context's, so a stack of unknown size is never shared.
    contexts = 1 if kernel.recursive else max(contexts, 1)
    return min(MAX_GROUP_SIZE, contexts * Sizes(config).core_threads)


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
