"""Faults between the board's real controller and its SDRAM, and what the self-test makes of them."""

import re
from itertools import combinations
from random import Random

import pytest

from tests.selftest.support import bare_board, last_verdict, subject_of
from vortex_hdl.backends.board.link import reads, writes
from vortex_hdl.cli import main
from vortex_hdl.rtl.board.link_protocol import Space
from vortex_hdl.rtl.board.memories import Sdram
from vortex_hdl.selftest import Failure, address_lines, data_lines, retention

LATE = "data lines: wrong read phase: .* too late.*`--sdram-lead` 1.5 ns higher.*`--clock 45`"
EARLY = "data lines: wrong read phase: .* too early.*`--sdram-lead` 1.5 ns lower"


@pytest.mark.parametrize(
    ("faults", "verdict"),
    [
        ("", "retention: ok"),
        ("stuck-dq=5,1", "data lines: DQ5 is stuck at 1. .* at DQ5"),
        ("stuck-dq=15,0 stuck-dq=0,0", "data lines: DQ0 and DQ15 are stuck at 0"),
        ("joined-dq=8,9", "data lines: DQ8 and DQ9 are joined"),
        ("cut-dq=3", "data lines: DQ3 is unreliable"),
        ("stuck-dqm=1,1", "data lines: DQ8, .* at DQM1"),
        ("stuck-dqm=0,0", "data lines: a write to one byte left 0x00ff00ff, not 0x000000ff.* DQM0"),
        ("late=65535,100", LATE),
        ("late=65535,100 charge", LATE),
        ("late=64,30", LATE),
        ("early=65535,100", EARLY),
        ("early=65535,100 charge", EARLY),
        ("early=4100,30", EARLY),
        ("stuck-a=4,1", "data lines: .* too late.* A4 to A6"),
        ("stuck-a=0,0 charge", "data lines: .* bursts are too short.* A0 to A2"),
        ("swapped-a=5,6", "data lines: no data line can be trusted.* A0 to A6"),
        ("swapped-a=3,9", "address lines: A3 does not tell addresses apart.* swapped"),
        ("stuck-a=7,1", "address lines: A7 does not tell addresses apart"),
        ("joined-a=2,3", "address lines: A2 and A3 do not tell addresses apart"),
        ("stuck-ba=1,0", "address lines: BA1 does not"),
    ],
)
def test_a_planted_fault_is_named_by_its_stage(faults, verdict):
    with bare_board(faults) as board:
        assert re.match(verdict, last_verdict(board))


def test_cells_that_leak_during_the_wait_fail_retention(monkeypatch):
    with bare_board() as board:
        monkeypatch.setattr(retention, "sleep", lambda seconds: board.leak())
        assert re.match(
            r"retention: \d+ of 8,192 bits changed within .*refresh_interval", last_verdict(board)
        )


def test_the_command_shows_the_stage_that_failed_and_those_that_did_not_run(capsys):
    with bare_board("stuck-dq=12,0") as board:
        assert main(["selftest", "--quick", "--port", board.port]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith(
        "link           ok      1 core, 2 warps, 2 lanes at 60 MHz, with 1 MiB of SDRAM"
    )
    assert lines[1:3] == ["data lines     FAILED  DQ12 is stuck at 0", "address lines  not run"]
    assert lines[8] == "The stage 'data lines' failed. What to try:" and "at DQ12" in lines[9]


@pytest.mark.parametrize(
    ("shared", "verdict"),
    [
        ([2], "A3 does not select columns, but does select rows.* swapped with A9, A11 or A12"),
        ([7], r"A8 does not select columns.*`Sdram\(column_bits=8\)`"),
        ([22], r"A12 does not tell addresses apart.*`Sdram\(row_bits=12\)`"),
        ([21], "A11 does not tell addresses apart(?!.*Sdram)"),
    ],
)
def test_the_bits_of_a_32_mib_chip_are_traced_to_its_pins(shared, verdict):
    failure = address_lines.sdram_failure(shared, 23, 9)
    assert re.match(verdict, " ".join([str(failure), *failure.remedies]))


@pytest.mark.parametrize(
    ("check", "faults", "finding"),
    [
        (data_lines.check, "stuck-dq=5,1", "bit 5 and bit 21 are stuck at 1"),
        (address_lines.check, "stuck-a=7,0", "addresses that differ in bits 8 and 19 lead to the same cells"),
    ],
)
def test_behind_litedram_bits_are_named_and_the_bios_is_advised(check, faults, finding):
    with bare_board(faults) as board, subject_of(board) as subject:
        subject.has_sdram, subject.link.is_bridge = False, True
        with pytest.raises(Failure, match=finding) as failure:
            check(subject)
    assert "sdram_test" in failure.value.remedies[0] and "--sys-clk-freq 45e6" in failure.value.remedies[1]


def keeps_every_line_of_addresses(board):
    """Fills a whole row, and a word in every 16th row, of two banks."""
    places = [*range(256), *range(0x300, 1 << 23, 1 << 14)]
    words = Random(1).sample(range(1 << 32), len(places))
    with subject_of(board) as subject:
        subject.link.run(
            [part for pair in zip(places, words, strict=True) for part in writes(Space.RAM, *pair)]
        )
        return subject.link.words([part for place in places for part in reads(Space.RAM, place)]) == words


@pytest.mark.soak
@pytest.mark.parametrize(("a", "b"), list(combinations(range(13), 2)))
def test_any_swap_of_address_lines_on_the_boards_chip_is_found_or_does_no_harm(a, b):
    # These carry a row's bit, a column's or none, and a 0 for the mode register.
    harmless = any({a, b} <= group for group in ({1, 2, 3, 4, 6, 7, 8}, {9, 11, 12}))
    with bare_board(f"swapped-a={a},{b}", Sdram()) as board:
        verdict = last_verdict(board)
        if harmless:
            assert verdict.startswith("retention: ok") and keeps_every_line_of_addresses(board)
        else:
            spans = [
                range(int(low), int(high or low) + 1)
                for low, high in re.findall(r"\bA(\d+)(?: to A(\d+))?", verdict)
            ]
            assert ": ok" not in verdict and any(a in span or b in span for span in spans), verdict
