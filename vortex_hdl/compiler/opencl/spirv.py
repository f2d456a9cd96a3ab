"""SPIR-V to the IR that `link` takes, through Khronos's translator."""

import struct
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...errors import CompileError, InputError
from ...tools.cache import cached, digest
from ...tools.toolsets import Toolset
from .. import target
from ..llvm import Module
from ..llvm.process import run_with_llvm
from ..lowering.binary import Binary, BuildError, Kind
from ..lowering.library import fingerprint
from ..lowering.narrowing import narrow
from .options import compiler_flags

SPIRV = Toolset("spirv", "19.1.13", ("llvm-spirv-19 ==19.1.13",), ("llvm-spirv-19",))
VERSIONS = ((1, 0), (1, 1), (1, 2), (1, 3), (1, 4))

_MAGIC = 0x0723_0203
_HEADER_WORDS = 5
_CAPABILITY, _TYPE_BOOL, _TYPE_INT, _TYPE_FLOAT, _DECORATE = 17, 20, 21, 22, 71
_SPECIAL_TRUE, _SPECIAL_FALSE, _SPECIAL_NUMBER = 48, 49, 50
_CONVERT_SIGNED, _POINTER_DIFFERENCE = 114, 403
_SPEC_ID = 1
#: The word of the header that is above every id.
_BOUND = 3

# What else the device lacks shows as a built-in that is not defined.
_LACKING = {
    1: "Shader", 15: "ImageMipmap", 17: "Pipes", 19: "DeviceEnqueue", 59: "NamedBarrier", 60: "PipeStorage",
    5603: "FunctionPointersINTEL", 5606: "AsmINTEL", 5817: "VariableLengthArrayINTEL",
}  # fmt: skip


def is_spirv(data: bytes) -> bool:
    return _MAGIC in (int.from_bytes(data[:4], "little"), int.from_bytes(data[:4], "big"))


def specialization_sizes(data: bytes) -> dict[int, int]:
    """The size in bytes of each specialization constant, by its id."""
    try:
        return {number: size for number, (_, size) in _specializations(_words(data)).items()}
    except BuildError:
        # Damage is for the build to report, since only that has a log.
        return {}


def translate_spirv(data: bytes, options: str = "", constants: Mapping[int, bytes] | None = None) -> Binary:
    """An object. `constants` gives values to specialization constants."""
    compiler_flags(options)
    words = _words(data)
    _check(words)
    _specialize(words, constants or {})

    def build(directory: Path) -> None:
        module = _packed(_with_differences_narrowed(words))
        with tempfile.TemporaryDirectory() as scratch:
            (directory / "object.bc").write_bytes(_translated(module, Path(scratch)))

    entry = cached("opencl-objects", digest(fingerprint(), SPIRV.found_version(), _packed(words)), build)
    return Binary(Kind.OBJECT, (entry / "object.bc").read_bytes())


def _translated(module: bytes, scratch: Path) -> bytes:
    (scratch / "module.spv").write_bytes(module)
    arguments = ["-r", "--spirv-target-env=CL2.0", "module.spv", "-o", "module.bc"]
    result = SPIRV.run(SPIRV.programs[0], arguments, cwd=scratch, check=False)
    if result.returncode:
        reason = result.stderr.partition("PLEASE submit")[0].strip() or "the translator crashed on it"
        raise BuildError(f"error: the SPIR-V module is malformed or not supported: {reason}\n")
    try:
        return run_with_llvm(_adapted, (scratch / "module.bc").read_bytes())
    except CompileError as error:
        raise BuildError(str(error)) from None


def _adapted(bitcode: bytes) -> bytes:
    module = Module.read(bitcode)
    for function in module.functions:
        # The translator's LLVM has other rules for these hints.
        for call in function.calls if function.name.startswith("llvm.lifetime.") else ():
            call.erase()
    module.verify("the SPIR-V module is malformed")
    # An id is read as a vector of three. Dropping the unused two tells how many dimensions a kernel has.
    module.optimise("function(instsimplify,dce)", target.FEATURES)
    is_wide = module.triple.startswith("spir64")
    module.retarget(target.TRIPLE, target.DATA_LAYOUT)
    if is_wide:
        narrow(module)
    return module.bitcode()


