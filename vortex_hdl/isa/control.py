"""The control registers, through which a host starts the GPU and learns how a run ended."""

from enum import IntEnum, IntFlag

IDENTITY = 0x5658_4801  # "VXH", and the version of this register map
#: Cycles from a write of SELECT until the registers that it steers may be addressed.
SELECT_CYCLES = 8
#: Cycles for which the GPU must have been idle before COUNTER is exact.
COUNTER_CYCLES = 64
#: A `bar` or `wspawn` that asks for more counts as asking for this many, which is what WARP_WAIT can show.
LARGEST_BARRIER_COUNT = 255


class Register(IntEnum):
    """Byte offsets of 32-bit registers. Only COMMAND, the launch registers and SELECT can be written."""

    IDENTITY = 0x00
    #: Bytes 0 to 3 hold the counts of threads, warps and cores, and log2 of the local memory's size.
    #: Bit 31 is set if there is a matrix unit.
    SHAPE = 0x04
    COMMAND = 0x08
    STATUS = 0x0C

    # Launch registers. They reset to Vortex's values, and must not change during a run.
    START_ADDRESS = 0x10
    #: The value of `mscratch` when a run starts.
    ARGUMENT = 0x14
    #: The stacks fill the STACK_SIZE bytes below STACK_TOP, which is a multiple of 256. The size is 0, or
    #: a multiple of STACK_STRIDE times the threads of a core.
    STACK_TOP = 0x18
    STACK_SIZE = 0x1C
    STACK_STRIDE = 0x20
    #: Bit 0: fault when a thread writes to `sp` an address outside its own stack.
    STACK_CHECK = 0x24

    EXIT_CODE = 0x30
    CYCLES = 0x38
    CYCLES_HIGH = 0x3C

    #: Bits 15:8 choose the core, and bits 7:0 the warp or Counter, that the registers below describe.
    #: They follow a change within SELECT_CYCLES, and describe a warp only while the GPU is idle.
    SELECT = 0x40
    #: A Cause.
    CAUSE = 0x44
    CAUSE_PC = 0x48
    #: The warp in bits 15:8 and the lane in bits 7:0.
    CAUSE_THREAD = 0x4C
    #: The address, instruction word, CSR number, rounding mode or `sp` at fault.
    CAUSE_VALUE = 0x50
    #: `gp` of warp 0, lane 0.
    GLOBAL_POINTER = 0x54
    #: The first conditional branch on which lanes disagreed in explicit mode, with bit 0 set; else 0.
    DISAGREEMENT_PC = 0x58
    COUNTER = 0x60
    COUNTER_HIGH = 0x64
    #: A Wait in bits 7:0. For a barrier, its number is in bits 15:8 and its count in bits 23:16.
    WARP_WAIT = 0x70
    WARP_PC = 0x74
    WARP_MASK = 0x78


class Command(IntEnum):
    #: Resets the cores, caches and counters, and runs. Memory is kept.
    START = 1
    #: Stops issuing. The GPU is idle once what was issued has finished.
    STOP = 2


class Status(IntFlag):
    BUSY = 1
    #: The run wrote to the exit word.
    EXIT_WRITTEN = 2
    #: The run ended because every running warp waited for another.
    DEADLOCK = 4


class Cause(IntEnum):
    """Why a core stopped early. All but the first three are faults, which stop the other cores too."""

    NONE = 0
    ECALL = 1
    EBREAK = 2
    ILLEGAL_INSTRUCTION = 3
    ILLEGAL_CSR = 4
    ILLEGAL_ROUNDING_MODE = 5
    NULL_ACCESS = 6
    MISALIGNED_ACCESS = 7
    BUS_ERROR = 8
    IPDOM_OVERFLOW = 9
    IPDOM_UNDERFLOW = 10
    #: A jump to an address below IO_BASE, or to one that is no multiple of 4. The PC is the jump's.
    BAD_JUMP = 11
    STACK_OVERRUN = 12
    #: A matrix instruction, while some but not all of four lanes that work together are active.
    DIVIDED_QUAD = 13


class Wait(IntEnum):
    """What a warp is doing."""

    STOPPED = 0
    RUNNING = 1
    BARRIER = 2
    GLOBAL_BARRIER = 3
    WSPAWN = 4
    #: At a `sync` that lanes dropped by `pred` cannot reach.
    SYNC = 5


class Counter(IntEnum):
    """A core's event counters. Their names, in lower case, are keys of `--stats`."""

    WARP_INSTRUCTIONS = 0
    THREAD_INSTRUCTIONS = 1

    # A core has `issue_width` slots in each cycle. An empty one is charged to one of these, for one of the
    # warps that could use it, in turn.
    #: The warp's next instruction has not been fetched.
    STALL_FETCH = 2
    #: It waits for a branch, a jump or a change of thread mask.
    STALL_BRANCH = 3
    #: It waits for a result of the ALU, the multiplier, a shuffle or a CSR, or for a write port.
    STALL_ALU = 4
    STALL_FPU = 5
    STALL_DIVIDER = 6
    #: It waits for the load-store unit, for neither of the next two reasons.
    STALL_LOAD_STORE = 7
    #: It waits for the load-store unit, and that waits for memory.
    STALL_CACHE_MISS = 8
    #: It waits for the load-store unit, and that needs several passes for one instruction.
    STALL_BANK_CONFLICT = 9
    #: Every live warp of the slot waits at a barrier or a `wspawn`.
    STALL_BARRIER = 10
    #: The slot has no live warp, or the core has been stopped.
    STALL_NO_WARP = 11

    #: Instructions fetched, and line fills that a fetch started.
    ICACHE_HITS = 12
    ICACHE_MISSES = 13
    # Passes of the load-store unit. A load that finds its line still in flight is a miss.
    DCACHE_HITS = 14
    DCACHE_MISSES = 15
    DCACHE_STORES = 16
    LOCAL_MEMORY_PASSES = 17
    #: Lines that the data prefetcher asked memory for.
    DCACHE_PREFETCHES = 18
    #: Branches and jumps that divided a path.
    DIVERGENT_BRANCHES = 19
    #: An empty slot again: its warp waits for the matrix unit.
    STALL_MATRIX = 20
