import os
import re
import time

import pytest
from filelock import FileLock

from vortex_hdl.cli import main
from vortex_hdl.tools.cache import cached, digest, home
from vortex_hdl.tools.toolsets import LLVM, downloads


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path))


def entry(name, kind="things"):
    key = name if kind == "tools" else digest(name)
    return cached(kind, key, lambda directory: (directory / "data").write_bytes(bytes(1_000_000)))


def let_days_pass(days):
    then = time.time() - days * 24 * 60 * 60
    for path in home().rglob("*"):
        os.utime(path, (then, then))


def test_only_what_has_not_been_used_lately_goes(capfd):
    stale, used, busy = entry("stale"), entry("used"), entry("busy")
    pinned, outdated = entry(LLVM.entry.name, "tools"), entry("llvm-1.0-0123abcd", "tools")
    (downloads() / "packages").mkdir(parents=True)
    mine = home() / "photos" / "20240101"
    mine.mkdir(parents=True)
    let_days_pass(31)
    entry("used")

    assert main(["prune", "--days", "40"]) == main(["prune", "--dry-run"]) == 0
    assert set(capfd.readouterr().out.split()) == set(map(str, [stale, busy, outdated, downloads()]))
    with FileLock(busy.with_name(f"{busy.name}.lock")):
        assert main(["prune"]) == 0
    assert "Removed 3 of the cache's entries, 2.0 MB, leaving 3.0 MB" in capfd.readouterr().err
    assert all(path.exists() for path in (used, busy, pinned, mine))
    assert not any(path.exists() for path in (stale, outdated, downloads()))
    assert (entry("stale") / "data").exists()


def test_doctor_counts_a_linked_file_once(capfd):
    os.link(entry("first") / "data", entry("second") / "link")
    main(["doctor"])
    assert re.search(r"cache .*\(2.0 MB", capfd.readouterr().out)
