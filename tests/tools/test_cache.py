import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from vortex_hdl import ToolError
from vortex_hdl.tools import cache
from vortex_hdl.tools.cache import cached, digest, digest_sources, is_cached


class Builder:
    def __init__(self, seconds=0):
        self.builds, self.seconds = 0, seconds

    def __call__(self, entry):
        self.builds += 1
        time.sleep(self.seconds)
        (entry / "product").write_text("whole")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path / "my cache"))
    return tmp_path / "my cache"


def test_an_entry_is_built_once_however_many_ask_at_once(home):
    build = Builder(0.2)
    with ThreadPoolExecutor(4) as pool:
        entries = set(pool.map(lambda _: cached("kind", "key", build), range(4)))
    assert (entries, build.builds, is_cached("kind", "key")) == ({home / "kind" / "key"}, 1, True)


def replace_with_a_file(entry):
    entry.rename(entry.with_name("aside"))
    entry.write_text("")


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: (entry / "product").write_text("wh0le"),
        lambda entry: (entry / "product").unlink(),
        lambda entry: (entry / ".complete").write_text(""),
        lambda entry: (entry / ".complete").write_text("[1]"),
        lambda entry: (entry / ".complete").write_bytes(b"\xff\xfe"),
        replace_with_a_file,
    ],
)
def test_a_damaged_entry_is_built_again(damage):
    build = Builder()
    damage(cached("kind", "key", build))
    assert ((cached("kind", "key", build) / "product").read_text(), build.builds) == ("whole", 2)


def test_a_build_that_was_killed_is_done_again():
    script = (
        "import os; from vortex_hdl.tools.cache import cached\n"
        "cached('kind', 'key', lambda entry: [(entry / 'litter').touch(), os.kill(os.getpid(), 9)])"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert sorted(path.name for path in cached("kind", "key", Builder()).iterdir()) == [
        ".complete",
        "product",
    ]


def test_a_build_that_fails_leaves_nothing(home):
    with pytest.raises(ToolError, match="Cannot build"):
        cached("kind", "key", lambda entry: (entry / "absent" / "file").write_text(""))
    assert not (home / "kind" / "key").exists()


def test_a_read_only_cache_serves_what_it_has_and_builds_the_rest_elsewhere(home, tmp_path, monkeypatch):
    build = Builder()
    filled = cached("kind", "old", build)
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(cache, "_overflow", cache._overflow.__wrapped__)
    assert cached("kind", "old", build) == filled
    assert home not in cached("kind", "new", build).parents
    assert (cached("kind", "new", build).is_dir(), build.builds) == (True, 2)


def test_a_cache_that_cannot_be_made_names_the_setting(home, monkeypatch):
    home.write_text("a file")
    monkeypatch.setattr(cache, "_overflow", cache._overflow.__wrapped__)
    with pytest.raises(ToolError, match="VORTEX_HDL_HOME"):
        cached("kind", "key", Builder())


def test_a_digest_tells_where_its_parts_divide():
    assert digest("ab", "c") != digest("a", "bc")


def test_a_digest_of_sources_follows_their_contents_and_not_their_place(tmp_path):
    for place, text in ("one", "same"), ("two", "same"), ("three", "other"):
        (tmp_path / place / "src").mkdir(parents=True)
        (tmp_path / place / "src" / "a.c").write_text(text)
    one, two, three = (digest_sources(tmp_path / place / "src") for place in ("one", "two", "three"))
    assert one == two != three
