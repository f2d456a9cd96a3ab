"""The modules of `vortex2.h`, and how a launch of one's kernel becomes runs of the GPU."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from math import prod

from ...compiler.lowering.binary import Binary, Kernel, Space
from ...compiler.vortex3 import CONSTRUCTORS
from ...compiler.vortex_names import BARRIER_NUMBERS
from ...config import Config, Sizes
from ...errors import InputError
from ...runtime.launch.launcher import find_kernel
from ...runtime.run import Run
from .session import Session


@dataclass(frozen=True)
class Request:
    """A `vx_launch_info_t`."""

    kernel: str
    arguments: bytes
    local_bytes: int
    grid: Sequence[int]
    block: Sequence[int]

    @property
    def global_size(self) -> list[int]:
        return [blocks * threads for blocks, threads in zip(self.grid, self.block, strict=True)]


def stage(session: Session, data: bytes, name: str, freeing: ExitStack) -> int:
    """Puts data in device memory until `freeing` closes. No data gives a null pointer."""
    if not data:
        return 0
    address = session.launcher.heap.allocate(len(data), name)
    freeing.callback(session.launcher.heap.free, address)
    session.device.write(address, data)
    return address


class KernelModule:
    """A module of `__kernel` functions. Each has its own variables, so any number may be loaded."""

    def __init__(self, session: Session, name: str, data: bytes) -> None:
        try:
            self._binary = Binary.from_bytes(data)
        except InputError:
            raise InputError(
                f"{name} is damaged, or another version built it; build it again with `vortex-hdl cc`"
            ) from None
        if not all(kernel.own_warps for kernel in self._binary.kernels.values()):
            raise InputError(f"{name} is an OpenCL program binary, and no module of `vortex-hdl cc`")
        self._session = session
        self._constructed = CONSTRUCTORS not in self._binary.kernels

    def kernel(self, name: str) -> Kernel:
        kernels = {
            "main" if each == "kernel_main" else each: kernel
            for each, kernel in self._binary.kernels.items()
            if each != CONSTRUCTORS
        }
        return find_kernel(replace(self._binary, kernels=kernels), "main" if name == "kernel_main" else name)

    def check(self, request: Request) -> None:
        kernel, config = self.kernel(request.kernel), self._session.config
        if kernel.cooperative:
            check_block(config, prod(request.block), request.local_bytes)
        arguments = [_local_size(request) if each.kind is Space.LOCAL else 0 for each in kernel.arguments]
        self._session.launcher.plan(kernel, request.global_size, request.block, arguments)

    def runs(self, request: Request, freeing: ExitStack) -> Iterator[Run]:
        """Each starts when it is asked for, which must be after the one before has ended well."""
        if not self._constructed:
            yield self._start(self._binary.kernels[CONSTRUCTORS], Request("", b"", 0, [1], [1]), freeing)
            self._constructed = True
        yield self._start(self.kernel(request.kernel), request, freeing)

    def _start(self, kernel: Kernel, request: Request, freeing: ExitStack) -> Run:
        """compiler/vortex3/entry.py says what the arguments are."""
        session, config = self._session, self._session.config
        arguments = [stage(session, request.arguments, "the arguments", freeing)]
        for argument in kernel.arguments[1:]:
            if argument.kind is Space.LOCAL:
                arguments.append(_local_size(request))
            else:
                rows = 1 + config.cores * (1 + config.warps)
                arguments.append(stage(session, bytes(4 * BARRIER_NUMBERS * rows), "the barriers", freeing))
        return session.launcher.start(
            self._binary, kernel.name, request.global_size, request.block, arguments
        )


def _local_size(request: Request) -> int:
    """A kernel may leave unused what it asks `__local_mem()` for, and the launcher takes no size of 0."""
    return max(request.local_bytes, 1)


def check_block(config: Config, threads: int, local_bytes: int) -> None:
    most = Sizes(config).core_threads
    if not 1 <= threads <= most:
        raise InputError(f"A block has from 1 to {most} threads on this GPU, not {threads}")
    if local_bytes > config.local_memory_bytes:
        raise InputError(
            f"A block needs {local_bytes:,} bytes of local memory, and a core has "
            f"{config.local_memory_bytes:,} (local_memory_bytes)"
        )
