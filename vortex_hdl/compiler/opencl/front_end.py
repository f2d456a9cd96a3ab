"""OpenCL C to unoptimised SPIR IR.

Clang is not aimed at RISC-V: for that target it has no address spaces, and makes `local` variables private.
"""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ...errors import InputError
from ...tools.cache import cached, digest
from ...tools.toolsets import LLVM
from .binary import Binary, BuildError, Kind
from .library import SPIR_FLAGS, fingerprint
from .options import compiler_flags

EXTENSIONS = (
    "cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics", "cl_khr_subgroups", "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
)  # fmt: skip
FEATURES = (
    "__opencl_c_int64", "__opencl_c_subgroups", "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device",
)  # fmt: skip

_FLAGS = [
    *SPIR_FLAGS, "-S", "-x", "cl", "-cl-std=CL1.2", "-cl-kernel-arg-info",
    "-Xclang", "-cl-ext=-all," + ",".join(f"+{name}" for name in EXTENSIONS + FEATURES),
    # Clang defines these only from OpenCL C 2.0 on.
    *(f"-D{name}=1" for name in EXTENSIONS if "subgroup" in name),
    "-D__OPENCL_VERSION__=300", "-DFP_FAST_FMAF=1", "-U__IMAGE_SUPPORT__",
]  # fmt: skip


def compile_source(
    source: str | bytes,
    options: str = "",
    headers: Mapping[str, str | bytes] | None = None,
    *,
    name: str = "program.cl",
) -> Binary:
    """An object. `headers` maps the names in #include lines to their text."""
    flags = compiler_flags(options)
    text = _encoded(source)
    if re.search(rb"include|import|embed|__TIME|__DATE__", text.replace(b"\\\n", b"") + options.encode()):
        # The text alone does not decide the result. This step is quick, and linking is cached in any case.
        return _compile(text, name, [*flags, f"-I{os.getcwd()}"], headers or {})

    def build(directory: Path) -> None:
        (directory / "object").write_bytes(_compile(text, name, flags, {}).to_bytes())

    entry = cached("opencl-objects", digest(fingerprint(), name, text, *flags), build)
    return Binary.from_bytes((entry / "object").read_bytes())


def _compile(text: bytes, name: str, flags: list[str], headers: Mapping[str, str | bytes]) -> Binary:
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        for header, contents in headers.items():
            _write_header(directory, header, _encoded(contents))
        # A name must not pass for an option or a file of options.
        name = f"./{name}" if name.startswith(("-", "@")) else name
        (directory / name).write_bytes(text)
        result = LLVM.run("clang", [*_FLAGS, "-I.", *flags, name, "-o", "-"], cwd=directory, check=False)
    if result.returncode:
        raise BuildError(result.stderr or f"error: clang ended with status {result.returncode}\n")
    texts = {**headers, name: text}
    sources = {
        PurePosixPath(key).name: _encoded(each).decode(errors="replace") for key, each in texts.items()
    }
    return Binary(Kind.OBJECT, result.stdout.encode(), result.stderr, sources=sources)


def _write_header(directory: Path, name: str, text: bytes) -> None:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts:
        raise InputError(f"The name of a header must be a relative path without '..', not {name!r}")
    try:
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(text)
    except (OSError, ValueError) as error:
        raise InputError(f"A header cannot be named {name!r}: {error}") from None


def _encoded(text: str | bytes) -> bytes:
    return text.encode(errors="replace") if isinstance(text, str) else bytes(text)
