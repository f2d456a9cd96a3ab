"""The operations behind the CUDA runtime. A failure's kind is the name of CUDA's error for it."""

import struct
from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

from ...backends.program import Program
from ...compiler import cuda as compiler
from ...compiler.opencl import Kernel, Space
from ...config import Config, Sizes, align
from ...errors import CheckError, CompileError, InputError, ToolError
from ...isa.control import Cause
from ...runtime.launch import LaunchError, limits
from ...runtime.result import CycleLimit, HardwareFault, RunError
from ..cuda.toolkit import interface_version
from . import description
from .channel import Failure, Fields
from .session import Session, Task

_ALIGNMENT = 256
_LARGEST_GRID, _LARGEST_BLOCK = ((1 << 31) - 1, 65535, 65535), (1024, 1024, 64)
#: What a pointer to the host's own memory becomes, so that a kernel that follows it faults.
_NOWHERE = 0x10
#: The stack for the functions that a kernel calls through pointers, whose need cannot be measured.
_INDIRECT_STACK_BYTES = 1024
_ASSERTION_BYTES = 1024
_HEAP_START = 512
_FAULTS = {
    Cause.NULL_ACCESS: "cudaErrorIllegalAddress", Cause.BUS_ERROR: "cudaErrorIllegalAddress",
    Cause.MISALIGNED_ACCESS: "cudaErrorMisalignedAddress", Cause.STACK_OVERRUN: "cudaErrorHardwareStackError",
}  # fmt: skip


class _Launch(NamedTuple):
    kernel: Kernel
    threads: Sequence[int]
    block: Sequence[int]
    arguments: list[int | bytes]


