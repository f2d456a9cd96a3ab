"""The instruction table and the disassembler against llvm-objdump."""

import random
import re

import pytest

from vortex_hdl.isa.disassembler import disassemble
from vortex_hdl.isa.instructions import CUSTOM_OPCODES, INSTRUCTIONS, field_of, lookup
from vortex_hdl.tools.toolsets import LLVM

STANDARD = [row for row in INSTRUCTIONS if row.match & 0x7F not in CUSTOM_OPCODES]


def objdump(words, directory):
    source, target = directory / "words.s", directory / "words.o"
    source.write_text("".join(f".insn 4, {word:#x}\n" for word in words))
    LLVM.run(
        "clang", ["--target=riscv32", "-march=rv32imaf_zicond_zacas_zifencei", "-c", source, "-o", target]
    )
    text = LLVM.run("llvm-objdump", ["-d", "-M", "no-aliases", "--no-show-raw-insn", target]).stdout
    lines = re.findall(r"^ +[0-9a-f]+:\s+(.*)$", text, re.MULTILINE)
    assert len(lines) == len(words)
    return lines


def normalised(text):
    """Without what the two may write differently: symbols, leading zeros, and a fence's sets."""
    text = " ".join(re.sub(r" <.*>$", "", text).split())
    text = re.sub(r"0x0+(?=[0-9a-f])", "0x", text)
    return "fence" if text.startswith(("fence ", "fence.tso")) else text


def is_reserved(word):
    """Words that only the table accepts: rounding modes that fault later, and fences' spare fields."""
    row = lookup(word)
    return row is not None and (
        row.name.startswith("fence") or (row.has("rm") and field_of(word, "funct3") in (5, 6))
    )


def test_standard_instructions_read_as_in_llvm_objdump(tmp_path):
    rng, words = random.Random(0), []
    for row in STANDARD:
        for _ in range(40):
            word = row.match | rng.getrandbits(32) & ~row.mask
            if row.has("csr"):  # LLVM names more CSRs than the GPU has
                word = word & 0xF_FFFF | rng.choice((0x001, 0x002, 0x003, 0x340, 0xB00, 0xF14, 0x8F0)) << 20
            words.append(row.match if is_reserved(word) else word)
    ours = [normalised(disassemble(word, 4 * index)) for index, word in enumerate(words)]
    assert ours == [normalised(line) for line in objdump(words, tmp_path)]


def test_a_word_is_illegal_just_where_llvm_knows_no_instruction(tmp_path):
    rng = random.Random(1)
    neighbours = [row.match ^ 1 << bit for row in STANDARD for bit in range(2, 32)]
    words = neighbours + [rng.getrandbits(32) | 3 for _ in range(5000)]
    longer = 0x1F  # instructions of more than 32 bits
    words = [word for word in words if word & 0x7F not in CUSTOM_OPCODES and word & longer != longer]
    absent = ("<unknown>", "amocas.d", "sret", "wfi", "dret", "sfence.vma")
    for word, line in zip(words, objdump(words, tmp_path), strict=True):
        row, name = lookup(word), line.split()[0]
        if not is_reserved(word):
            expected = None if name.startswith(absent) else re.sub(r"\.(aq|rl|aqrl)$", "", name)
            assert (row and row.name) == expected, f"{word:08x} {line}"


@pytest.mark.parametrize(
    ("word", "text"),
    [
        (0x0005_006B, "tmc.2020 a0"), (0x00B5_106B, "wspawn.2020 a0, a1"), (0x0005_206B, "split.2020 a0"),
        (0x0000_306B, "join.2020"), (0x00B5_406B, "bar.2020 a0, a1"), (0x0005_000B, "tmc a0"),
        (0x00B5_100B, "wspawn a0, a1"), (0x0005_250B, "split a0, a0"), (0x0015_250B, "split_n a0, a0"),
        (0x0005_300B, "join a0"), (0x00B5_400B, "bar a0, a1"), (0x00B5_500B, "pred a0, a1"),
        (0x00B5_508B, "pred_n a0, a1"), (0x0000_700B, "sync"), (0x0205_050B, "vote.all a0, a0"),
        (0x02B5_450B, "shfl.up a0, a0, a1"), (0xFFFF_FFFF, ".word 0xffffffff"),
        (0x60B5_055B, "mma.f16 fa0, a0, a1, fa2"), (0x60B5_355B, "mma.u8 fa0, a0, a1, fa2"),
        (0x02B5_255B, "dot.i8.u8 a0, a0, a1"),
    ],
)  # fmt: skip
def test_custom_words_have_their_names(word, text):
    assert disassemble(word) == text
