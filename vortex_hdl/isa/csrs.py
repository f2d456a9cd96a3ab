"""Control and status registers.

An unlisted number faults, and so does a write to one from READ_ONLY_BASE on. Other writes that a register
does not take are ignored.
"""

from enum import IntEnum


class Csr(IntEnum):
    FFLAGS = 0x001
    FRM = 0x002
    FCSR = 0x003
    MISA = 0x301
    MSCRATCH = 0x340
    #: The warp's mode of divergence: the bits of `reconvergence.Mode`.
    RECONVERGE = 0x800
    #: 1 if some lane of the warp has yielded.
    YIELDED = 0x801
    MCYCLE = 0xB00
    MINSTRET = 0xB02
    MCYCLE_H = 0xB80
    MINSTRET_H = 0xB82
    THREAD_ID = 0xCC0
    WARP_ID = 0xCC1
    CORE_ID = 0xCC2
    ACTIVE_WARPS = 0xCC3
    ACTIVE_THREADS = 0xCC4
    MHARTID = 0xF14
    NUM_THREADS = 0xFC0
    NUM_WARPS = 0xFC1
    NUM_CORES = 0xFC2
    LOCAL_MEM_BASE = 0xFC3
    #: The bytes of a core's local memory. Vortex has no such register.
    LOCAL_MEM_SIZE = 0xFE0

    # The 2020 generation's numbers. Its instruction counter counts warps, where MINSTRET counts lanes.
    THREAD_ID_2020 = 0x020
    WARP_ID_2020 = 0x021
    GLOBAL_THREAD_ID_2020 = 0x022
    GLOBAL_WARP_ID_2020 = 0x023
    CORE_ID_2020 = 0x024
    NUM_THREADS_2020 = 0x025
    NUM_WARPS_2020 = 0x026
    NUM_CORES_2020 = 0x027
    CYCLE_2020 = 0xC00
    INSTRET_2020 = 0xC02
    CYCLE_H_2020 = 0xC80
    INSTRET_H_2020 = 0xC82


READ_ONLY_BASE = 0xC00
MPM_BASE = 0xB00
MPM_BASE_H = 0xB80
MPM_COUNT = 32

#: These read as 0: the privileged registers that start-up code sets, the ids, and the other counters.
READ_AS_ZERO = frozenset(
    {0x180, 0x300, 0x302, 0x303, 0x304, 0x305, 0x341, 0x342, 0x3A0, 0x3B0, 0x744, 0xF11, 0xF12, 0xF13}
    | {base + index for base in (MPM_BASE, MPM_BASE_H) for index in (1, *range(3, MPM_COUNT))}
)

#: RV32 with A, F, I, M and non-standard extensions.
MISA_VALUE = 1 << 30 | sum(1 << ord(letter) - ord("A") for letter in "AFIMX")
