"""Does what a command line of `nvcc` asks: compiles each source, and links the program."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from ...compiler import cuda
from ...compiler.cuda.front_end import Source
from ...errors import InputError
from ...files import read_bytes, write_bytes
from ...tools.toolsets import LLVM
from . import toolkit
from .host_compiler import HostCompiler
from .options import Request

DEVICE_SUFFIXES = (".cu", ".hip")
_CXX_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".C")
_LINKED = re.compile(r".*\.(o|obj|cu_o|a|lib|so(\.\d+)*)")
_INCLUDES_HIP = re.compile(rb'#\s*include\s*[<"]hip/hip_runtime\.h')
_HIP_FLAGS = ("-D__HIPCC__=1", "-D__HIP__=1", "-include", "hip/hip_runtime.h")
_LARGEST_SOURCE = 1 << 28


def outputs_of(request: Request) -> list[str]:
    if not request.inputs:
        raise InputError("No input files (see `vortex-hdl cuda --help`)")
    if request.goal == "compile":
        if request.output and request.inputs[1:]:
            raise InputError("With -c, -o names the object of a single source")
        return [request.output or f"{path.stem}.o" for path in request.inputs]
    usual = {"link": ["a.out"], "device link": ["a_dlink.o"], "archive": ["a.a"], "preprocess": []}
    return [request.output] if request.output else usual[request.goal]


def build(request: Request) -> None:
    if sys.platform != "linux":
        raise InputError("CUDA and HIP programs can be built on Linux only")
    outputs = outputs_of(request)
    with tempfile.TemporaryDirectory() as scratch:
        builder = _Builder(request, Path(scratch))
        if request.goal == "preprocess":
            text = b"".join(builder.compiled(path).read_bytes() for path in request.inputs)
            write_bytes(outputs[0], text) if outputs else sys.stdout.buffer.write(text)
            return
        if request.goal == "compile":
            made = [
                builder.compiled(path, output) for path, output in zip(request.inputs, outputs, strict=True)
            ]
        else:
            made = [builder.combined(outputs[0])]
        for path, output in zip(made, outputs, strict=True):
            write_bytes(output, path.read_bytes())
            if request.goal == "link" and Path(output).is_file():
                shutil.copymode(path, output)


def language_of(path: Path, said: str | None) -> str | None:
    """None for a file that only the linker reads. As with hipcc, a C++ source may be one for HIP."""
    text = read_bytes(path, limit=_LARGEST_SOURCE) if not _LINKED.fullmatch(path.name) else None
    if text is None:
        return None
    if path.suffix == ".c" and said in (None, "hip"):
        return "c"
    if said:
        return "cu" if said == "cuda" else said
    if path.suffix in DEVICE_SUFFIXES:
        return path.suffix[1:]
    if path.suffix in _CXX_SUFFIXES:
        return "hip" if _INCLUDES_HIP.search(text) else "c++"
    raise InputError(f"Cannot tell the language of {path}; name it with -x")


class _Builder:
    def __init__(self, request: Request, scratch: Path) -> None:
        self._request, self._scratch = request, scratch
        self._compiler = HostCompiler(request.host_compiler)
        # Ours come first, since a Makefile may name the directory of NVIDIA's.
        self._flags = [f"-I{toolkit.headers()}", *request.shared_flags]

    def compiled(self, path: Path, named: str = "") -> Path:
        """An object, or the preprocessor's text. `named` is what a file of dependencies calls it."""
        request, language = self._request, language_of(path, self._request.language)
        if language is None:
            return path
        directory = Path(tempfile.mkdtemp(dir=self._scratch))
        output, host_flags = directory / f"{path.stem}.o", [*request.host_flags, *self._dependencies(named)]
        if language in ("c", "c++"):
            flags = [flag for flag in self._flags if language == "c++" or not flag.startswith("-std=c++")]
            self._compiler.run(["-c", "-x", language, *flags, *host_flags, path, "-o", output])
            return output
        own = _HIP_FLAGS if language == "hip" else ("-D__NVCC__=1",)
        own += ("-D__CUDACC_RDC__=1",) * request.relocatable
        source = Source(path, [*self._compiler.clang_flags, *self._flags], own, directory)
        unit = cuda.Unit(b"")
        if request.goal != "preprocess":
            unit = source.compile_for_device(request.device_flags, request.relocatable)
        # Clang's OpenMP needs a library of its own, so a CUDA source's loops stay serial.
        source.compile_for_host(unit, [flag for flag in host_flags if flag != "-fopenmp"], output)
        if request.goal in ("compile", "archive") and not unit.relocatable:
            cuda.link([unit])
        return output

    def combined(self, named: str) -> Path:
        request, output = self._request, self._scratch / "output"
        if request.goal == "device link":
            # The runtime links device code, so this object has nothing to hold.
            self._compiler.run(["-c", "-x", "c", "/dev/null", "-o", output])
            return output
        objects = [self.compiled(path, named).absolute() for path in request.inputs]
        if request.goal == "archive":
            LLVM.run("llvm-ar", ["qcsL", output, *objects])
            return output
        runtime = toolkit.library(self._compiler)
        self._compiler.run(
            [*objects, *request.host_flags, *request.link_flags, runtime, "-pthread", "-o", output]
        )
        # This finds the device code's errors now, and leaves it linked in the cache.
        if units := cuda.Unit.all_in(output.read_bytes()):
            cuda.link(units)
        return output

    def _dependencies(self, named: str) -> list[str]:
        flags = list(self._request.dependency_flags)
        if named and ("-MD" in flags or "-MMD" in flags):
            flags += () if "-MF" in flags else ("-MF", str(Path(named).with_suffix(".d")))
            flags += () if "-MT" in flags else ("-MQ", named)
        return flags
