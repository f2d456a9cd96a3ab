"""The command line of `nvcc` and `hipcc`. Its long options have one dash, so argparse cannot read it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError

#: The options that take a value, which follows a space or `=`, by their short names.
_VALUED = {
    "-o": "--output-file", "-I": "--include-path", "-D": "--define-macro", "-U": "--undefine-macro",
    "-L": "--library-path", "-l": "--library", "-O": "--optimize", "-x": "--x", "-std": "--std",
    "-include": "--pre-include", "-isystem": "--system-include", "-ccbin": "--compiler-bindir",
    "-Xcompiler": "--compiler-options", "-Xlinker": "--linker-options", "-rdc": "--relocatable-device-code",
    "-fmad": "--fmad", "-MF": "--dependency-output", "-MT": "--dependency-target-name",
}  # fmt: skip
#: Those that concern NVIDIA's and AMD's hardware and tools.
_IGNORED_VALUED = re.compile(
    r"-arch|-code|-gencode|-Xptxas|-Xnvlink|-Xcudafe|-Xfatbin|-t|--?(gpu-architecture|gpu-code|generate-code"
    r"|ptxas-options|maxrregcount|cudart|ftz|prec-div|prec-sqrt|default-stream|threads|diag-suppress|machine"
    r"|offload-arch|amdgpu-target|rocm-path|cuda-gpu-arch|keep-dir)"
)
_IGNORED = re.compile(
    r"-m64|-v|-G|--?(device-debug|lineinfo|generate-line-info|use_fast_math|(expt-)?extended-lambda|expt-relaxed-constexpr"
    r"|Wno-deprecated-gpu-targets|res-usage|resource-usage|keep|verbose|forward-unknown-to-host-compiler"
    r"|allow-unsupported-compiler|restrict|extra-device-vectorization|fno-gpu-rdc|hip-link|munsafe-fp-atomics)"
)
_ABSENT_OUTPUTS = re.compile(r"--?(ptx|cubin|fatbin|genco|optix-ir|m32)")
_ABSENT_LIBRARIES = re.compile(
    r"cu(blas|dnn|fft|rand|solver|sparse|tensor|til)\w*|npp\w*|nccl|nvrtc|nvToolsExt"
)
_OUR_LIBRARIES = ("cuda", "cudart", "cudart_static", "cudadevrt", "amdhip64")
#: The host's flags that also decide what the source means, and so are the device's too.
_MEANING = re.compile(r"-[DUI].+|-std=.+|-f(un)?signed-char|-fshort-enums|-fms-extensions")


@dataclass
class Request:
    inputs: list[Path] = field(default_factory=list)
    output: str | None = None
    #: One of "link", "compile", "device link", "archive" and "preprocess".
    goal: str = "link"
    #: What -x says that the sources are.
    language: str | None = None
    host_compiler: str | None = None
    relocatable: bool = False
    #: Flags for both sides, for each alone, and for the linker.
    shared_flags: list[str] = field(default_factory=list)
    device_flags: list[str] = field(default_factory=list)
    host_flags: list[str] = field(default_factory=list)
    dependency_flags: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)


def parse(words: Sequence[str]) -> Request:
    request, rest = Request(), iter(words)
    for word in rest:
        name, has_value, value = word.partition("=")
        name = {long: short for short, long in _VALUED.items()}.get(name, name)
        if not word.startswith("-"):
            request.inputs.append(Path(word))
        elif name in _VALUED or _IGNORED_VALUED.fullmatch(name):
            _take_valued(request, name, value if has_value else _value_after(word, rest))
        elif not _IGNORED.fullmatch(word):
            _take_flag(request, word)
    return request


def _value_after(word: str, rest: Iterator[str]) -> str:
    if (value := next(rest, None)) is None:
        raise InputError(f"{word} needs a value")
    return value


def _take_valued(request: Request, name: str, value: str) -> None:
    match name:
        case "-o":
            request.output = value
        case "-x" if value in ("cu", "cuda", "hip", "c", "c++"):
            request.language = value
        case "-x":
            raise InputError(f"-x takes cu, hip, c or c++, not {value!r}")
        case "-I" | "-isystem" | "-include":
            request.shared_flags += [word for each in value.split(",") for word in (name, each)]
        case "-D" | "-U":
            request.shared_flags.append(name + value)
        case "-std":
            request.shared_flags.append(f"-std={value}")
        case "-O":
            request.host_flags.append(name + value)
        case "-L":
            request.link_flags += [name + each for each in value.split(",")]
        case "-l":
            for library in value.split(","):
                if _ABSENT_LIBRARIES.fullmatch(library):
                    raise InputError(f"-l{library}: this GPU has no libraries of NVIDIA's")
                request.link_flags += [name + library] * (library not in _OUR_LIBRARIES)
        case "-Xcompiler":
            for flag in _words(value):
                (request.shared_flags if _MEANING.fullmatch(flag) else request.host_flags).append(flag)
        case "-Xlinker":
            request.link_flags += [word for each in _words(value) for word in (name, each)]
        case "-ccbin":
            request.host_compiler = value
        case "-rdc":
            request.relocatable = value == "true"
        case "-fmad":
            request.device_flags += ["-ffp-contract=off"] * (value == "false")
        case "-MF" | "-MT":
            request.dependency_flags += name, value


def _take_flag(request: Request, word: str) -> None:
    match word:
        case "-c" | "--compile":
            request.goal = "compile"
        case "-dc" | "--device-c":
            request.goal, request.relocatable = "compile", True
        case "-fgpu-rdc":
            request.relocatable = True
        case "-dlink" | "--device-link":
            request.goal = "device link"
        case "-lib" | "--lib":
            request.goal = "archive"
        case "-link" | "--link":
            request.goal = "link"
        case "-E" | "--preprocess" | "-M" | "-MM":
            request.goal = "preprocess"
            request.host_flags.append(word if word.startswith("-M") else "-E")
        case "-MD" | "-MMD" | "-MP":
            request.dependency_flags.append(word)
        case "-g" | "--debug":
            request.host_flags.append("-g")
        case "-shared" | "--shared":
            request.link_flags.append("-shared")
        case _ if _ABSENT_OUTPUTS.fullmatch(word):
            raise InputError(f"{word}: this compiler makes 64-bit objects and programs, and nothing else")
        case _ if word[:2] in ("-I", "-D", "-U", "-L", "-l", "-O", "-o", "-x"):
            _take_valued(request, word[:2], word[2:])
        case _ if re.fullmatch(r"-Wl,.*|-static.*|-rdynamic", word):
            request.link_flags.append(word)
        case _ if re.fullmatch(r"-[Wfmg].+|-w|-pthread|-pedantic|-pg|-pipe", word):
            (request.shared_flags if _MEANING.fullmatch(word) else request.host_flags).append(word)
        case _:
            raise InputError(f"Unknown option {word} (see `vortex-hdl cuda --help`)")


def _words(value: str) -> list[str]:
    """Commas part them as spaces do, unless they belong to -Wl."""
    try:
        words = shlex.split(value)
    except ValueError as error:
        raise InputError(f"Cannot read the options {value!r}: {error}") from None
    return [
        part for word in words for part in ([word] if word.startswith("-Wl,") else word.split(",")) if part
    ]
