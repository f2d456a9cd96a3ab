"""The flags that device code needs, and the steps from a source to an object file."""

from collections.abc import Sequence
from pathlib import Path

from ...errors import CompileError
from ...files import PACKAGE
from ...tools.toolsets import LLVM
from .. import target
from ..block_order import Order, order_blocks
from ..headers import header_directory

FIRMWARE = PACKAGE / "firmware"

OPTIMIZATIONS = ("0", "1", "2", "3", "s", "z", "g")

_CODE_FLAGS = (
    # The assembler rejects clang's own DWARF 5 directives for a source named ./x.c.
    "-gdwarf-4", "-gline-tables-only",
    "-ffunction-sections", "-fno-math-errno", "-fno-exceptions", "-fno-rtti",
    "-ftls-model=local-exec", "-Xclang", "-mlong-double-64",
    # Nothing that depends on which lanes are active may be duplicated or moved into a branch.
    "-fconvergent-functions",
    *(word for option in target.CODE_GENERATOR_OPTIONS for word in ("-mllvm", option)),
)  # fmt: skip

# Programs widen the thread mask in the middle of a function, and the new lanes hold none of the addresses
# that lane 0 computed before, the frame pointer among them.
_WIDENING_FLAGS = ("-mllvm", "-riscv-enable-global-merge=false", "-fomit-frame-pointer")
# The compilers of the time only warned of these, and merged tentative definitions.
_OLD_C_FLAGS = ("-fcommon",) + tuple(
    f"-Wno-error={name}"
    for name in (
        "implicit-function-declaration", "implicit-int", "int-conversion", "incompatible-pointer-types",
        "incompatible-function-pointer-types",
    )
)  # fmt: skip

_API_FLAGS = {
    "2019": (*_WIDENING_FLAGS, *_OLD_C_FLAGS, "-fno-inline"),
    "2020": (*_WIDENING_FLAGS, *_OLD_C_FLAGS),
    "2.x": _WIDENING_FLAGS,
}
_API_HEADERS = {"2019": ("2019/vx_api", "2019/intrinsics"), "2020": ("2020",), "2.x": ("2.x",)}
APIS = tuple(_API_FLAGS)


def header_flags(api: str) -> list[str]:
    directories = [FIRMWARE / "include" / name for name in (*_API_HEADERS[api], "standard")]
    directories += [FIRMWARE / "math" / "include", header_directory()]
    return ["-nostdlibinc", "-DXLEN_32", *(f"-isystem{directory}" for directory in directories)]


def code_flags(api: str) -> list[str]:
    return [*_CODE_FLAGS, *_API_FLAGS[api]]


def clang(arguments: Sequence[str | Path], *, failure: str) -> tuple[str, str]:
    """Runs clang for the device, and returns its output and its warnings."""
    result = LLVM.run("clang", [*target.CLANG_FLAGS, "-Qunused-arguments", *arguments], check=False)
    if result.returncode:
        raise CompileError(f"{failure}:\n{result.stderr.rstrip()}")
    return result.stdout, result.stderr


def generate_code(
    bitcode: bytes, flags: Sequence[str], output: Path, *, failure: str, order: Order | None
) -> str:
    """Writes the object file of a module that is optimised already, and returns the warnings."""
    module, listing = output.with_suffix(".bc"), output.with_suffix(".s")
    module.write_bytes(bitcode)
    arguments = [*flags, "-Xclang", "-disable-llvm-passes", "-Wno-override-module", "-x", "ir", module]
    if order is None:
        return clang([*arguments, "-c", "-o", output], failure=failure)[1]
    assembly, warnings = clang([*arguments, "-S", "-o", "-"], failure=failure)
    listing.write_text(order_blocks(assembly, order), encoding="utf-8")
    return warnings + clang(["-c", listing, "-o", output], failure=failure)[1]
