"""What an OpenCL program is told about the device."""

from itertools import chain

from ...backends.options import Options
from ...compiler import opencl as compiler
from ...compiler.opencl import spirv
from ...config import Sizes
from ...runtime.launch import limits
from ...version import __version__
from .channel import Fields
from .session import Session

#: A simulation has no clock rate of its own. At this one, a nanosecond of profiling time is a cycle.
SIMULATED_CLOCK_MHZ = 1000
#: Those that the driver adds to the compiler's.
_HOST_EXTENSIONS = ("cl_khr_il_program", "cl_intel_unified_shared_memory", "cl_intel_required_subgroup_size")


def describe_device(session: Session) -> Fields:
    """In the order of `struct Device` in host/opencl/device.h."""
    config, options = session.config, session.settings.options
    backend = options.get("backend", "verilator")
    clock_mhz, memory = SIMULATED_CLOCK_MHZ, limits.memory_bytes(config)
    if session.on_board:
        from ...backends.board import BoardBackend

        board = session.device.backend
        assert isinstance(board, BoardBackend)
        clock_mhz, memory = max(round(board.clock_hz / 1e6), 1), session.launcher.heap.capacity
    bandwidth = min(Sizes(config).bus_bytes, options.get("memory_bandwidth", Options.memory_bandwidth))
    return (
        f"Vortex {config.cores}x{config.warps}x{config.threads} ({backend})",
        # Programs that cache binaries key them by this.
        f"{__version__}+{compiler.fingerprint()}",
        " ".join(compiler.EXTENSIONS + _HOST_EXTENSIONS),
        " ".join(compiler.FEATURES),
        config.cores, config.threads, clock_mhz, bandwidth,
        memory, memory // 2, limits.BUFFER_ALIGNMENT,
        config.local_memory_bytes, config.dcache_bytes, config.line_bytes,
        limits.MAX_GROUP_SIZE, limits.sub_group_count(config, limits.MAX_GROUP_SIZE),
        limits.MAX_ARGUMENT_BYTES, limits.PRINTF_BYTES, *chain(*spirv.VERSIONS),
    )  # fmt: skip
