"""The progress of a build, and the time that it has left."""

import itertools
import sys

import pytest

from vortex_hdl.fpga.forecast import Forecast, Stage, Status, forecasting
from vortex_hdl.fpga.steps import run_step
from vortex_hdl.tools import progress

STAGES = Stage.SYNTHESIS, Stage.SPREADING, Stage.ANNEALING


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_the_status_comes_from_the_latest_line_that_tells_of_any():
    status, said = Status(), []
    for line in "3.4. Executing ABC9 pass.", "noise", "Round 7: 31 wires in conflict, slowest":
        status.read(line)
        said.append(str(status))
    assert said == ["in the pass ABC9", "in the pass ABC9", "31 wires are in conflict"]


def test_a_line_of_a_stage_that_is_past_says_nothing():
    with forecasting(Forecast(STAGES, 0, Clock())):
        status = Status()
    for line in "Round 7 of 400", "3.4. Executing ABC9 pass.":
        status.read(line)
    assert str(status).startswith("round 7 of 400;")


@pytest.mark.parametrize("slowness", [0.5, 1, 4])
def test_the_time_left_follows_the_pace_of_the_machine(slowness):
    clock = Clock()
    forecast = Forecast([Stage.ANNEALING], 60_000, clock)
    total = slowness * forecast.seconds_left()
    for tenth in range(1, 9):
        clock.now = total * tenth / 10
        forecast.reach(Stage.ANNEALING, tenth / 10)
    assert forecast.seconds_left() == pytest.approx(total - clock.now, rel=0.15)


def test_cached_stages_leave_the_pace_alone():
    forecast = Forecast(STAGES, 60_000, Clock())
    forecast.reach(Stage.ANNEALING)
    assert forecast.seconds_left() == Forecast([Stage.ANNEALING], 60_000, Clock()).seconds_left()


def test_the_time_left_counts_down_between_milestones_and_keeps_the_stages_to_come():
    clock = Clock()
    forecast = Forecast(STAGES, 60_000, clock)
    first, clock.now = forecast.seconds_left(), 10
    assert forecast.seconds_left() == pytest.approx(first - 10)
    clock.now = 1e6
    assert forecast.seconds_left() == Forecast(STAGES[1:], 60_000, clock).seconds_left()


def test_a_running_step_tells_how_far_it_is_and_the_time_left(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path))
    monkeypatch.setattr(progress, "monotonic", itertools.count(0, 60).__next__)
    monkeypatch.setattr("vortex_hdl.fpga.steps._POLL_SECONDS", 0.05)
    tool = "import time; print('Round 200 of 400', flush=True); time.sleep(0.5)"
    with forecasting(Forecast(STAGES, 100_000, Clock())):
        run_step("Working", lambda: [sys.executable, "-c", tool], identity=[], inputs={}, log=None)
    assert " min: round 200 of 400; about 2 min left\n" in capsys.readouterr().err
