"""The GPU, as LLVM is told of it."""

_EXTENSIONS = ("zicond", "zacas")

TRIPLE = "riscv32-unknown-unknown-elf"
DATA_LAYOUT = "e-m:e-p:32:32-i64:64-n32-S128"
ABI = "ilp32f"
FEATURES = ",".join(f"+{name}" for name in (*"maf", *_EXTENSIONS, "relax"))
CLANG_FLAGS = (f"--target={TRIPLE}", f"-march=rv32imaf_{'_'.join(_EXTENSIONS)}", f"-mabi={ABI}")

CODE_GENERATOR_OPTIONS = (
    # Copies of a join block would keep lanes apart, and would give a loop several latches.
    "-disable-early-taildup", "-disable-tail-duplicate", "-tail-dup-placement=false",
    # Every block then ends in a way that says where it goes.
    "-trap-unreachable",
)  # fmt: skip
