"""Reading users' files with clear errors, and writing files whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

PACKAGE = Path(__file__).resolve().parent

PathLike = str | os.PathLike[str]


def bundled(name: str) -> Path:
    """A directory that the wheel carries inside the package and a checkout keeps beside it."""
    inside = PACKAGE / name
    return inside if inside.is_dir() else PACKAGE.parent / name


def read_bytes(path: PathLike, *, limit: int) -> bytes:
    """The contents of a user's file, which may hold at most `limit` bytes."""
    try:
        with open(path, "rb") as file:
            data = file.read(min(limit, max(os.fstat(file.fileno()).st_size, 1 << 20)) + 1)
            while len(data) <= limit and (more := file.read(1 << 24)):
                data += more
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    return data


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields an empty scratch file, which becomes `path` if the block succeeds and is removed otherwise.

    Enter it before slow work, so that an unwritable path is reported at once. A device or a pipe, such
    as /dev/stdout, cannot be replaced and is yielded itself.
    """
    if os.path.isdir(path):
        raise InputError(f"Cannot write {path}: it is a directory")
    if os.path.exists(path) and not os.path.isfile(path):
        yield Path(path)
        return
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        scratch.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from None
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as scratch:
        try:
            scratch.write_bytes(data)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}") from None