class CudaService:
    OPERATIONS = (
        "cuda_describe", "cuda_allocate", "cuda_load", "cuda_kernel", "cuda_variable", "cuda_heap",
        "cuda_needs", "cuda_occupancy", "cuda_plan", "cuda_launch",
    )  # fmt: skip
    _program: compiler.Program
    _image: Program

    def __init__(self, session: Session) -> None:
        self._session = session
        self._exports: list[compiler.Exports] = []
        self._pointer_high = self._heap = 0

    def cuda_describe(self, version: bytes) -> Fields:
        """In the order that host/cuda/runtime/device.cpp reads."""
        if version.decode() != interface_version():
            raise Failure("lost", "This program was built by another version of vortex-hdl; build it again")
        session, config = self._session, self._session.config
        return (
            description.device_name(session), config.cores, limits.MAX_GROUP_SIZE, Sizes(config).core_threads,
            config.warps, description.clock_mhz(session), description.bandwidth(session),
            description.memory_bytes(session), config.local_memory_bytes, config.l2_bytes,
        )  # fmt: skip

    def cuda_allocate(self, size: int) -> Fields:
        heap, (address,) = self._session.launcher.heap, self._session.allocate(size + _ALIGNMENT)
        assert isinstance(address, int)
        heap.free(address)
        heap.reserve(align(address, _ALIGNMENT), size)
        return [align(address, _ALIGNMENT)]

    def cuda_load(self, pointer_high: int, *carried: bytes) -> None:
        try:
            units = list(map(compiler.Unit.from_bytes, carried))
            self._program = compiler.link(units, self._session.config.threads, self._session.settings.hints)
        except (CompileError, InputError, ToolError) as error:
            raise Failure("cudaErrorInvalidKernelImage", str(error).rstrip()) from None
        self._exports, self._pointer_high = [self._program.exports[unit] for unit in units], pointer_high
        if self._heap:
            self._session.free(self._heap)
            self._heap = 0
        self._image = self._session.launcher.make_resident(self._program.binary)
        for variable, offset in (each for exports in self._exports for each in exports.pointers):
            self._session.device.write(
                self._address_of(variable) + offset + 4, pointer_high.to_bytes(4, "little")
            )

    def cuda_kernel(self, unit: int, registered: bytes) -> Fields:
        """Its name in the binary, whether the program has a heap, and the sizes of its parameters."""
        if not (name := self._exports[unit].kernels.get(registered.decode())):
            raise Failure("cudaErrorInvalidDeviceFunction", f"The device code lacks {registered.decode()}")
        return name, self._address_of(compiler.HEAP), *self._program.parameters[name].sizes

    def cuda_variable(self, unit: int, registered: bytes) -> Fields:
        """Its address, or 0 if only the host's side of the source has it."""
        name = self._exports[unit].variables.get(registered.decode())
        return [self._address_of(name) if name else 0]

    def cuda_heap(self, limit: int) -> None:
        """Makes the `Heap` of vortex/heap.h, unless it is there. A block may take twice its size."""
        if not self._heap:
            size, device = _HEAP_START + 2 * limit, self._session.device
            [address] = self.cuda_allocate(size)
            assert isinstance(address, int)
            device.write(address, struct.pack("<II", _HEAP_START, size).ljust(_HEAP_START, b"\0"))
            device.write(self._address_of(compiler.HEAP), struct.pack("<II", address, self._pointer_high))
            self._heap = address

    def cuda_needs(self, name: bytes) -> Fields:
        kernel = self._program.binary.kernels[name.decode()]
        return kernel.local_bytes, kernel.private_bytes, limits.max_group_size(self._session.config, kernel)

    def cuda_occupancy(self, name: bytes, threads: int, shared_bytes: int) -> Fields:
        """The blocks that a core runs at once."""
        values = map(bytes, self._program.parameters[name.decode()].sizes)
        try:
            launch = self._launch(name, shared_bytes, 0, 1 << 16, 1, 1, threads, 1, 1, *values)
            return [self._plan(launch).fields.get("core_units", 1) if launch.kernel.cooperative else 1]
        except Failure:
            return [0]

    def cuda_plan(self, *request: Any) -> None:
        self._plan(self._launch(*request))

    def cuda_launch(self, *request: Any) -> Task:
        """Replies with the cycles that it took."""
        kernel, threads, block, arguments = self._launch(*request)
        binary = replace(self._program.binary, kernels={kernel.name: kernel})
        try:
            run = self._session.launcher.start(
                binary, kernel.name, threads, block, arguments, pointer_high=self._pointer_high
            )
            while not run.step():
                yield
            return [run.wait().cycles]
        except (RunError, CheckError) as error:
            raise self._fault(kernel, error) from None

    def _launch(self, name: bytes, shared_bytes: int, stack_bytes: int, *rest: Any) -> _Launch:
        grid, block, values = rest[:3], rest[3:6], rest[6:]
        _check_shape(name.decode(), grid, block)
        rounded_threads, own_name = align(prod(block), compiler.WARP_SIZE), name.decode()
        # A folded kernel has an item for each lane of a warp, and that plays several threads.
        if not block[0] % compiler.WARP_SIZE and own_name + compiler.FOLDED in self._program.parameters:
            own_name += compiler.FOLDED
            block = block[0] // compiler.WARP_SIZE * self._session.config.threads, *block[1:]
        kernel = replace(self._program.binary.kernels[own_name], name=name.decode())
        parameters = self._program.parameters[own_name]
        arguments: list[int | bytes] = [
            value[: argument.size] if argument.kind is Space.VALUE else self._device_address(value)
            for argument, value in zip(kernel.arguments, values, strict=False)
        ]
        arguments += [values[index] for index in parameters.whole]
        sizes = [each * rounded_threads or max(shared_bytes, 1) for each in parameters.arrays]
        need = limits.local_bytes(kernel, dict(enumerate(sizes, len(arguments))))
        _check_shared_memory(self._session.config, kernel, need + shared_bytes * (0 not in parameters.arrays))
        stack = max(kernel.private_bytes + parameters.calls_indirectly * _INDIRECT_STACK_BYTES, stack_bytes)
        threads = [count * size for count, size in zip(grid, block, strict=True)]
        names = [*parameters.names, *[""] * len(parameters.whole)]
        names += ["the warps' exchanges" if each else "extern __shared__" for each in parameters.arrays]
        named = tuple(replace(each, name=name) for each, name in zip(kernel.arguments, names, strict=True))
        return _Launch(
            replace(kernel, arguments=named, private_bytes=stack), threads, block, arguments + sizes
        )

    def _plan(self, launch: _Launch) -> Any:
        try:
            return self._session.launcher.plan(*launch)
        except LaunchError as error:
            raise Failure("cudaErrorLaunchOutOfResources", str(error)) from None

    def _device_address(self, pointer: bytes) -> int:
        high, low = divmod(int.from_bytes(pointer, "little"), 1 << 32)
        return low if high == self._pointer_high or high == low == 0 else _NOWHERE

    def _address_of(self, variable: str) -> int:
        return self._image.symbols.get(f"{variable}.own", 0)

    def _fault(self, kernel: Kernel, error: RunError | CheckError) -> Failure:
        code, message = "cudaErrorLaunchFailure", str(error)
        if isinstance(error, HardwareFault) and error.cause is Cause.ILLEGAL_INSTRUCTION:
            place = message.splitlines()[1]
            if condition := self._failed_assertion():
                code, message = "cudaErrorAssert", f"Assertion `{condition}` failed\n{place}"
            else:
                message = f"A thread trapped\n{place}"
        elif isinstance(error, HardwareFault):
            code = _FAULTS.get(error.cause, code)
            if error.cause is Cause.NULL_ACCESS and error.value >= _NOWHERE:
                message += "\n  A pointer to the host's own memory leads here too."
        elif isinstance(error, CheckError):
            code = "cudaErrorIllegalAddress"
        elif isinstance(error, CycleLimit):
            code = "cudaErrorLaunchTimeout"
        return Failure(code, f"In kernel {kernel.name}: {message}")

    def _failed_assertion(self) -> str:
        device, variable = self._session.device, self._address_of(compiler.FAILED_ASSERTION)
        text = variable and int.from_bytes(device.read(variable, 4), "little")
        return (
            device.read(text, _ASSERTION_BYTES).partition(b"\0")[0].decode(errors="replace") if text else ""
        )


def _check_shape(name: str, grid: Sequence[int], block: Sequence[int]) -> None:
    sizes = zip((*grid, *block), _LARGEST_GRID + _LARGEST_BLOCK, strict=True)
    if not all(1 <= size <= largest for size, largest in sizes) or prod(block) > limits.MAX_GROUP_SIZE:
        raise Failure(
            "cudaErrorInvalidConfiguration",
            f"Kernel {name} cannot run with a grid of {grid} and blocks of {block}: a grid is from "
            f"(1, 1, 1) to {_LARGEST_GRID}, and a block has 1 to {limits.MAX_GROUP_SIZE:,} threads, at most "
            f"{_LARGEST_BLOCK[2]} of them in z",
        )


def _check_shared_memory(config: Config, kernel: Kernel, need: int) -> None:
    if need > config.local_memory_bytes:
        enough = 1 << (need - 1).bit_length()
        try:
            config.replace(local_memory_bytes=enough)
            remedy = f"--set local_memory_bytes={enough} would fit it"
        except InputError as error:
            remedy = f"no shape would fit it, since {error}"
        raise Failure(
            "cudaErrorInvalidValue",
            f"A block of kernel {kernel.name} needs {need:,} bytes of shared memory, and a core has "
            f"{config.local_memory_bytes:,}; {remedy}",
        )
