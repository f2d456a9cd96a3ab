"""The names that Vortex's headers give to things of which this GPU's own code has no need."""

from itertools import product

from ..isa import csrs, memory_map

#: The units that VX_CAPS_ISA_FLAGS can report, from bit 32 up.
ISA_EXTENSIONS = ("ICACHE", "DCACHE", "L2CACHE", "L3CACHE", "LMEM", "ZICOND", "TCU")

#: The device configuration registers, from 1 up. Only the host API uses them.
_CONFIGURATION_REGISTERS = ("STARTUP_ADDR0", "STARTUP_ADDR1", "STARTUP_ARG0", "STARTUP_ARG1", "MPM_CLASS")

#: What marks a `__kernel` function of Vortex 3.0.
KERNEL_ANNOTATION = "vortex.kernel"
#: The CSRs in which such a function finds its place in the grid. They exist only in the compiler.
BLOCK_CSRS = {
    f"CTA_{name}": number
    for number, name in enumerate(
        (
            "ID", "RANK", "SIZE",
            *map("_".join, product(("THREAD_ID", "BLOCK_ID", "BLOCK_DIM", "GRID_DIM"), "XYZ")),
            "LMEM_ADDR", "CLUSTER_SIZE",
        ),
        0xCD0,
    )
}  # fmt: skip
#: How many numbered barriers each of its blocks has.
BARRIER_NUMBERS = 32

_REGIONS = {
    "USER_BASE": memory_map.USER_BASE, "STACK_BASE": memory_map.STACK_TOP,
    "LMEM_BASE": memory_map.LOCAL_MEMORY_BASE, "IO_BASE": memory_map.IO_BASE, "IO_END": memory_map.USER_BASE,
}  # fmt: skip

_ZERO_CSRS = {
    "SATP": 0x180, "MSTATUS": 0x300, "MEDELEG": 0x302, "MIDELEG": 0x303, "MIE": 0x304, "MTVEC": 0x305,
    "MEPC": 0x341, "MCAUSE": 0x342, "PMPCFG0": 0x3A0, "PMPADDR0": 0x3B0, "MNSTATUS": 0x744,
    "MVENDORID": 0xF11, "MARCHID": 0xF12, "MIMPID": 0xF13,
}  # fmt: skip

_CACHE_EVENTS = ("READS", "WRITES", "MISS_R", "MISS_W", "BANK_ST", "MSHR_ST")
#: The counters of each class, from the fourth up. They read as 0, as on a Vortex built without them.
_COUNTERS = {
    "NONE": (),
    "CORE": (
        "SCHED_ID", "SCHED_ST", "IBUF_ST", "SCRB_ST", "OPDS_ST", "SCRB_ALU", "SCRB_FPU", "SCRB_LSU",
        "SCRB_SFU", "SCRB_CSRS", "SCRB_WCTL", "IFETCHES", "LOADS", "STORES", "IFETCH_LT", "LOAD_LT",
        "SCRB_VPU", "SCRB_TCU",
    ),
    "MEM": (
        "ICACHE_READS", "ICACHE_MISS_R", "ICACHE_MSHR_ST",
        *(f"{cache}CACHE_{event}" for cache in ("D", "L2", "L3") for event in _CACHE_EVENTS),
        "MEM_READS", "MEM_WRITES", "MEM_LT", "LMEM_READS", "LMEM_WRITES", "LMEM_BANK_ST", "MEM_BANK_ST",
        "COALESCER_MISS",
    ),
}  # fmt: skip


def numbers() -> dict[str, int]:
    """For VX_types.h."""
    counters = {"RESERVED": 1, "USER": 3}
    for names in _COUNTERS.values():
        counters |= {name: index for index, name in enumerate(names, 3)}
    registers = len(_CONFIGURATION_REGISTERS)
    return (
        {f"VX_CSR_{name}": number for name, number in (_ZERO_CSRS | BLOCK_CSRS).items()}
        | {f"VX_MEM_{name}_ADDR": address for name, address in _REGIONS.items()}
        | {"__VX_BARRIER_NUMBERS": BARRIER_NUMBERS}
        | {f"VX_CSR_MPM_{name}": csrs.MPM_BASE + index for name, index in counters.items()}
        | {f"VX_CSR_MPM_{name}_H": csrs.MPM_BASE_H + index for name, index in counters.items()}
        | {f"VX_DCR_BASE_{name}": number for number, name in enumerate(_CONFIGURATION_REGISTERS, 1)}
        | {"VX_DCR_BASE_STATE_BEGIN": 1, "VX_DCR_BASE_STATE_END": 1 + registers}
        | {"VX_DCR_BASE_STATE_COUNT": registers, "VX_CSR_ADDR_BITS": 12, "VX_DCR_ADDR_BITS": 12}
        | {f"VX_DCR_MPM_CLASS_{name}": number for number, name in enumerate(_COUNTERS)}
        | {f"RISCV_CUSTOM{number}": opcode for number, opcode in enumerate((0x0B, 0x2B, 0x5B, 0x7B))}
    )


def facts() -> dict[str, int | str]:
    """For VX_config.h. A program runs on any shape, so no size of the hardware is among them."""
    standard = {letter: ord(letter) - ord("A") for letter in "ACDEFHIMNQSUV"}
    return (
        {"XLEN": 32, "XLEN_32": "", "FLEN": 32, "FLEN_32": "", "MEM_ADDR_WIDTH": 32}
        | {f"ISA_STD_{letter}": bit for letter, bit in standard.items()}
        | {f"ISA_EXT_{name}": bit for bit, name in enumerate(ISA_EXTENSIONS)}
        | {f"EXT_{letter}_ENABLED": csrs.MISA_VALUE >> standard[letter] & 1 for letter in "ACDFMV"}
        | {"EXT_ZICOND_ENABLED": 1, "EXT_TCU_ENABLED": 0, "LMEM_ENABLED": 1}
        | {f"{name}_ENABLE": "" for name in ("EXT_F", "EXT_M", "EXT_ZICOND", "LMEM")}
    )
