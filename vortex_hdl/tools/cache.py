"""The user's cache: directories that are built once, named by their inputs, and shared between processes."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from ..errors import ToolError
from .progress import progress

#: Written last into an entry. Its time of modification is that of the entry's last use.
MANIFEST = ".complete"


def home() -> Path:
    return Path(os.environ.get("VORTEX_HDL_HOME") or platformdirs.user_cache_dir("vortex-hdl")).absolute()


def digest(*parts: str | bytes) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little") + data)
    return state.hexdigest()[:24]


def digest_sources(*roots: Path) -> str:
    """A digest of the names and contents of the files at or under `roots`, wherever those are installed."""
    parts: list[str | bytes] = []
    for root in roots:
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            if path.is_file() and "__pycache__" not in path.parts:
                parts += [path.relative_to(root.parent).as_posix(), path.read_bytes()]
    return digest(*parts)


def cached(kind: str, key: str, build: Callable[[Path], None], *, watch: Iterable[str] | None = None) -> Path:
    """The directory that `build` fills, built now unless a whole one is there.

    An entry is whole when its manifest, written last, agrees with its files' checksums, so one that was
    killed half-way or damaged is built again. For a large entry, `watch` names the files to check, by size.
    If the cache is read-only, what it lacks is built in the user's temporary directory.
    """
    entry = home() / kind / key
    if _is_whole(entry):
        with suppress(OSError):
            os.utime(entry / MANIFEST)
        return entry
    if not _make_writable(entry.parent):
        entry = _overflow() / kind / key
        entry.parent.mkdir(exist_ok=True)

    from filelock import FileLock, Timeout

    lock = FileLock(entry.with_name(f"{key}.lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        with progress(f"Waiting for another process that builds {kind}/{key}"):
            lock.acquire()
    try:
        if not _is_whole(entry):
            _build(entry, build, watch)
    finally:
        lock.release()
    return entry


def is_cached(kind: str, key: str) -> bool:
    return _is_whole(home() / kind / key)


def _build(entry: Path, build: Callable[[Path], None], watch: Iterable[str] | None) -> None:
    shutil.rmtree(entry, ignore_errors=True)
    try:
        if not entry.is_dir():
            entry.unlink(missing_ok=True)
        entry.mkdir()
        build(entry)
        if watch is None:
            files = [path for path in entry.rglob("*") if path.is_file()]
            manifest = {path.relative_to(entry).as_posix(): digest(path.read_bytes()) for path in files}
        else:
            manifest = {name: (entry / name).stat().st_size for name in watch}
        (entry / MANIFEST).write_text(json.dumps(manifest))
    except BaseException as error:
        shutil.rmtree(entry, ignore_errors=True)
        if isinstance(error, OSError):
            raise ToolError(f"Cannot build {entry}: {error}") from None
        raise


def _is_whole(entry: Path) -> bool:
    try:
        manifest = json.loads((entry / MANIFEST).read_text())
        return all(_matches(entry / name, mark) for name, mark in manifest.items())
    except (OSError, ValueError, AttributeError):
        return False


def _matches(path: Path, mark: str | int) -> bool:
    return mark == (digest(path.read_bytes()) if isinstance(mark, str) else path.stat().st_size)


def _make_writable(directory: Path) -> bool:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(directory, os.W_OK)


@cache
def _overflow() -> Path:
    directory = Path(tempfile.gettempdir(), f"vortex-hdl-{os.getuid()}")
    if not home().is_dir():
        raise ToolError(f"Cannot create the cache {home()}; set VORTEX_HDL_HOME to a writable directory")
    directory.mkdir(mode=0o700, exist_ok=True)
    if directory.lstat().st_uid != os.getuid():
        raise ToolError(f"The cache {home()} is read-only, and {directory} belongs to another user")
    return directory
