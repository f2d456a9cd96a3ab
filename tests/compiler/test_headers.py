"""The generated headers, against the words and numbers that Vortex uses."""

import struct

from vortex_hdl.compiler.cc import compile_program
from vortex_hdl.compiler.images import elf_to_vxbin

WORDS = {
    "VX_TMC(a0)": 0x0005000B, "VX_WSPAWN(a0, a1)": 0x00B5100B, "VX_SPLIT(a0, a0)": 0x0005250B,
    "VX_SPLIT_N(a0, a0)": 0x0015250B, "VX_JOIN(a0)": 0x0005300B, "VX_BAR(a0, a1)": 0x00B5400B,
    "VX_PRED(a0, a1)": 0x00B5500B, "VX_PRED_N(a0, a1)": 0x00B5508B, "VX_SYNC()": 0x0000700B,
    "VX_VOTE_ALL(a0, a0)": 0x0205050B, "VX_SHFL_UP(a0, a0, a1)": 0x02B5450B,
    "VX_TMC_2020(a0)": 0x0005006B, "VX_WSPAWN_2020(a0, a1)": 0x00B5106B, "VX_SPLIT_2020(a0)": 0x0005206B,
    "VX_JOIN_2020()": 0x0000306B, "VX_BAR_2020(a0, a1)": 0x00B5406B,
    ".word VX_CSR_ACTIVE_THREADS": 0xCC4, ".word VX_CSR_MPM_BASE_H": 0xB80,
    ".word VX_DCR_BASE_STARTUP_ARG0": 3, ".word VX_DCR_BASE_MPM_CLASS": 5,
    ".word LMEM_BASE_ADDR": 0xFFFF0000, ".word IO_MPM_ADDR": 0x80, ".word USER_BASE_ADDR": 0x10000,
    ".word RISCV_CUSTOM0": 0x0B, ".word RISCV_CUSTOM1": 0x2B, ".word RISCV_CUSTOM2": 0x5B,
    ".word RISCV_CUSTOM3": 0x7B, ".word VX_CSR_MVENDORID": 0xF11, ".word VX_CSR_MPM_LOAD_LT_H": 0xB92,
    ".word VX_CSR_MPM_COALESCER_MISS": 0xB1F, ".word XLEN": 32, ".word ISA_STD_V": 21,
}  # fmt: skip


def test_macros_assemble_to_vortex_s_words(tmp_path):
    includes = [f"#include <{name}.h>" for name in ("vx_instructions", "VX_types", "VX_config")]
    (tmp_path / "words.S").write_text("\n".join([*includes, "_start:", *WORDS]))
    image = elf_to_vxbin(compile_program([tmp_path / "words.S"]))
    assert dict(zip(WORDS, struct.unpack_from(f"<{len(WORDS)}I", image, 16), strict=True)) == WORDS
