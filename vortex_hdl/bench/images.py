"""The benchmarks in C. Each is a memory image that runs from reset on one core, of ours or of Vortex's."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..isa.memory_map import STARTUP_ADDRESS
from ..runtime.device import Device
from ..runtime.loaders import parse_raw
from ..runtime.result import Result
from ..tools.cache import cached, digest
from ..tools.toolsets import LLVM
from .data import KERNELS, Array

IMAGE_BYTES = 0x4_0000
#: Offsets in an image.
_ARGUMENTS, _X, _Y, _OUT = 0x8000, 0x1_0000, 0x2_0000, 0x3_0000
#: The flags of the images that Vortex ran. With others, the cycle counts could not be compared.
_FLAGS = (
    "--target=riscv32", "-march=rv32imf", "-mabi=ilp32f", "-O3", "-ffreestanding", "-fno-math-errno",
    "-ffp-contract=off", "-ffunction-sections", "-mno-relax", "-nostdlib", "-fuse-ld=lld",
    "-Wl,--gc-sections,--oformat=binary", "-T", "link.ld", "start.S",
)  # fmt: skip
_SOURCES = "link.ld", "start.S", "kernels.c", "patterns.c"


@dataclass(frozen=True, eq=False)
class Image:
    """The fields from `n` on are the kernel's `args_t`. `reference` computes `out` on the host."""

    function: str
    reference: Callable[["Image"], Array]
    n: int
    x: Array
    y: Array | None = None
    out: Array | None = None
    dim: int = 0
    iters: int = 0
    alpha: float = 0
    beta: float = 0
    source: str = "kernels.c"

    def before(self) -> bytes:
        return self._memory(self.out)

    def after(self) -> bytes:
        return self._memory(self.reference(self))

    def run(self, device: Device) -> tuple[Result, bool]:
        """The result, and whether the whole image is then as it should be."""
        device.load(parse_raw(self.before(), self.function))
        result = device.run()
        return result, device.read(STARTUP_ADDRESS, IMAGE_BYTES) == self.after()

    def _memory(self, out: Array | None) -> bytes:
        shift = max(self.dim.bit_length() - 1, 0)
        pointers = (STARTUP_ADDRESS + offset for offset in (_X, _Y, _OUT))
        arguments = struct.pack(
            "<4I2f3I", self.n, self.dim, shift, self.iters, self.alpha, self.beta, *pointers
        )
        arrays = {_X: self.x, _Y: self.y, _OUT: out}
        parts = {offset: array.tobytes() for offset, array in arrays.items() if array is not None}
        memory = bytearray(IMAGE_BYTES)
        for offset, data in (parts | {0: self._code(), _ARGUMENTS: arguments}).items():
            memory[offset : offset + len(data)] = data
        return bytes(memory)

    def _code(self) -> bytes:
        arguments = [*_FLAGS, f"-DKERNEL={self.function}", self.source]

        def build(entry: Path) -> None:
            LLVM.run("clang", [*arguments, "-o", entry / "code.bin"], cwd=KERNELS)

        key = digest(LLVM.found_version(), *arguments, *((KERNELS / name).read_bytes() for name in _SOURCES))
        return (cached("benchmarks", key, build) / "code.bin").read_bytes()
