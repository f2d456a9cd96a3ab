"""What a host program is told about the device."""

from functools import lru_cache
from itertools import chain

from ...backends.options import Options, memory_options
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
_HOST_EXTENSIONS = (
    "cl_khr_il_program", "cl_khr_image2d_from_buffer", "cl_intel_unified_shared_memory",
    "cl_intel_required_subgroup_size",
)  # fmt: skip
#: The least local memory, and the least limit on a buffer's size, that OpenCL's full profile allows.
_FULL_LOCAL_BYTES, _FULL_BUFFER_BYTES = 32 << 10, 32 << 20
#: In the embedded profile, 64-bit integers are an extension.
_EMBEDDED_INT64 = "cles_khr_int64"


def profile_options(session: Session) -> str:
    """The build options that tell a program which profile the device has."""
    return f"-D__EMBEDDED_PROFILE__=1 -D{_EMBEDDED_INT64}=1 " if _is_embedded(session) else ""


def describe_device(session: Session) -> Fields:
    """In the order of `struct Device` in host/opencl/device.h."""
    config, memory, embedded = session.config, memory_bytes(session), _is_embedded(session)
    return (
        device_name(session),
        # Programs that cache binaries key them by this.
        f"{__version__}+{compiler.fingerprint()}.{session.settings.hints:d}",
        "EMBEDDED_PROFILE" if embedded else "FULL_PROFILE",
        " ".join(compiler.EXTENSIONS + _HOST_EXTENSIONS + (_EMBEDDED_INT64,) * embedded),
        " ".join(compiler.FEATURES),
        config.cores, config.threads, clock_mhz(session), bandwidth(session),
        memory, memory // 2, limits.BUFFER_ALIGNMENT,
        config.local_memory_bytes, config.dcache_bytes, config.line_bytes,
        limits.MAX_GROUP_SIZE, limits.sub_group_count(config, limits.MAX_GROUP_SIZE),
        limits.MAX_ARGUMENT_BYTES, limits.PRINTF_BYTES, int(Sizes(config).matrix_unit),
        *chain(*spirv.VERSIONS),
    )  # fmt: skip


def device_name(session: Session) -> str:
    config, backend = session.config, session.settings.options.get("backend", "verilator")
    return f"Vortex {config.cores}x{config.warps}x{config.threads} ({backend})"


def clock_mhz(session: Session) -> int:
    if not session.on_board:
        dram = _memory(session).dram
        return round(dram.gpu_mhz) if dram else SIMULATED_CLOCK_MHZ
    from ...backends.board import BoardBackend

    board = session.device.backend
    assert isinstance(board, BoardBackend)
    return max(round(board.clock_hz / 1e6), 1)


def bandwidth(session: Session) -> int:
    """In bytes a cycle."""
    options = _memory(session)
    memory = max(int(options.dram.peak_bandwidth), 1) if options.dram else options.memory_bandwidth
    return min(Sizes(session.config).bus_bytes, memory)


def memory_bytes(session: Session) -> int:
    return session.launcher.heap.capacity if session.on_board else limits.memory_bytes(session.config)


@lru_cache(maxsize=1)
def _memory(session: Session) -> Options:
    """Kept, since a DRAM is read from a file."""
    return Options(**memory_options(session.settings.options))


def _is_embedded(session: Session) -> bool:
    largest_buffer = memory_bytes(session) // 2
    return session.config.local_memory_bytes < _FULL_LOCAL_BYTES or largest_buffer < _FULL_BUFFER_BYTES
