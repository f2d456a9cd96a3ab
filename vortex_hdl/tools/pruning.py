"""The size of the cache, and the removal of entries that have not been used lately."""

import os
import re
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import ToolError
from .cache import MANIFEST, home
from .toolsets import downloads

_DAY_SECONDS = 24 * 60 * 60
#: Every key ends in a digest. With the lock or the manifest, that tells an entry from a file of the user's.
_KEY = re.compile(r"(.*-)?[0-9a-f]{8,}")


def entries() -> Iterator[Path]:
    """The cache's entries, whole or not, and the downloads from which tools were installed."""
    for path in sorted(home().glob("*/*")):
        if path.is_dir() and not (path.is_symlink() or path.parent.is_symlink()):
            has_marks = (path / MANIFEST).exists() or _lock_of(path).exists()
            if path == downloads() or (has_marks and _KEY.fullmatch(path.name)):
                yield path


def size_of(directories: Iterable[Path]) -> int:
    """In bytes. Installed tools are hard links to their downloads, and count once."""
    sizes = {}
    for directory in directories:
        for parent, _, names in os.walk(directory):
            for name in names:
                with suppress(OSError):
                    status = os.lstat(os.path.join(parent, name))
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def unused(days: float, *, keep: Collection[Path]) -> list[Path]:
    cutoff = time.time() - days * _DAY_SECONDS
    return [entry for entry in entries() if entry not in keep and _last_use(entry) < cutoff]


def remove(entry: Path) -> bool:
    """Returns False, and removes nothing, if another process is building the entry."""
    # Any installation may be reading the downloads.
    others = list(entry.parent.glob("*.lock")) if entry == downloads() else []
    locks = [FileLock(path) for path in {_lock_of(entry), *others}]
    try:
        for lock in locks:
            lock.acquire(blocking=False)
        # If the rest is interrupted, what is left must not pass for whole.
        (entry / MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(entry)
        _lock_of(entry).unlink(missing_ok=True)
        return True
    except Timeout:
        return False
    except OSError as error:
        raise ToolError(f"Cannot remove {entry}: {error.strerror}") from None
    finally:
        for lock in locks:
            lock.release()


def _lock_of(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.lock")


def _last_use(entry: Path) -> float:
    try:
        return max(path.lstat().st_mtime for path in (entry, *entry.iterdir()))
    except OSError:
        return time.time()  # Another process is at work there.
