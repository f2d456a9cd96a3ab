"""Runs clang on a CUDA source twice: for the device, and then for the host with the device's code inside."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ...errors import CompileError
from ...tools.toolsets import LLVM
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

#: What clang says of a feature that is absent, and that feature.
_ABSENT = {
    r"constraint .* in asm|unknown register name": "inline PTX",
    r"kernel launch from __device__|reference to __global__ function": "launches from a kernel",
    r"'(cu(blas|dnn|fft|rand|solver|sparse|tensor|lass)|npp|nccl|nvml|nvrtc|nvtx|nvToolsExt|thrust/|cub/|cuda/"
    r"|hip(blas|cub|fft|rand|sparse)|roc)[^']*' file not found": "libraries of NVIDIA's or AMD's",
    r"'cuda_\w+_interop.h' file not found|'cuda(GL|Graphics)": "graphics interfaces",
    r"undeclared identifier 'cu[A-Z]|unknown type name 'CU[a-z]": "driver API",
    r"(undeclared identifier|unknown type name) '(cuda|hip)Graph(?!ics)": "graphs",
    r"undeclared identifier '(tex3D|tex\w+Layered|texCubemap|surf)|no template named 'surface'": (
        "surfaces, and no textures but those of one and two dimensions"
    ),
}
#: Visual Studio writes a launch as `<< <grid, block >> >`, which nvcc takes and clang does not.
_SPACED_LAUNCH = re.compile(rb"(?<!operator)(?:<< <|< < <)([^;]*?)(?:>> ?>|> > >)(?=\s*\()")
_ERROR_IN = re.compile(r"^(.+?):\d+:\d+: error:", re.MULTILINE)


class Source:
    """`flags` are for both sides, and those of the `language` follow CUDA's. `scratch` is its own."""

    def __init__(self, path: Path, flags: Sequence[str], language: Sequence[str], scratch: Path) -> None:
        self._path, self._scratch = path, scratch
        self._flags = [*_BOTH, *language, *flags]
        self._respelled: set[str] = set()

    def compile_for_device(self, flags: Sequence[str], relocatable: bool) -> Unit:
        output = self._scratch / "device.bc"
        self._clang([*_DEVICE, *flags, "-o", output])
        return Unit(output.read_bytes(), relocatable)

    def compile_for_host(self, unit: Unit, flags: Sequence[str], output: Path) -> None:
        carried = self._scratch / "unit"
        carried.write_bytes(unit.to_bytes())
        embed = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", carried]
        sys.stderr.write(
            self._clang(
                [
                    "--cuda-host-only",
                    "-Qunused-arguments",
                    "-Wno-unknown-warning-option",
                    *embed,
                    *flags,
                    "-o",
                    output,
                ]
            )
        )

    def _clang(self, arguments: Sequence[str | Path]) -> str:
        """Returns the warnings."""
        while (done := LLVM.run("clang", [*self._flags, *arguments, self._path], check=False)).returncode:
            if not [name for name in set(_ERROR_IN.findall(done.stderr)) if self._respell(name)]:
                absent = [feature for pattern, feature in _ABSENT.items() if re.search(pattern, done.stderr)]
                log = (
                    done.stderr.partition("PLEASE submit")[0]
                    or f"clang ended with status {done.returncode}\n"
                )
                notes = "".join(f"This GPU has no {feature}.\n" for feature in absent)
                raise CompileError(f"{self._path.name} does not compile:\n{log}{notes}".rstrip())
        return done.stderr

    def _respell(self, name: str) -> bool:
        if name in self._respelled or not Path(name).is_file():
            return False
        self._respelled.add(name)
        text, count = _SPACED_LAUNCH.subn(rb"<<<\1>>>", Path(name).read_bytes())
        if count:
            copy = self._scratch / f"respelled{len(self._respelled)}"
            copy.write_bytes(text)
            self._flags += "-Xclang", "-remap-file", "-Xclang", f"{name};{copy}"
        return bool(count)
