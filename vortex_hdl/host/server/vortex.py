"""The operations behind `vortex.h` and `vortex2.h`."""

import os
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack
from itertools import count

from ...backends.interface import Launch
from ...backends.regions import Bounds, Region
from ...compiler.vortex_names import ISA_EXTENSIONS
from ...config import Sizes
from ...errors import InputError
from ...isa import csrs, memory_map
from ...isa.memory_map import STACK_CHECK_MARK
from ...runtime.loaders import parse_vxbin
from ...runtime.loaders.flat import MODULE_MAGIC
from ...runtime.result import Result
from ...runtime.run import Run
from .channel import Failure, Fields
from .description import bandwidth, clock_mhz
from .session import Session, Task
from .vortex_modules import KernelModule, Request, check_block, stage

_ALL_CORES = 0xFFFF_FFFF
#: VX_ISA_EXT_TCU as 3.0 numbers it. vx_tensor.h works without a matrix unit too.
_TENSOR_CORES = 1 << 41
#: Hosts size and align their buffers by this, so it does not follow `line_bytes`, which is never larger.
_CACHE_LINE_BYTES = 64


class VortexService:
    """`spawn` takes a task that goes on after the request that began it has been answered."""

    OPERATIONS = (
        "open", "capability", "occupancy", "reserve", "upload_kernel", "start", "wait", "counter", "report",
        "close", "load_module", "free_module", "find_kernel", "check_launch", "launch_kernel",
    )  # fmt: skip

    def __init__(self, session: Session, spawn: Callable[[Task], None]) -> None:
        self._session, self._spawn = session, spawn
        self._running = self._closed = False
        #: Each is a KernelModule, or the address of a program with a `main`.
        self._modules: dict[int, KernelModule | int] = {}
        self._numbers = count(1)
        #: Whether the last run was of a program with a `main`, which saves each core's counters in memory.
        self._saved_counters = True
        self._timeout_explained = False
        self._result: Result | None = None
        #: Why the last run failed, until a call has said so.
        self._failure: Exception | None = None

    def open(self) -> Fields:
        _ = self._session.device
        return [memory_map.STARTUP_ADDRESS]

    def capability(self, number: int) -> Fields:
        config, memory = self._session.config, self._session.launcher.heap.capacity
        units = ["ICACHE", "DCACHE", "LMEM", "ZICOND"] + ["L2CACHE"] * bool(config.l2_bytes)
        extensions = sum(1 << 32 + ISA_EXTENSIONS.index(unit) for unit in units) | _TENSOR_CORES
        clock = clock_mhz(self._session)
        # In the order of the VX_CAPS_ numbers. Memory is one bank, and each core has caches of its own.
        values = (
            0, config.threads, config.warps, config.cores, _CACHE_LINE_BYTES, memory,
            config.local_memory_bytes, extensions | csrs.MISA_VALUE, 1, memory,
            1, 1, config.issue_width, clock, clock * bandwidth(self._session), 0, 0, 0,
        )  # fmt: skip
        if number >= len(values):
            raise InputError(f"There is no capability {number}; the last is {len(values) - 1}")
        return [values[number]]

    def occupancy(self, group_size: int, local_bytes: int) -> Fields:
        config = self._session.config
        check_block(config, group_size, local_bytes)
        warps_in_block = -(-group_size // config.threads)
        return [config.local_memory_bytes // (config.warps // warps_in_block)]

    def reserve(self, address: int, size: int) -> None:
        stacks = memory_map.STACK_TOP - Sizes(self._session.config).total_threads * memory_map.STACK_STRIDE
        if address < memory_map.STACK_TOP and address + size > stacks:
            raise InputError(
                f"{size:,} bytes at 0x{address:08x} overlap the stacks, which begin at 0x{stacks:08x}"
            )
        self._session.launcher.heap.reserve(address, size)

    def upload_kernel(self, name: bytes, image: bytes) -> tuple[int, int]:
        if image.startswith(b"\x7fELF"):
            raise InputError(
                f"{os.fsdecode(name)} is an ELF file; make a .vxbin with `vortex-hdl cc -o kernel.vxbin`"
            )
        program = parse_vxbin(image, os.fsdecode(name))
        ((address, _, size),) = program.segments
        self.reserve(address, size)
        self._session.device.load(program)
        return address, size

    def start(self, address: int, argument: int) -> Task:
        while self._running:
            yield
        self._raise_failure()
        run = self._start_program(address, argument)
        self._running, self._timeout_explained = True, False
        self._spawn(self._follow(run))

    def _start_program(self, address: int, argument: int) -> Run:
        if address % 4:
            raise InputError(f"A kernel's address must be a multiple of 4, not 0x{address:08x}")
        device = self._session.device
        marked = int.from_bytes(device.read(address, 4), "little") == STACK_CHECK_MARK
        bounds = self._bounds(address, foreign=not marked)
        self._result, self._saved_counters = None, True
        return device.start(Launch(address, argument, stack_check=marked, bounds=bounds))

    def _bounds(self, start: int, *, foreign: bool) -> Bounds:
        """The buffers, and all from the usual start address up: there a program lays out its own memory.

        `foreign` start-up code may keep thread-local data after its image, and stacks where 2020's were.
        """
        config, heap = self._session.config, self._session.launcher.heap
        spans = [(memory_map.LOCAL_MEMORY_BASE, config.local_memory_bytes)]
        if foreign:
            size = (Sizes(config).total_threads + 1) * memory_map.STACK_STRIDE_2020
            spans.append((memory_map.STACK_TOP_2020 + memory_map.STACK_STRIDE_2020 - size, size))
            if (image := heap.find(start)) and image.end < memory_map.STARTUP_ADDRESS:
                spans.append((image.end, size))
        own = range(memory_map.STARTUP_ADDRESS, memory_map.STACK_TOP)
        regions = [Region("the program", *span, internal=True) for span in spans]
        return Bounds(regions, own, config.cores, heap, cover_loads=False)

    def wait(self, milliseconds: int) -> Task:
        deadline = time.monotonic() + milliseconds / 1000
        while self._running:
            yield
            if self._running and time.monotonic() >= deadline:
                # A host that polls hears this once.
                explained, self._timeout_explained = self._timeout_explained, True
                raise Failure(
                    "run", "" if explained else f"The kernel is still running after {milliseconds} ms"
                )
        self._raise_failure()

    def load_module(self, name: bytes, image: bytes) -> Fields:
        number = next(self._numbers)
        if image.startswith(MODULE_MAGIC):
            self._modules[number] = KernelModule(self._session, os.fsdecode(name), image)
        else:
            self._modules[number] = self.upload_kernel(name, image)[0]
        return [number]

    def free_module(self, number: int) -> None:
        if isinstance(module := self._modules.pop(number), int):
            self._session.free(module)

    def find_kernel(self, number: int, name: bytes) -> Fields:
        module = self._modules[number]
        if isinstance(module, KernelModule):
            return [module.kernel(os.fsdecode(name)).entry]
        if name != b"main":
            raise InputError(f"The program has no kernel named {os.fsdecode(name)!r}; it has only main")
        return [module]

    def check_launch(self, number: int, name: bytes, arguments: bytes, local_bytes: int, *sizes: int) -> None:
        """`sizes` are those of the grid and the block, in turn."""
        if isinstance(module := self._modules[number], KernelModule):
            module.check(Request(os.fsdecode(name), arguments, local_bytes, sizes[::2], sizes[1::2]))

    def launch_kernel(
        self, number: int, name: bytes, arguments: bytes, local_bytes: int, *sizes: int
    ) -> Task:
        """Replies with the nanoseconds that it took. A `main` runs once on each core, whatever the grid."""
        module = self._modules[number]
        while self._running:
            yield
        with ExitStack() as ending:
            self._running = True
            ending.callback(setattr, self, "_running", False)
            runs: Iterable[Run]
            if isinstance(module, KernelModule):
                self._saved_counters = False
                request = Request(os.fsdecode(name), arguments, local_bytes, sizes[::2], sizes[1::2])
                runs = module.runs(request, ending)
            else:
                runs = [self._start_program(module, stage(self._session, arguments, "the arguments", ending))]
            cycles = 0
            for run in runs:
                result = yield from self._finish(run)
                if result.exit_code:
                    raise Failure("run", f"Kernel {os.fsdecode(name)} ended with status {result.exit_code}")
                cycles += result.cycles
        return [cycles * 1000 // clock_mhz(self._session)]

    def counter(self, csr: int, core: int) -> Fields:
        cores = range(self._session.config.cores)
        if csr - csrs.MPM_BASE not in range(csrs.MPM_COUNT):
            last = csrs.MPM_BASE + csrs.MPM_COUNT - 1
            raise InputError(f"The counters are {csrs.MPM_BASE:#x} to {last:#x}, not {csr:#x}")
        if core != _ALL_CORES and core not in cores:
            raise InputError(f"The cores are numbered 0 to {cores[-1]}, not {core}")
        if not self._saved_counters:
            return [self._hardware_counter(csr, len(cores) if core == _ALL_CORES else 1)]
        first = memory_map.COUNTER_DUMP_BASE + 8 * (csr - csrs.MPM_BASE)
        addresses = [
            first + memory_map.COUNTER_DUMP_STRIDE * each for each in cores if core in (each, _ALL_CORES)
        ]
        total = sum(int.from_bytes(self._session.device.read(address, 8), "little") for address in addresses)
        return [total % (1 << 64)]

    def _hardware_counter(self, csr: int, cores: int) -> int:
        if not self._result or csr not in (csrs.Csr.MCYCLE, csrs.Csr.MINSTRET):
            return 0
        if csr == csrs.Csr.MCYCLE:
            return self._result.cycles * cores
        if cores < self._session.config.cores:
            raise Failure(
                "unsupported", "A __kernel function's instructions are counted for all cores together"
            )
        return self._result.thread_instructions

    def report(self) -> Fields:
        """The hardware's own totals, which are those of `run --stats`."""
        result = self._result
        instructions, cycles = (result.thread_instructions, result.cycles) if result else (0, 0)
        return [f"PERF: instrs={instructions}, cycles={cycles}, IPC={instructions / max(cycles, 1):f}\n"]

    def close(self) -> Fields:
        self._closed = True
        return self.report() if self._result else [""]

    def _finish(self, run: Run) -> Generator[None, None, Result]:
        self._result = None
        while not run.step():
            yield
            if self._closed:
                run.abort()
                raise Failure("run", "")
        self._result = run.wait()
        return self._result

    def _follow(self, run: Run) -> Generator[None, None, None]:
        try:
            yield from self._finish(run)
        except Exception as error:
            self._failure = error
        finally:
            self._running = False

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise failure
