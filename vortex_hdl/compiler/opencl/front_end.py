"""OpenCL C to unoptimised SPIR IR.

Clang is not aimed at RISC-V: for that target it has no address spaces, and makes `local` variables private.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePosixPath

from ...errors import InputError
from ...tools.cache import cached, digest, digest_sources
from ...tools.toolsets import LLVM
from ..lowering.binary import Binary, BuildError, Kind
from ..lowering.descriptor import FIRMWARE
from ..lowering.library import SPIR_FLAGS, fingerprint
from .options import compiler_flags

EXTENSIONS = (
    "cl_khr_fp64", "cl_khr_fp16", "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics",
    "cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics", "cl_khr_subgroups", "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative", "cl_khr_3d_image_writes", "cl_khr_integer_dot_product",
)  # fmt: skip
FEATURES = (
    "__opencl_c_fp64",
    "__opencl_c_int64", "__opencl_c_subgroups", "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device", "__opencl_c_images",
    "__opencl_c_read_write_images", "__opencl_c_3d_image_writes",
    "__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed",
)  # fmt: skip

_FLAGS = [
    *SPIR_FLAGS, "-c", "-x", "cl", "-cl-std=CL1.2", "-cl-kernel-arg-info",
    "-Xclang", "-cl-ext=-all," + ",".join(f"+{name}" for name in EXTENSIONS + FEATURES),
    # Clang defines these only from OpenCL C 2.0 on.
    *(f"-D{name}=1" for name in EXTENSIONS if "subgroup" in name),
    # And these not at all.
    *(f"-D{name}=1" for name in EXTENSIONS + FEATURES if "dot_product" in name),
    f"-isystem{FIRMWARE.parent / 'include'}",
    "-Dget_enqueued_num_sub_groups=get_num_sub_groups",
    "-D__OPENCL_VERSION__=300", "-DFP_FAST_FMAF=1", "-D__IMAGE_SUPPORT__=1",
    # Other drivers only warn of these.
    *(f"-Wno-error={name}" for name in ("incompatible-pointer-types", "int-conversion", "implicit-int")),
]  # fmt: skip

#: Right code that clang refuses or warns of for SPIR: its complaint, and what it takes instead.
_RESPELLINGS = {
    "invalid output constraint": (rb'("[=+]&?f)("\s*\()', rb"\1r\2"),
    "OpenCL extension 'cl_khr_subgroup": (
        rb"(?m)^[ \t]*#\s*pragma\s+OPENCL\s+EXTENSION\s+cl_khr_subgroup(s|_shuffle\w*)\b.*",
        b"",
    ),
}


def compile_source(
    source: str | bytes,
    options: str = "",
    headers: Mapping[str, str | bytes] | None = None,
    *,
    name: str = "program.cl",
    directory: Path | None = None,
) -> Binary:
    """An object. `headers` maps the names in #include lines to their text. `directory` is the source's."""
    flags = compiler_flags(options)
    text = _encoded(source)
    if re.search(rb"include|import|embed|__TIME|__DATE__", text.replace(b"\\\n", b"") + options.encode()):
        # The text alone does not decide the result. This step is quick, and linking is cached in any case.
        beside = [f"-I{directory.absolute()}"] if directory else []
        return _compile(text, name, [*beside, *flags, f"-I{os.getcwd()}"], headers or {})

    def build(entry: Path) -> None:
        (entry / "object").write_bytes(_compile(text, name, flags, {}).to_bytes())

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
        output = directory / f"{name}.bc"
        clang = partial(LLVM.run, "clang", cwd=directory, check=False)
        kept = [f"-fdebug-compilation-dir={_keep_sources(directory)}"] if "-g" in flags else []
        arguments = [*_FLAGS, "-I.", *flags, *kept, name, "-o", output]
        result = clang(arguments)
        complains = any(complaint in result.stderr for complaint in _RESPELLINGS)
        if complains and not clang([*arguments, "-w", "-E", "-frewrite-includes"]).returncode:
            whole = output.read_bytes()
            for pattern, replacement in _RESPELLINGS.values():
                whole = re.sub(pattern, replacement, whole)
            (directory / name).write_bytes(whole)
            result = clang(arguments)
        if result.returncode:
            raise BuildError(result.stderr or f"error: clang ended with status {result.returncode}\n")
        bitcode = output.read_bytes()
    texts = {**headers, name: text}
    sources = {
        PurePosixPath(key).name: _encoded(each).decode(errors="replace") for key, each in texts.items()
    }
    return Binary(Kind.OBJECT, bitcode, result.stderr, sources=sources)


def _keep_sources(directory: Path) -> Path:
    """A lasting copy for a debugger to list, since a host program's source need not be in any file."""

    def copy(entry: Path) -> None:
        shutil.copytree(directory, entry, dirs_exist_ok=True)

    return cached("opencl-sources", digest_sources(*sorted(directory.iterdir())), copy)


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
