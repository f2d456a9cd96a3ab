"""Joins objects into a library, or with the built-ins into an executable."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...tools.cache import cached, digest
from .. import builtins
from . import back_end, entries, library
from .binary import Binary, Kind
from .ir import declared
from .lowering import lower
from .options import creates_library


def link(inputs: Sequence[Binary], options: str = "") -> Binary:
    as_library = creates_library(options)
    if not inputs or any(each.kind is Kind.EXECUTABLE for each in inputs):
        raise InputError("Linking takes one or more compiled objects or libraries")
    texts = [each.payload for each in inputs]

    def build(directory: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            text = _joined(texts, Path(scratch))
            binary = Binary(Kind.LIBRARY, text.encode()) if as_library else _executable(text, Path(scratch))
        (directory / "binary").write_bytes(binary.to_bytes())

    entry = cached("opencl-programs", digest(library.fingerprint(), str(as_library), *texts), build)
    sources: dict[str, str] = {}
    for each in inputs:
        # The line table cannot tell two sources of one name apart.
        sources |= {
            name: text if sources.get(name, text) == text else "" for name, text in each.sources.items()
        }
    return replace(Binary.from_bytes((entry / "binary").read_bytes()), sources=sources)


def _joined(texts: list[bytes], scratch: Path) -> str:
    if len(texts) == 1:
        return texts[0].decode()
    names = [f"object{index}.ll" for index in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        (scratch / name).write_bytes(text)
    return back_end.run("llvm-link", ["-S", *names], scratch)


def _executable(text: str, scratch: Path) -> Binary:
    # Only what is used gets linked, and the entries that will use these do not exist yet.
    wanted = "".join(
        f"declare void @{symbol}()\n@{symbol}.wanted = constant ptr @{symbol}\n"
        for symbol in entries.LOOPS + entries.DISPATCHERS
    )
    (scratch / "program.ll").write_bytes((text + wanted).encode())
    libraries = [library.bitcode(for_spirv="\n!spirv." in text), *builtins.bitcode_for(declared(text))]
    linked = back_end.run("llvm-link", ["-S", "program.ll", "--only-needed", *libraries], scratch)
    return back_end.generate(lower(linked), scratch)
