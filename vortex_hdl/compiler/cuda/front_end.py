"""Runs clang on a CUDA source twice: for the device, and then for the host with the device's code inside."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ...errors import CompileError
from ...tools.toolsets import LLVM
from . import plain_kernels
from .respelling import respelled
from .units import Unit

_BOTH = [
    "--no-default-config", "-x", "cuda", "-nocudainc", "-nocudalib", "--offload=spirv64", "-c",
    # No toolkit of NVIDIA's is looked for. From this version on, a launch is a call of cudaLaunchKernel.
    "--cuda-path=/dev/null", "-Xclang", "-target-sdk-version=11.8",
    "-D__CUDACC__=1", "-D__CUDACC_VER_MAJOR__=11", "-D__CUDACC_VER_MINOR__=8", "-D__CUDACC_VER_BUILD__=0",
    "-U__CUDA_ARCH_LIST__", "-include", "cuda_runtime.h",
    # nvcc lets these pass.
    "-fno-strict-return", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
    "-Wno-dynamic-exception-spec", "-Wno-vla-cxx-extension", "-Wno-error=non-pod-varargs",
]  # fmt: skip
_DEVICE = [
    "--cuda-device-only", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes", "-w",
    # The driver has no debug information for this target.
    "-Xclang", "-debug-info-kind=constructor", "-Xclang", "-dwarf-version=4", "-fno-discard-value-names",
    "-U__CUDA_ARCH__", "-D__CUDA_ARCH__=700", "-fno-strict-aliasing",
    "-fno-stack-protector", "-U_FORTIFY_SOURCE",
]  # fmt: skip
#: Programs were tried with GCC, under which a random generator's overflowing `int` happens to wrap.
_HOST = ["--cuda-host-only", "-fwrapv", "-Qunused-arguments", "-Wno-unknown-warning-option"]

#: What clang says of a feature that is absent, and that feature.
_ABSENT = {
    r"constraint .* in asm|unknown register name": "inline PTX",
    r"kernel launch from __device__|reference to __global__ function": "launches from a kernel",
    r"'(cu(blas|dnn|fft|rand|solver|sparse|tensor|lass)|npp|nccl|nvml|nvrtc|nvtx|nvToolsExt|thrust/|cub/|cuda/"
    r"|hip(blas|cub|fft|rand|sparse)|roc)[^']*' file not found": "libraries of NVIDIA's or AMD's",
    r"'cuda_\w+_interop.h' file not found|'cuda(GL|Graphics)": "graphics interfaces",
    r"undeclared identifier 'cu[A-Z]|unknown type name 'CU[a-z]": "driver API",
    r"(undeclared identifier|unknown type name) '(cuda|hip)Graph(?!ics)": "graphs",
    r"'(tex\w+(Layered|Lod|gather)|texCubemap|surf\dD|cudaSurface|cudaArrayLayered)|named 'surface'": (
        "surfaces, and no layered, cubic or mipmapped textures"
    ),
    r"undeclared identifier '(cuda|hip)LaunchCooperativeKernel": "barrier over a whole grid",
}
_ERROR = re.compile(r"^(.+?):(\d+):(\d+): error: (.*)", re.MULTILINE)


class Source:
    """`flags` are for both sides, and those of the `language` follow CUDA's. `scratch` is its own."""

    def __init__(self, path: Path, flags: Sequence[str], language: Sequence[str], scratch: Path) -> None:
        self._path, self._scratch = path, scratch
        self._flags = [*_BOTH, *language, *flags]
        self._copies: dict[str, Path] = {}

    def compile_for_device(self, flags: Sequence[str], relocatable: bool) -> Unit:
        output = self._scratch / "device.bc"
        try:
            self._clang([*_DEVICE, *flags, "-o", output])
        except CompileError:
            self._clang([*_DEVICE, *flags, plain_kernels.FLAG, "-o", output])
        return Unit(output.read_bytes(), relocatable)

    def compile_for_host(self, unit: Unit, flags: Sequence[str], output: Path) -> None:
        carried = self._scratch / "unit"
        carried.write_bytes(unit.to_bytes())
        embed = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", carried]
        sys.stderr.write(self._clang([*_HOST, *embed, *flags, "-o", output]))

    def _clang(self, arguments: Sequence[str | Path]) -> str:
        """Returns the warnings."""
        while (done := LLVM.run("clang", [*self._flags, *arguments, self._path], check=False)).returncode:
            if not self._respell(done.stderr):
                absent = [feature for pattern, feature in _ABSENT.items() if re.search(pattern, done.stderr)]
                log = (
                    done.stderr.partition("PLEASE submit")[0]
                    or f"clang ended with status {done.returncode}\n"
                )
                notes = "".join(f"This GPU has no {feature}.\n" for feature in absent)
                raise CompileError(f"{self._path.name} does not compile:\n{log}{notes}".rstrip())
        return done.stderr

    def _respell(self, log: str) -> bool:
        """Gives clang a copy of each file whose errors may be of spelling. Returns whether it did."""
        errors: dict[str, list[tuple[int, int, str]]] = {}
        for name, line, column, message in _ERROR.findall(log):
            if Path(name).is_file():
                errors.setdefault(name, []).append((int(line), int(column), message))
        changed = False
        for name, own in errors.items():
            text = self._copies.get(name, Path(name)).read_bytes()
            if (new := respelled(text, own)) != text:
                if name not in self._copies:
                    self._copies[name] = self._scratch / f"respelled{len(self._copies)}"
                    self._flags += "-Xclang", "-remap-file", "-Xclang", f"{name};{self._copies[name]}"
                self._copies[name].write_bytes(new)
                changed = True
        return changed
