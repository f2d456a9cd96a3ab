"""Starts kernels on a device, given their arguments as the hardware sees them."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING, Any

from ...backends.grid import Grid
from ...backends.interface import Launch
from ...backends.program import Location, Program
from ...backends.regions import Bounds, Region
from ...compiler.hints import SYMBOL, Hints
from ...compiler.lowering import descriptor, entries
from ...compiler.opencl import Binary, Kernel, Kind, Space
from ...config import Config, Sizes, align
from ...isa.memory_map import STACK_TOP
from ..loaders import parse_elf
from ..run import Run
from .heap import Heap
from .limits import BUFFER_ALIGNMENT, LaunchError
from .plan import Plan, describe, make_plan
from .ranges import Range, checked_range

if TYPE_CHECKING:
    from ..device import Device

_MOST_WARPS = 64


class Launcher:
    """A device's allocator, and its way of starting kernels. It is `Device.launcher`."""

    def __init__(self, device: "Device") -> None:
        self._device = device
        self.heap = Heap(device.backend)
        #: For `Device.launch`, which builds each time: every program's variables, by the digest of its ELF.
        self.variables: dict[str, bytearray] = {}
        self._resident: Binary | None = None

    def make_resident(self, binary: Binary) -> Program:
        """Loads a binary once for all its launches, so that its variables stay in place between them."""
        program = _program(binary.payload, tuple(binary.sources.items()))
        for at, contents, size in program.segments:
            self._device.write(at, contents.ljust(size, b"\0"))
        self._resident = binary
        return program

    def plan(
        self, kernel: Kernel, global_size: Any, local_size: Any, arguments: Sequence[int | bytes],
        offset: Any = None,
    ) -> Plan:  # fmt: skip
        """Checks a launch, and changes nothing.

        An argument is a device address for a buffer, a size for local memory, and bytes for a value.
        """
        config = self._device.config
        return make_plan(
            config, kernel, checked_range(config, kernel, global_size, local_size, offset), arguments
        )

    def start(
        self, binary: Binary, kernel_name: str, global_size: Any, local_size: Any,
        arguments: Sequence[int | bytes], offset: Any = None, max_cycles: int | None = None,
        pointer_high: int = 0,
    ) -> Run:  # fmt: skip
        """`pointer_high` is the upper half of the host's pointers to device memory."""
        device, kernel = self._device, find_kernel(binary, kernel_name)
        range_ = checked_range(device.config, kernel, global_size, local_size, offset)
        config = _widened(device.config, range_) if Hints.DEBUGGER in device.hints else device.config
        plan = make_plan(config, kernel, range_, arguments)
        program = _program(binary.payload, tuple(binary.sources.items()))
        if Hints.SANITIZER in device.hints & ~Hints(program.symbols.get(SYMBOL, 0)):
            raise LaunchError(
                f"Kernel {kernel.name} was built without the sanitizer; build it again from its source",
                "CL_INVALID_PROGRAM_EXECUTABLE",
            )
        fields = plan.fields | _entries(program, kernel, plan) | {"pointer_high": pointer_high}
        data = descriptor.pack(fields) + plan.arguments
        address = align(max(segment.end for segment in program.segments), BUFFER_ALIGNMENT)

        regions = self._buffers(kernel, arguments) + [
            Region(name, at, size) for at, size, name in plan.windows
        ]
        resident = self._resident is not None and binary.payload is self._resident.payload
        if not resident:
            self.make_resident(binary)
            self._resident = None
        device.write(address, data)
        pieces = [(at, size) for at, _, size in program.segments] + [(address, len(data))]
        regions += [Region("the program", at, size, internal=True) for at, size in pieces]
        first, end = program.symbols["__variables"], program.symbols["__variables_end"]
        if binary.variables:
            device.write(first, binary.variables)
        stack_size = plan.stack_stride * Sizes(config).total_threads
        bounds = Bounds(regions, range(STACK_TOP - stack_size, STACK_TOP), device.config.cores, self.heap)
        launch = Launch(
            start_address=program.entry, argument=address, stack_stride=plan.stack_stride,
            stack_size=stack_size, stack_check=True, bounds=bounds,
            grid=Grid(range_.dimensions, range_.offset, range_.groups, range_.local_size),
            warps=None if config is device.config else config.warps,
        )  # fmt: skip
        run = device.start(launch, program=program, max_cycles=max_cycles, name=kernel.name)

        def keep_variables() -> None:
            binary.variables[:] = device.read(first, end - first)

        run.on_success = keep_variables if end > first and not resident else None
        return run

    def _buffers(self, kernel: Kernel, arguments: Sequence[int | bytes]) -> list[Region]:
        """The allocations that are arguments, named so."""
        names = {}
        for index, (argument, value) in enumerate(zip(kernel.arguments, arguments, strict=True)):
            if argument.kind in (Space.GLOBAL, Space.CONSTANT) and isinstance(value, int):
                names.setdefault(self.heap.find(value), describe(kernel, index))
        return [Region(name, block.address, block.size) for block, name in names.items() if block]


def find_kernel(binary: Binary, name: str) -> Kernel:
    if binary.kind is not Kind.EXECUTABLE:
        raise LaunchError("The program has not been linked", "CL_INVALID_PROGRAM_EXECUTABLE")
    if isinstance(name, str) and name in binary.kernels:
        return binary.kernels[name]
    nearest = difflib.get_close_matches(str(name), binary.kernels, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"it has {', '.join(binary.kernels) or 'none'}"
    raise LaunchError(f"The program has no kernel named {name!r}; {hint}", "CL_INVALID_KERNEL_NAME")


def _widened(config: Config, range_: Range) -> Config:
    """Enough warps for a thread to each item of a group, so that a debugger can follow one past a barrier."""
    while Sizes(config).core_threads < prod(range_.local_size) and config.warps < _MOST_WARPS:
        config = config.replace(warps=2 * config.warps)
    return config


def _entries(program: Program, kernel: Kernel, plan: Plan) -> dict[str, int]:
    if not kernel.cooperative:
        return {"entry": kernel.entry}
    entry = kernel.large_entry if plan.large else kernel.entry
    return {"entry": program.symbols[entries.DISPATCHER], "group_entry": entry}


@dataclass(frozen=True, kw_only=True)
class _KernelProgram(Program):
    """An ELF whose messages call a kernel's entries by the kernel's name."""

    elf: Program = field(repr=False)
    sources: dict[str, str] = field(repr=False)

    @property
    def symbols(self) -> Any:
        return self.elf.symbols

    @property
    def elf_file(self) -> bytes | None:
        return self.elf.elf_file

    def locate(self, pc: int) -> Location:
        location = self.elf.locate(pc)
        return location._replace(function=location.function and location.function.partition(".")[0])

    def is_users(self, file: str) -> bool:
        return file in self.sources or self.elf.is_users(file)

    def source_text(self, file: str) -> str | None:
        return self.sources[file] if file in self.sources else self.elf.source_text(file)


@lru_cache(maxsize=32)
def _program(data: bytes, sources: tuple[tuple[str, str], ...]) -> Program:
    elf = parse_elf(data, "the OpenCL program")
    return _KernelProgram(elf.name, elf.entry, elf.segments, elf=elf, sources=dict(sources))
