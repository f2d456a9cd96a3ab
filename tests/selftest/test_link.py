"""Faults of the serial line, and what the self-test makes of them."""

import re
from dataclasses import replace
from random import Random

import pytest

from tests.selftest.support import bare_board, last_verdict, subject_of
from vortex_hdl.backends.board.link import TIMEOUT_SETTING
from vortex_hdl.cli import main
from vortex_hdl.rtl.board.link_protocol import DELIMITER
from vortex_hdl.selftest import QUICK, Failure, link, retention


@pytest.fixture
def board():
    with bare_board() as board:
        yield board


@pytest.mark.parametrize("direction", ["to_board", "to_host"])
def test_a_line_that_damages_one_byte_in_300_fails(board, direction):
    random = Random(1)
    with subject_of(board, replace(QUICK, frames=200)) as subject:
        subject.link.timeout = 0.2
        setattr(board, direction, lambda data: bytes(byte ^ (random.random() < 1 / 300) for byte in data))
        with pytest.raises(Failure, match=r"\d+ of \d+ short frames were lost or damaged") as failure:
            link.check(subject)
    assert "cable" in failure.value.remedies[0] and "`baud`" in failure.value.remedies[1]


def test_an_adapter_that_only_loses_long_frames_passes_with_a_remark(board):
    length = 0

    def overflow(data):
        nonlocal length
        kept = bytearray()
        for byte in data:
            length = 0 if byte == DELIMITER else length + 1
            kept += bytes([byte] * (length <= 400))
        return bytes(kept)

    with subject_of(board) as subject:
        subject.link.timeout, board.to_host = 1, overflow
        assert re.search(r"kB/s, after losing \d+ long frame", link.check(subject))


def test_a_silent_port_points_to_the_leds(board, monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "0.02")
    board.to_host = lambda data: b""
    assert re.match("link: No vortex-hdl bitstream answers.* LED 0", last_verdict(board))


def test_a_port_that_is_in_use_fails_with_its_cure(board):
    with subject_of(board):
        assert re.match("link: .*another program is using it. Close that program", last_verdict(board))


def test_a_board_that_resets_fails_the_stage_that_was_running(board, monkeypatch):
    monkeypatch.setattr(retention, "sleep", lambda seconds: board.power_cycle())
    assert re.match("retention: .* was reset.* more power", last_verdict(board))


def test_an_absent_port_fails_the_link_and_a_senseless_one_is_refused(tmp_path, capsys):
    assert main(["selftest", "--port", str(tmp_path / "ttyUSB0")]) == 1
    assert re.match("(?s)link +FAILED .*a cable that carries data", capsys.readouterr().out)
    for words, message in ([], "needs a serial port"), (["--port", "ftp://x"], "Cannot use the port"):
        assert main(["selftest", *words]) == 2
        assert message in capsys.readouterr().err
