"""Joins objects into a library, or with the built-ins into an executable."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...tools.cache import cached, digest
from ..hints import Hints
from ..llvm.process import run_with_llvm
from . import back_end, library, pipeline
from .binary import Binary, Kind


def link(inputs: Sequence[Binary], *, as_library: bool = False, hints: Hints = Hints.NONE) -> Binary:
    if not inputs or any(each.kind is Kind.EXECUTABLE for each in inputs):
        raise InputError("Linking takes one or more compiled objects or libraries")
    objects = [each.payload for each in inputs]

    def build(directory: Path) -> None:
        if as_library:
            binary = Binary(Kind.LIBRARY, run_with_llvm(pipeline.join, objects))
        else:
            with tempfile.TemporaryDirectory() as scratch:
                binary = back_end.generate(run_with_llvm(pipeline.lower, objects, hints), Path(scratch))
        (directory / "binary").write_bytes(binary.to_bytes())

    entry = cached(
        "opencl-programs", digest(library.fingerprint(), str(as_library), str(hints), *objects), build
    )
    sources: dict[str, str] = {}
    for each in inputs:
        # The line table cannot tell two sources of one name apart.
        sources |= {
            name: text if sources.get(name, text) == text else "" for name, text in each.sources.items()
        }
    return replace(Binary.from_bytes((entry / "binary").read_bytes()), sources=sources)
