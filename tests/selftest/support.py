"""Runs stages of the self-test on a simulated board."""

from contextlib import closing
from functools import cache
from itertools import islice

from tests.backends.board.simulated import SMALL_SDRAM, SimulatedBoard, board_command, system_verilog
from tests.backends.board.test_backend import CONFIG
from tests.rtl.copier import Copier
from vortex_hdl.selftest import QUICK, STAGES, Failure, check_board, link
from vortex_hdl.selftest.stage import Subject

#: Those before the first that needs a GPU.
HOST_STAGES = list(STAGES).index("whole memory")


@cache
def _command(memory):
    return board_command(system_verilog(Copier(), CONFIG, memory), memory)


def bare_board(faults="", memory=SMALL_SDRAM):
    """With a stand-in for the GPU. `sim/board/faulty_sdram.h` lists the faults."""
    return SimulatedBoard([*_command(memory), *faults.split()])


def last_verdict(board, stages=HOST_STAGES):
    """As text: the stage, and then "ok", or its finding and remedies."""
    with closing(check_board(board.port, QUICK)) as verdicts:
        *_, (stage, outcome) = islice(verdicts, stages)
    failed = isinstance(outcome, Failure)
    return f"{stage}: {outcome}. {' '.join(outcome.remedies)}" if failed else f"{stage}: ok, {outcome}"


def subject_of(board, effort=QUICK):
    return closing(Subject(lambda: link.connect(board.port), effort))