def _words(data: bytes) -> list[int]:
    if not is_spirv(data):
        raise InputError("This is not SPIR-V: it does not start with the magic number 0x07230203")
    if len(data) % 4 or len(data) <= 4 * _HEADER_WORDS:
        raise BuildError(f"error: the SPIR-V module is truncated, at {len(data)} bytes\n")
    return list(struct.unpack(f"{'<' if data[0] == _MAGIC & 0xFF else '>'}{len(data) // 4}I", data))


def _packed(words: list[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)


def _instructions(words: list[int]) -> Iterator[tuple[int, int, list[int]]]:
    """The position, opcode and operands of each."""
    position = _HEADER_WORDS
    while position < len(words):
        length, opcode = divmod(words[position], 1 << 16)
        if not 1 <= length <= len(words) - position:
            raise BuildError(f"error: the SPIR-V module is truncated or malformed at byte {4 * position}\n")
        yield position, opcode, words[position + 1 : position + length]
        position += length


def _check(words: list[int]) -> None:
    version = words[1] >> 16, words[1] >> 8 & 0xFF
    if version not in VERSIONS:
        shown = ["{}.{}".format(*each) for each in (version, VERSIONS[-1])]
        raise BuildError(f"error: the module is SPIR-V {shown[0]}, and this device takes 1.0 to {shown[1]}\n")
    needed = [
        each for _, opcode, operands in _instructions(words) if opcode == _CAPABILITY for each in operands
    ]
    if lacking := [_LACKING[number] for number in needed if number in _LACKING]:
        raise BuildError(f"error: the SPIR-V module needs {', '.join(lacking)}, which this device lacks\n")


def _with_differences_narrowed(words: list[int]) -> list[int]:
    """The translator makes each difference of pointers 64 bits wide, so a store of one would overrun."""
    result, narrow_types = words[:_HEADER_WORDS], set()
    for position, opcode, operands in _instructions(words):
        if opcode == _TYPE_INT and len(operands) >= 2 and operands[1] < 64:
            narrow_types.add(operands[0])
        if opcode == _POINTER_DIFFERENCE and len(operands) == 4 and operands[0] in narrow_types:
            (type_, name, *pointers), wide = operands, result[_BOUND]
            result[_BOUND] = (wide + 1) & 0xFFFF_FFFF
            result += [words[position], type_, wide, *pointers, 4 << 16 | _CONVERT_SIGNED, type_, name, wide]
        else:
            result += [words[position], *operands]
    return result


def _specializations(words: list[int]) -> dict[int, tuple[int, int]]:
    """The position and size of each specialization constant. Decorations and types precede their uses."""
    numbers, sizes, found = {}, {}, {}
    for position, opcode, operands in _instructions(words):
        if opcode == _DECORATE and len(operands) == 3 and operands[1] == _SPEC_ID:
            numbers[operands[0]] = operands[2]
        elif opcode in (_TYPE_INT, _TYPE_FLOAT) and len(operands) >= 2:
            sizes[operands[0]] = operands[1] // 8
        elif opcode == _TYPE_BOOL and operands:
            sizes[operands[0]] = 1
        elif opcode in (_SPECIAL_TRUE, _SPECIAL_FALSE, _SPECIAL_NUMBER) and len(operands) >= 2:
            type_, result = operands[:2]
            if result in numbers and type_ in sizes:
                found[numbers[result]] = position, sizes[type_]
    return found


def _specialize(words: list[int], constants: Mapping[int, bytes]) -> None:
    """Replaces the constants' default values."""
    found = _specializations(words)
    for number, data in constants.items():
        if number not in found or len(data) != found[number][1]:
            raise InputError(
                f"The SPIR-V module has no specialization constant {number} of {len(data)} bytes"
            )
        position = found[number][0]
        length, opcode = divmod(words[position], 1 << 16)
        if opcode == _SPECIAL_NUMBER:
            value = int.from_bytes(data, "little")
            words[position + 3 : position + length] = [
                value >> 32 * i & 0xFFFF_FFFF for i in range(length - 3)
            ]
        else:
            words[position] = length << 16 | (_SPECIAL_TRUE if any(data) else _SPECIAL_FALSE)
