"""Reading users' files with clear errors, and writing files whole or not at all."""

import os
import secrets
import shutil
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from .errors import InputError

PACKAGE = Path(__file__).resolve().parent

PathLike = str | os.PathLike[str]

_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


_Contents = TypeVar("_Contents")


def bundled(name: str) -> Path:
    """A directory that the wheel carries inside the package and a checkout keeps beside it."""
    inside = PACKAGE / name
    return inside if inside.is_dir() else PACKAGE.parent / name


def read_bytes(path: PathLike, *, limit: int) -> bytes:
    """The contents of a user's file, which may hold at most `limit` bytes."""
    try:
        with open(path, "rb") as file:
            # A pipe or a device tells no size, and may have no end.
            size, chunks = os.fstat(file.fileno()).st_size, []
            total = size if size > limit else 0
            while total <= limit and (chunk := file.read(max(size, 1 << 20))):
                chunks.append(chunk)
                total += len(chunk)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from None
    if total > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    return b"".join(chunks)


def read_toml(path: PathLike, interpret: Callable[[dict[str, Any]], _Contents]) -> _Contents:
    """What `interpret` makes of a user's TOML file. Its ValueError gains the file's name."""
    data = read_bytes(path, limit=1 << 20)
    try:
        return interpret(tomllib.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text, which TOML requires") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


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
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only")
    if os.path.basename(path) in ("", ".", ".."):
        raise InputError(f"Cannot write {os.fspath(path)!r}: it is not the name of a file")
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        # Whether the target's own name is too long shows only when it is used.
        with suppress(FileNotFoundError):
            target.lstat()
        scratch.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from None
    try:
        yield scratch
        try:
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}") from None
    finally:
        scratch.unlink(missing_ok=True)


def check_writable(path: PathLike) -> None:
    """Raises now what writing `path` would raise later, and changes nothing."""
    with suppress(_Abandoned), replacing(path):
        raise _Abandoned


class _Abandoned(Exception):
    pass


def write_bytes(path: PathLike, data: bytes) -> None:
    write_chunks(path, [data])


def write_chunks(path: PathLike, chunks: Iterable[bytes]) -> None:
    """Writes a file that may be too large to hold in memory."""
    # Replacing the file that /dev/stdout leads to would lose what has been printed.
    stream = _STREAMS.get(os.fspath(path))
    with nullcontext(stream) if stream else replacing(path) as target:
        try:
            with open(target, "wb", closefd=not stream) as file:
                file.writelines(chunks)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}") from None
