import os
import stat

import pytest

from vortex_hdl import InputError
from vortex_hdl.files import check_writable, read_bytes, replacing, write_bytes, write_chunks


def test_a_file_may_fill_its_limit_and_no_more(tmp_path):
    (tmp_path / "data").write_bytes(b"12345")
    assert read_bytes(tmp_path / "data", limit=5) == b"12345"
    with pytest.raises(InputError, match="data is larger than the limit of 4 bytes"):
        read_bytes(tmp_path / "data", limit=4)


def test_an_endless_file_meets_the_limit():
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes("/dev/zero", limit=3 << 20)


@pytest.mark.parametrize(("name", "words"), [("absent", "No such file"), (".", "Is a directory")])
def test_an_unreadable_file_is_named(tmp_path, name, words):
    with pytest.raises(InputError, match=f"Cannot read .*: {words}"):
        read_bytes(tmp_path / name, limit=1)


def test_a_write_that_fails_half_way_leaves_the_old_file_alone(tmp_path):
    def chunks():
        yield b"half"
        raise KeyboardInterrupt

    write_bytes(tmp_path / "out", b"old")
    with pytest.raises(KeyboardInterrupt):
        write_chunks(tmp_path / "out", chunks())
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out", b"old")]


def test_a_write_follows_a_link_and_keeps_the_files_mode(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_bytes(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_bytes(), stat.S_IMODE((tmp_path / "real").stat().st_mode)) == (
        b"new",
        0o600,
    )


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as path:
        assert path == tmp_path / "pipe"


def test_checking_an_output_creates_nothing(tmp_path):
    check_writable(tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["", "absent/out", "absent/", "x" * 300])
def test_an_unwritable_output_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        check_writable(f"{tmp_path}/{name}")
