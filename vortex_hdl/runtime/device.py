"""A GPU and its memory, as a host program sees them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self
from weakref import proxy

from ..backends.control import stack_size
from ..backends.interface import Backend, Launch
from ..backends.options import Options, cycle_limit, memory_options, whole_number
from ..backends.program import ADDRESS_SPACE, Program
from ..compiler.hints import Hints
from ..config import Config
from ..errors import InputError, ToolError, VortexError
from ..files import PathLike
from ..isa.memory_map import IO_BASE, LOCAL_MEMORY_BASE, STARTUP_ADDRESS
from ..observe.settings import Recording
from .backend_choice import CHOICES, Choices, open_backend
from .environment import Settings
from .host_data import HostData
from .launch_stats import launch_stats
from .loaders import load_program
from .result import Result
from .run import Run

if TYPE_CHECKING:
    from .launch import Launcher


class Device:
    """Loads and runs programs. Memory is kept from run to run; the cores are reset, and without
    `warm_caches` the caches too.

    What is not given comes from `vortex-hdl env`, if the shell has its settings; our own drivers pass them
    as `settings`. `console` receives the programs' output as it appears, in whole lines, in place of
    `Result.console`. `docs/python.md` describes the other arguments.
    """

    def __init__(
        self,
        config: Config | None = None,
        backend: str | Backend | None = None,
        *,
        memory: PathLike | None = None,
        memory_latency: int | None = None,
        memory_bandwidth: int | None = None,
        warm_caches: bool | None = None,
        max_cycles: int | None = None,
        check: bool | None = None,
        sanitize: bool | None = None,
        gdb: int | None = None,
        rtl_launches: str | None = None,
        allow_stray_stores: bool | None = None,
        waves: PathLike | None = None,
        port: str | None = None,
        console: Callable[[bytes], object] | None = None,
        jitter_seed: int | None = None,
        state_seed: int | None = None,
        unmapped: Iterable[range] = (),
        profile: bool | PathLike | None = None,
        trace: PathLike | None = None,
        trace_cycles: range | None = None,
        trace_warps: Collection[int] | None = None,
        trace_kernel: str | None = None,
        trace_items: bool | None = None,
        energy: bool | PathLike | None = None,
        settings: Settings | None = None,
    ) -> None:
        if not isinstance(config, Config | None):
            raise InputError(f"config must be a Config, such as Config.preset('tiny'), not {config!r}")
        given = dict(zip(CHOICES, (port, check, sanitize, gdb, rtl_launches), strict=True))
        if backend is None and (sanitize or gdb is not None):
            backend = Choices.among(given).default_backend
        settings = (settings or Settings.of_this_process()).for_backend(backend)
        inherited = settings.options | settings.next_recording()

        def choose(name: str, given: Any, default: Any = None) -> Any:
            return inherited.get(name, default) if given is None else given

        config, chosen = config or settings.config, choose("backend", backend, "verilator")
        timing = {"memory": memory, "memory_latency": memory_latency, "memory_bandwidth": memory_bandwidth}
        options = Options(
            **memory_options(timing | {"warm_caches": warm_caches}, inherited),
            jitter_seed=jitter_seed, state_seed=state_seed, unmapped=tuple(unmapped), waves=waves,
        )  # fmt: skip
        recording = Recording(
            profile=choose("profile", profile), trace=choose("trace", trace),
            trace_cycles=choose("trace_cycles", trace_cycles), trace_warps=choose("trace_warps", trace_warps),
            trace_kernel=choose("trace_kernel", trace_kernel), trace_items=choose("trace_items", trace_items),
            energy=choose("energy", energy),
        )  # fmt: skip
        recording.check(chosen, config)
        choices = Choices.among({name: choose(name, value) for name, value in given.items()})
        #: For our own drivers: the hints with which this device's programs are to be built.
        self.hints = choices.hints | (Hints.ITEMS if recording.trace_items else 0)
        self._recorder = None
        if recording.probes:
            from ..observe.recorder import Recorder

            self._recorder = Recorder(recording, config or Config(), options)
            options = replace(options, recorder=self._recorder.receive, recorded=recording.probes)
        stats = settings.path("stats")
        self._stats = launch_stats(stats) if stats else None
        self._max_cycles = cycle_limit(choose("max_cycles", max_cycles))
        self._allow_stray_stores = choose("allow_stray_stores", allow_stray_stores) and not choices.sanitize
        self._console = console
        self._host_data = HostData()
        self._program: Program | None = None
        self._run: Run | None = None
        self._backend_name = chosen if isinstance(chosen, str) else type(chosen).__name__
        self._backend: Backend | None
        if isinstance(chosen, Backend):
            self._backend, self.config = chosen, config or Config()
        else:
            self._backend, self.config = open_backend(chosen, config, options, choices)

    @property
    def closed(self) -> bool:
        return self._backend is None

    @property
    def backend(self) -> Backend:
        if self._backend is None:
            raise InputError("The device is closed")
        return self._backend

    @cached_property
    def launcher(self) -> "Launcher":
        """For our own drivers: the allocator, and the way to start OpenCL kernels."""
        from .launch import Launcher

        # With no circle of references, a device that is dropped ends its simulator at once.
        return Launcher(proxy(self))

    def load(
        self,
        program: PathLike | Program,
        *,
        api: str = "2.x",
        include_dirs: Sequence[PathLike] = (),
        defines: Sequence[str] = (),
        optimization: str | None = None,
    ) -> Program:
        """Puts an ELF, `.vxbin`, Intel hex, raw or source file in memory, as the program that `run` starts.

        The other arguments are the compiler's, for a source file.
        """
        if not isinstance(program, Program):
            program = load_program(
                program, api=api, include_dirs=include_dirs, defines=defines, optimization=optimization,
                hints=self.hints,
            )  # fmt: skip
        for address, data, size in program.segments:
            if any(data):
                self.check_reach(address)
            self._host_data.before_write(self.backend, address, address + size)
            self.backend.write(address, data)
            self.backend.clear(address + len(data), size - len(data))
        if self._stats:
            self._stats.note(program)
        self._program = program
        return program

    def write(self, address: int, data: Any) -> None:
        """Copies bytes, a numpy array or any other buffer to memory."""
        try:
            data = memoryview(data).tobytes()
        except (TypeError, ValueError):
            raise InputError(f"data must be bytes or a numpy array, not {type(data).__name__}") from None
        address, size = check_range(address, len(data))
        self.check_reach(address)
        self._host_data.before_write(self.backend, address, address + size)
        self.backend.write(address, data)

    def check_reach(self, address: int) -> None:
        if 0 <= address - LOCAL_MEMORY_BASE < self.config.local_memory_bytes:
            raise InputError(f"0x{address:08x} is in the cores' local memory, which a host cannot reach")

    def read(self, address: int, size: int) -> bytes:
        return self.backend.read(*check_range(address, size))

    def run(
        self, *, argument: int = 0, start_address: int | None = None, max_cycles: int | None = None
    ) -> Result:
        """Resets the cores and runs the program that was loaded last, with `argument` in `mscratch`.

        Raises HardwareFault, Deadlock or CycleLimit. A program that exits with a failure raises nothing.
        """
        program = self._program
        if start_address is None:
            start_address = program.entry if program else STARTUP_ADDRESS
        start_address = whole_number("start_address", start_address, IO_BASE, ADDRESS_SPACE - 4)
        if start_address % 4:
            raise InputError(f"start_address must be a multiple of 4, not 0x{start_address:08x}")
        launch = Launch(
            start_address=start_address,
            argument=whole_number("argument", argument, 0, ADDRESS_SPACE - 1),
            stack_check=program is not None and program.stack_check and start_address == program.entry,
        )
        return self.start(launch, program=program, max_cycles=max_cycles).wait()

    def start(
        self, launch: Launch, *, program: Program | None = None, max_cycles: int | None = None, name: str = ""
    ) -> Run:
        """Begins a run and returns at once, for our own drivers. `program` names the PCs in messages."""
        limit = cycle_limit(max_cycles) or self._max_cycles
        backend = self.backend
        earlier, self._run = self._run, None
        if earlier:
            earlier.abort()
        if self._allow_stray_stores:
            launch = replace(launch, bounds=None)
        # A change in the stacks' layout also disturbs what lies where they usually are.
        stacks = max(stack_size(self.config, each) for each in (launch, Launch()))
        self._host_data.before_run(backend, range(launch.stack_top - stacks, launch.stack_top))
        name = name or (program.name if program else f"the kernel at 0x{launch.start_address:08x}")
        if self._stats and program:
            self._stats.note(program)
        backend.announce(name, program)
        recorder = None if backend.fast_forwards else self._recorder
        if recorder:
            recorder.begin(backend, name, program, launch.grid)
        self._run = Run(
            backend, self.config, launch, program=program, max_cycles=limit, console=self._console,
            recorder=recorder, on_result=self._stats and partial(self._stats.add, name, self._backend_name),
        )  # fmt: skip
        return self._run

    def launch(
        self, source: Any, kernel: str, global_size: Any, local_size: Any, *arguments: Any, **options: Any
    ) -> Result:
        """Compiles OpenCL C and runs one kernel of it. numpy arrays are buffers, and are updated in place."""
        from .launch.arrays import launch

        return launch(self, source, kernel, global_size, local_size, *arguments, **options)

    @contextmanager
    def borrowing_memory(self) -> Iterator[None]:
        """Afterwards the host finds its own data again, wherever the block's writes and stacks lay."""
        self._host_data.lend()
        try:
            yield
        except BaseException:
            with suppress(ToolError):
                self._host_data.restore(self.backend)
            raise
        self._host_data.restore(self.backend)

    def close(self) -> None:
        """Ends the simulator, and completes the files of waves, trace and profile."""
        backend, self._backend = self._backend, None
        if backend is None:
            return
        with ExitStack() as closing:
            closing.callback(backend.close)
            if self._recorder:
                closing.callback(self._recorder.close)
                if self._run and self._recorder.running:
                    with suppress(VortexError):
                        self._run.abort()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def check_range(address: int, size: int) -> tuple[int, int]:
    """The two as ints, if they describe a range of memory."""
    address = whole_number("An address", address, 0, ADDRESS_SPACE - 1)
    size = whole_number("A size", size, 0, ADDRESS_SPACE)
    if address + size > ADDRESS_SPACE:
        raise InputError(f"{size:,} bytes at 0x{address:08x} run past the end of memory")
    return address, size
